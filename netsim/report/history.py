"""What happened in each round: traffic, and as many messages and events as a page can hold."""

import json
from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from netsim.log import MessageLog, open_log
from netsim.log.format import FILE_NAME
from netsim.log.rounds import Rounds
from netsim.report.markup import clipped
from netsim.runs import RunFolder
from netsim.runs.wording import counted

MAX_MESSAGES = 600_000
MAX_EVENTS = 500_000
MAX_BARS = 500
PAYLOAD_CHARACTERS = 240

Ints = NDArray[np.int64]


def traffic(folder: RunFolder) -> dict[str, Any]:
    """Sums by state over equal stretches of rounds."""
    table = folder.traffic()
    rounds = table["round"].to_numpy()
    last = max(folder.summary["rounds"], int(rounds.max(initial=0)))
    step = last // MAX_BARS + 1
    states = list(folder.summary["by_state"])
    rows = pc.index_in(table["state"], pa.array(states, pa.string())).to_numpy()
    sums = {}
    for name in "messages", "bytes":
        bars = np.zeros((len(states), last // step + 1), np.int64)
        np.add.at(bars, (rows, rounds // step), table[name].to_numpy())
        sums[name] = bars.tolist()
    return {"last": last, "step": step, "states": states, **sums}


class History:
    """Whole rounds as far as they fit, and the `followed` actors' messages in more rounds.

    With `only_followed`, no other actor's messages are wanted.
    """

    def __init__(
        self,
        folder: RunFolder,
        drawn: list[str],
        followed: list[str],
        rounds: Rounds | None,
        only_followed: bool,
    ) -> None:
        self._folder = folder
        self._drawn = dict(zip(drawn, count()))
        self._followed = followed
        self._rounds = rounds
        self._only_followed = only_followed

    def messages(self, share: float) -> dict[str, Any] | None:
        """`share` scales the budget. None if the run has no log."""
        if not (self._folder.path / FILE_NAME).is_file():
            return None
        log, budget = open_log(self._folder.path, warn=False), int(MAX_MESSAGES * share)
        followed = self._followed if self._only_followed else log.coverage.actors or self._followed
        whole = partial = np.empty(0, np.int64)
        if not self._only_followed and log.coverage.actors is None:
            stored, sizes = self._stored_rounds(log, None)
            if sizes.sum() <= budget:
                whole, followed = stored, []
            else:
                whole = self._chosen(stored, sizes, 2 * budget // 3)
        parts = [log.messages(where=_in_rounds(whole))]
        if followed:
            stored, sizes = self._stored_rounds(log, followed)
            rest, budget = ~np.isin(stored, whole), budget - len(parts[0])
            partial = self._chosen(stored[rest], sizes[rest], budget)
            parts.append(log.messages(actor=followed, where=_in_rounds(partial)))
        table = pa.concat_tables(parts).sort_by("round")
        return self._encoded(table) | {
            "whole": whole.tolist(),
            "partial": partial.tolist(),
            "followed": [self._drawn[id] for id in followed if id in self._drawn],
            "note": self._note(table, len(whole), len(partial), len(followed)),
        }

    def _stored_rounds(self, log: MessageLog, actors: list[str] | None) -> tuple[Ints, Ints]:
        totals = log.totals("round", rounds=self._rounds, actor=actors)
        rounds, sizes = totals["round"].to_numpy(), totals["messages"].to_numpy()
        stored = np.ones(len(rounds), bool)
        for first, last in log.coverage.missing:
            stored &= (rounds < first) | (rounds > last)
        # A link may duplicate each message, and the counts leave those copies out.
        copies = 2 if self._folder.summary["faults"].get("duplicate") else 1
        return rounds[stored], sizes[stored] * copies

    def _chosen(self, rounds: Ints, sizes: Ints, budget: int) -> Ints:
        """In turn from the start, from the end, and from all over the run."""
        places = np.arange(len(rounds))
        scattered = np.argsort(np.argsort(places * 0.6180339887 % 1))
        priority = np.minimum(np.minimum(places, places[::-1]), scattered)
        order = np.argsort(places if self._rounds else priority, kind="stable")
        order = order[sizes[order] <= budget]
        return np.sort(rounds[order[np.cumsum(sizes[order]) <= budget]])

    def _encoded(self, table: pa.Table) -> dict[str, Any]:
        """Columns of small numbers, which compress well. Texts are given once, in `labels`."""
        drawn = pa.array(list(self._drawn), pa.string())
        ends = pa.chunked_array(table["sender"].chunks + table["receiver"].chunks, pa.string())
        others = pc.unique(ends.filter(pc.invert(pc.is_in(ends, drawn))))
        ids = pa.concat_arrays([drawn, others])
        columns = {end: pc.index_in(table[end], ids) for end in ("sender", "receiver")}
        columns |= {"round": table["round"], "bytes": table["bytes"]}
        columns["delay"] = pc.fill_null(pc.subtract(table["delivered"], table["round"]), -1)
        labels = {"others": [clipped(id, 80) for id in others.to_pylist()]}
        for name in "state", "type", "fate", "payload":
            text = pc.fill_null(table[name], "").combine_chunks().dictionary_encode()
            columns[name] = text.indices
            short = pc.utf8_slice_codeunits(text.dictionary, 0, PAYLOAD_CHARACTERS + 1)
            labels[name] = [clipped(value, PAYLOAD_CHARACTERS) for value in short.to_pylist()]
        steps = {name: np.diff(column.to_numpy(), prepend=0) for name, column in columns.items()}
        return {"steps": {name: step.tolist() for name, step in steps.items()}, "labels": labels}

    def _note(self, table: pa.Table, whole: int, partial: int, followed: int) -> str:
        held = len(table.filter(pc.not_equal(table["fate"], "duplicate")))
        total = self._folder.summary["messages"]
        if held >= total:
            return ""
        parts = [f"all those of {counted(whole, 'round')}"] if whole else []
        if partial:
            parts.append(f"those of {counted(followed, 'actor')} in {counted(partial, 'round')}")
        which = f": {', and '.join(parts)}" if parts else ""
        return f"The charts count all {total:,} messages. This page holds {held:,}{which}."

    def events(self, share: float) -> dict[str, Any]:
        """Those of drawn actors. Past the budget, only those of the followed ones."""
        budget, followed = int(MAX_EVENTS * share), {*self._followed, None}
        texts: defaultdict[tuple[str, str], int] = defaultdict(count().__next__)
        rows, spent, complete_until = [], 0, None
        for event in self._folder.events():
            actor, kind, text = event["actor"], event["kind"], str(event["name"])
            if actor is not None and actor not in self._drawn:
                continue
            if spent >= budget:
                complete_until = event["round"] if complete_until is None else complete_until
                if actor not in followed or spent >= 1.2 * budget:
                    continue
            if kind != "state":
                text = _described(text, event.get("fields") or {})
            spent += 1 if (kind, text) in texts else 10
            place = -1 if actor is None else self._drawn[actor]
            rows.append((event["round"], place, texts[kind, text]))
        steps = np.diff(np.array(rows, np.int64).reshape(-1, 3), axis=0, prepend=0).T.tolist()
        gap = self._folder.summary["events"].get("missing_rounds") or [None]
        ends = [round for round in (complete_until, gap[0]) if round is not None]
        return {
            "steps": dict(zip(("round", "actor", "text"), steps, strict=True)),
            "texts": list(texts),
            "completeUntil": min(ends, default=None),
        }


def _described(name: str, fields: dict[str, Any]) -> str:
    pairs = (
        f"{key}={json.dumps(value, ensure_ascii=False)}"
        for key, value in fields.items()
        if (key, value) != ("level", "info")
    )
    return clipped(" ".join([name, *pairs]), PAYLOAD_CHARACTERS)


def _in_rounds(rounds: Ints) -> str:
    """An SQL condition. Its BETWEEN lets duckdb skip the other parts of the file."""
    if not len(rounds):
        return "false"
    within = f"round BETWEEN {rounds[0]} AND {rounds[-1]}"
    return f"{within} AND round IN (SELECT unnest('{rounds.tolist()}'::BIGINT[]))"
