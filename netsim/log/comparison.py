"""Where two runs part: in their messages, counts, events, results or ending."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from netsim.errors import InputError
from netsim.log.database import Database, source
from netsim.log.format import FILE_NAME
from netsim.log.parting import Send, describe_send, digests_part, first_parting, incomparable
from netsim.log.reader import MessageLog, open_log
from netsim.log.rounds import describe_rounds, overlaps
from netsim.paths import typed_path
from netsim.runs.folder import EVENTS, open_run

if TYPE_CHECKING:
    from netsim.run import Run

_END = 2**62


class Difference(NamedTuple):
    round: int | None
    """None for what belongs to no round, such as a result."""
    what: str
    first: str = ""
    second: str = ""


@dataclass
class Comparison:
    differences: list[Difference] = field(default_factory=list)
    """The first of each kind, earliest first."""
    sends: tuple[Send | None, Send | None] | None = None
    """Each run's side of the first stored message that differs."""
    agreed: list[str] = field(default_factory=list)
    """What was compared and found equal."""
    unchecked: list[str] = field(default_factory=list)
    """What the two runs did not keep well enough to compare."""

    @property
    def same(self) -> bool:
        return not self.differences

    @property
    def round(self) -> int | None:
        """The first round in which the runs can have parted, if they differ in any round."""
        return self.differences[0].round if self.differences else None

    def note(self, subject: str, difference: Difference | None) -> None:
        if difference:
            self.differences.append(difference)
        else:
            self.agreed.append(subject)


class _Side(NamedTuple):
    log: MessageLog | None
    folder: Path | None
    summary: dict[str, Any]


def diff(
    first: str | PathLike[str] | Run | MessageLog,
    second: str | PathLike[str] | Run | MessageLog,
    *,
    before: int | None = None,
) -> Comparison:
    """Compare two run folders, log files or runs with a log. `before` leaves later rounds out."""
    a, b = _side(first), _side(second)
    comparison = Comparison()
    end = _END if before is None else before
    if a.log and b.log:
        _compare_logs(comparison, a.log, b.log, end)
    else:
        comparison.unchecked.append("single messages and their payloads, since a log was off")
    if files := _in_both(a, b, "traffic.parquet"):
        comparison.note("counts by round, state and type", _traffic(*files, end))
    if files := _in_both(a, b, EVENTS):
        comparison.note("changes of state and logged events", _events(*files, end))
    if any((side.summary.get("events") or {}).get("dropped") for side in (a, b)):
        comparison.unchecked.append(f"the events that {EVENTS} had no room for")
    if before is None:
        if files := _in_both(a, b, "actors.parquet"):
            comparison.note("counts by actor", _actors(*files))
        if files := _in_both(a, b, "results.csv"):
            comparison.note("results", _results(*files))
        if a.summary and b.summary:
            comparison.note("status", _ending(a.summary, b.summary))
    if not comparison.agreed and not comparison.differences:
        raise InputError("there is nothing to compare: one is a bare log, and the other has none")
    comparison.differences.sort(key=lambda found: _END if found.round is None else found.round)
    return comparison


def _side(given: Any) -> _Side:
    if not isinstance(given, str | PathLike):
        log = getattr(given, "log", given)
        if log is None:
            raise InputError("this run kept no log", remedy="Pass log=True to simulate.")
        return _Side(log, log.folder, {})
    if typed_path(given).is_file():
        log = open_log(given)
        return _side(log.folder or log)
    run = open_run(given)
    run.require_tables()
    logged = run.summary.get("log") or (run.path / FILE_NAME).exists()
    return _Side(open_log(run.path) if logged else None, run.path, run.summary)


def _in_both(a: _Side, b: _Side, name: str) -> tuple[Path, Path] | None:
    if a.folder and b.folder and (a.folder / name).is_file() and (b.folder / name).is_file():
        return a.folder / name, b.folder / name
    return None


def _compare_logs(comparison: Comparison, first: MessageLog, second: MessageLog, end: int) -> None:
    a, b = first.coverage, second.coverage
    parting = first_parting(first, second, end)
    if parting:
        comparison.sends = sends = parting.first, parting.second
        comparison.differences.append(
            Difference(parting.round, "message", *map(describe_send, sends))
        )
        end = parting.round
    blind = list(_blind_spots(first, second, end))
    if blind and a.key == b.key:
        if span := digests_part(a, b, end):
            what = (
                f"messages that a log lacks, somewhere in {describe_rounds([span])}; replay both "
                "runs with these rounds and compare again"
            )
            comparison.differences.append(Difference(span[0], what))
        elif not parting and end == _END:
            comparison.agreed.append("every message (by a running digest, where not stored)")
            return
    comparison.unchecked += blind
    if not comparison.differences:
        comparison.agreed.append("the messages that both logs hold" if blind else "every message")


def _blind_spots(first: MessageLog, second: MessageLog, end: int) -> Iterator[str]:
    a, b = first.coverage, second.coverage
    if gaps := sorted(set(overlaps([*a.missing, *b.missing], (0, end - 1)))):
        yield f"single messages of {describe_rounds(gaps)}, which a log has only counted"
    if a.actors is not None or b.actors is not None:
        yield "messages of the actors that a log leaves out"
    if "none" in (a.payloads, b.payloads):
        yield "payloads, which a log leaves out"
    for mark in incomparable(a, b):
        if any(log.holds(mark) for log in (first, second)):
            yield {
                "secret": "secret payloads, whose digests depend on a run's inputs and settings",
                "summary": "large payloads, which the logs summarise differently",
            }[mark]


def _unequal_row(files: tuple[Path, Path], keys: str, sums: list[str], condition: str) -> Any:
    """The first key whose columns differ, and those columns in each file."""
    counts = ", ".join(f"coalesce({name}, 0)" for name in sums)
    a, b = (
        f"(SELECT {keys}, [{counts}] AS sums FROM {source(file)} WHERE {condition})"
        for file in files
    )
    found = Database(list(files)).rows(
        f"""SELECT {keys}, a.sums, b.sums FROM {a} AS a FULL JOIN {b} AS b USING ({keys})
        WHERE a.sums IS DISTINCT FROM b.sums ORDER BY ALL LIMIT 1"""
    )
    return found[0] if found else None


def _traffic(a: Path, b: Path, end: int) -> Difference | None:
    row = _unequal_row((a, b), "round, state, type", ["messages", "bytes"], f"round < {end}")
    if row is None:
        return None
    round, state, kind, *counts = row
    texts = ("{:,} messages, {:,} bytes".format(*(count or (0, 0))) for count in counts)
    return Difference(round, f"count of {kind} in state {state}", *texts)


def _actors(a: Path, b: Path) -> Difference | None:
    row = _unequal_row((a, b), "id", ["sent", "sent_bytes", "received"], "true")
    if row is None:
        return None
    id, *counts = row
    form = "sent {:,} messages of {:,} bytes, was sent {:,}"
    texts = (form.format(*count) if count else "no such actor" for count in counts)
    return Difference(None, f"totals of actor {id}", *texts)


def _unequal_line(a: Path, b: Path) -> tuple[int, list[str | None]] | None:
    with (
        a.open(encoding="utf-8", errors="replace") as x,
        b.open(encoding="utf-8", errors="replace") as y,
    ):
        for number, pair in enumerate(zip_longest(x, y), 1):
            if pair[0] != pair[1]:
                return number, [line and line.rstrip("\n") for line in pair]
    return None


class _Dated(msgspec.Struct):
    round: int


def _events(a: Path, b: Path, end: int) -> Difference | None:
    found = _unequal_line(a, b)
    if found is None:
        return None
    number, lines = found
    rounds = []
    for path, line in zip((a, b), lines, strict=True):
        try:
            rounds += [] if line is None else [msgspec.json.decode(line, type=_Dated).round]
        except (ValueError, RecursionError) as error:
            raise InputError(f"can't be read: {error}", path=path, line=number) from None
    texts = (line or "no further event" for line in lines)
    return Difference(min(rounds), "event", *texts) if min(rounds) < end else None


def _results(a: Path, b: Path) -> Difference | None:
    if found := _unequal_line(a, b):
        number, lines = found
        return Difference(None, f"line {number} of {a.name}", *(x or "no line" for x in lines))
    return None


def _ending(a: dict[str, Any], b: dict[str, Any]) -> Difference | None:
    for key in ("status", "rounds"):
        if a[key] != b[key]:
            return Difference(None, key, str(a[key]), str(b[key]))
    return None
