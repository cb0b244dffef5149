"""Running a recorded scenario again. Unlike every query, this runs the protocol's code."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netsim.engine.observer import Observer, RoundTraffic
from netsim.errors import InputError
from netsim.log.comparison import Comparison, diff
from netsim.log.reader import open_log
from netsim.log.rounds import RoundsLike, parse_rounds
from netsim.log.selection import texts_of
from netsim.log.strangers import refuse_strangers
from netsim.runs.folder import RunFolder, open_run
from netsim.runs.runner import record
from netsim.scenario import load_scenario

if TYPE_CHECKING:
    from netsim.simulation import Simulation


@dataclass
class Replay:
    changed: list[str] = field(default_factory=list)
    """A sentence on each input that is not what the recorded run read."""
    comparison: Comparison | None = None
    """The recorded run against the new one. None if a changed file made a rerun pointless."""
    run: RunFolder | None = None
    """The new run, if it was kept."""
    versions: list[str] = field(default_factory=list)
    """A sentence on each of Python, netsim and the libraries whose version is another now."""

    @property
    def identical(self) -> bool:
        return not self.changed and self.comparison is not None and self.comparison.same


class _Stop(Observer):
    """Ends the rerun of an interrupted run where that one ended."""

    def __init__(self, round: int) -> None:
        self._round = round
        self.reached = False

    def started(self, simulation: Simulation) -> None:
        self._simulation = simulation

    def round_ended(self, traffic: RoundTraffic) -> None:
        if traffic.round >= self._round:
            self.reached = True
            self._simulation.interrupt()


def replay(
    run: str | PathLike[str],
    *,
    rounds: RoundsLike | None = None,
    actors: Any = None,
    secrets: bool = False,
    out: str | PathLike[str] | None = None,
    observers: Iterable[Observer] = (),
) -> Replay:
    """Rerun a run folder's scenario, and compare the two runs.

    With `rounds`, `actors` or `secrets`, that slice is recorded without limit or summaries, in
    `out` or else beside the run. Observers see every real payload, whatever the log keeps.
    """
    recorded = open_run(run)
    recorded.require_tables()
    overrides = {}
    if rounds is not None or actors is not None or secrets:
        overrides["log"] = _slice(recorded, rounds, actors) | {"secrets": secrets}
        out = out or _beside(recorded.path)
    if changed := recorded.changed_inputs():
        return Replay(changed)

    stop = _Stop(recorded.summary["rounds"])
    cut_short = recorded.status == "interrupted"
    scenario = load_scenario(recorded.scenario_path, overrides=overrides)
    with tempfile.TemporaryDirectory(prefix="netsim-") as scratch:
        again = record(scenario, out or scratch, [*observers, *[stop] * cut_short])
        if again.status == "interrupted" and not stop.reached:
            raise KeyboardInterrupt
        if not again.has_tables:
            raise OSError(again.summary["failure"])
        # The interruption may have come in the middle of the last round.
        last = recorded.summary["rounds"] if cut_short else None
        comparison = diff(recorded, again, before=last)
        changed = _changed_content(recorded, again)
    if cut_short:
        comparison.unchecked.append(f"round {last}, in which the run was interrupted, and results")
    before, now = recorded.summary["versions"], again.summary["versions"]
    versions = [f"{k} was {v}, and is {now.get(k)}" for k, v in before.items() if now.get(k) != v]
    return Replay(changed, comparison, again if out else None, versions)


def _slice(recorded: RunFolder, rounds: RoundsLike | None, actors: Any) -> dict[str, Any]:
    settings: dict[str, Any] = {"limit": None, "megabytes": None, "payloads": "full"}
    if rounds is not None:
        settings["rounds"] = list(span := parse_rounds(rounds))
        if span[0] > recorded.summary["rounds"]:
            problem = f"there is no round {span[0]}: the last is {recorded.summary['rounds']}"
            raise InputError(problem, path=recorded.path)
    if actors is not None:
        settings["actors"] = texts_of(actors, ids=True)
        refuse_strangers(settings["actors"], recorded.actors()["id"].to_pylist())
    return settings


def _beside(folder: Path) -> Path:
    named = folder if folder.name not in ("", "..") else folder.resolve()
    names = (f"{named.name}-slice{f'-{n}' * (n > 1)}" for n in count(1))
    return next(path for path in map(named.with_name, names) if not path.exists())


def _changed_content(recorded: RunFolder, again: RunFolder) -> list[str]:
    """The log's key depends on all that was read, which may be more than files."""
    if not (recorded.summary.get("log") and again.summary.get("log")):
        return []
    if open_log(recorded).coverage.key == open_log(again).coverage.key:
        return []
    return ["the files are the same, but not the network, parameters or database tables read"]
