"""Putting the page together, within its size limit."""

import base64
import gzip
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from string import Template
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netsim.errors import InputError
from netsim.log.rounds import Rounds, RoundsLike, parse_rounds
from netsim.log.strangers import refuse_strangers
from netsim.report import sections
from netsim.report.frame import asset, destination, framed
from netsim.report.history import History, traffic
from netsim.report.markup import html
from netsim.report.network import NetworkView
from netsim.report.palette import NO_VALUE, colour
from netsim.runs import RunFolder, open_run
from netsim.runs.folder import FIGURES, damaged
from netsim.runs.storage import write_whole

MAX_BYTES = 9_500_000
BUSIEST = 10
FOLLOWED = 30

_SCRIPTS = "run", "colours", "network", "timeline", "actor", "sequence", "states", "main"


def write_report(
    run: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    rounds: RoundsLike | None = None,
    actors: Iterable[object] = (),
) -> Path:
    """Write report.html in the run folder, or `out`. Only an earlier report is ever replaced.

    When a run has more messages than a page can hold, `rounds` and `actors` say which to keep.
    """
    folder = open_run(run)
    path = destination(folder.path, out)
    span = None if rounds is None else parse_rounds(rounds)
    if span and span[0] > (last := folder.summary.get("rounds", span[0])):
        raise InputError(f"there is no round {span[0]}: the last is {last}", path=folder.path)
    named = [actors] if isinstance(actors, str) else list(map(str, actors))
    write_whole(path, _page(folder, span, named))
    return path


def _page(folder: RunFolder, rounds: Rounds | None, named: list[str]) -> bytes:
    title, overview = folder.summary["scenario"], html(sections.overview(folder))
    if not folder.has_tables:
        return framed(title, overview + html([sections.provenance(folder)]))
    pictures, results = folder.figures(), folder.results()
    try:
        outcome, roles = html(sections.outcome(folder, pictures["figures"])), pictures["roles"]
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(folder.path / FIGURES, error) from None
    network_shows_it = "id" in results.column_names and bool(
        pc.any(pc.is_in(pc.cast(results["id"], pa.string()), folder.actors()["id"])).as_py()
    )
    body = Template(asset("run.html")).substitute(
        overview=overview,
        outcome_first="" if network_shows_it else outcome,
        outcome_after=outcome if network_shows_it else "",
        totals=html(sections.totals(folder)),
        files=html([sections.results(results), sections.provenance(folder)]),
    )
    room = MAX_BYTES - len(framed(title, body, _SCRIPTS))
    return framed(title, body, _SCRIPTS, _data(folder, roles, rounds, named, room).decode())


def _data(
    folder: RunFolder, roles: Any, rounds: Rounds | None, named: list[str], room: int
) -> bytes:
    """What the script works on. Messages and events are thinned until it fits."""
    actors = folder.actors()
    ids = actors["id"]
    load = actors["sent"].to_numpy() + actors["received"].to_numpy()
    busiest = np.argsort(-load, kind="stable")[:BUSIEST].tolist()
    culprit = folder.summary["failed_actor"]
    chosen = _positions(named or ([] if culprit is None else [culprit]), ids) or busiest[:1]
    view = NetworkView(folder, actors, chosen + busiest)
    followed = chosen if named else np.union1d(view.around(chosen[0], FOLLOWED), busiest)
    drawn, only_followed = ids.take(view.drawn).to_pylist(), len(view.drawn) < len(ids)
    history = History(
        folder, drawn, ids.take(followed).to_pylist(), rounds, only_followed or bool(named)
    )
    data = {
        "name": folder.summary["scenario"],
        "palette": [colour(number) for number in range(120)],
        "noValue": NO_VALUE,
        "roles": roles,
        "traffic": traffic(folder),
        "actors": view.actors(),
        "groups": view.groups(),
        "busiest": np.searchsorted(view.drawn, busiest).tolist(),
        "chosen": np.searchsorted(view.drawn, chosen).tolist(),
        "failed": folder.status != "ok",
        "firstRound": rounds and rounds[0],
    }
    share = 1.0
    while True:
        data |= {"messages": history.messages(share), "events": history.events(share)}
        packed = base64.b64encode(gzip.compress(msgspec.json.encode(data), 4, mtime=0))
        if len(packed) <= room or share < 1e-3:
            return packed
        share *= 0.7 * room / len(packed)


def _positions(names: list[str], ids: pa.ChunkedArray) -> list[int]:
    known = ids.to_pylist()
    refuse_strangers(names, known)
    return list(map(known.index, names))
