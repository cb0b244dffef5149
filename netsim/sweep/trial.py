"""One run of a sweep, as a worker makes it: no folder and no log, only its row."""

import math
import pickle
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from netsim.engine.failure import from_error
from netsim.errors import InputError
from netsim.runs.folder import fingerprint
from netsim.runs.plain import plain
from netsim.scenario import Scenario
from netsim.sweep.journal import Outcome
from netsim.sweep.stopwatch import Stopwatch

MAX_CURVE = 2_000
MAX_MEASURES = 500
_MAX_DEPTH = 4
_MAX_TEXT = 4_000


class Task(NamedTuple):
    key: str
    source: bytes
    seed: int
    files: dict[str, str]
    """The digests that the run's files must have."""

    def scenario(self) -> Scenario:
        source = pickle.loads(self.source)
        source.values["seed"] = self.seed
        return Scenario(source)


def attempt(task: Task) -> Outcome:
    """Whatever goes wrong is the row's status. Only a changed file raises, to stop the sweep."""
    require_unchanged(task.files)
    try:
        outcome = _run(task.scenario())
    except MemoryError:
        outcome = {"status": "out of memory", "ok": False, "failure": "out of memory"}
    except (Exception, SystemExit) as error:
        failure = from_error(error, 0)
        text = f"{failure.status}: {failure.message}\n{failure.frames}".rstrip()
        outcome = {"status": failure.status, "ok": False, "failure": plain(text)}
    require_unchanged(task.files)
    return outcome


def _run(scenario: Scenario) -> Outcome:
    simulation = scenario.simulation()
    with Stopwatch() as watch:
        while not simulation.done:
            simulation.step(64)
    run = simulation.finish()
    try:
        measures = dict(_flat(run.protocol.measures(run) or {}))
    except Exception as error:  # To be expected after a failure, since results are missing.
        measures, run.failure = {}, run.failure or from_error(error, run.rounds)
    measures |= _flat({"faults": run.faults})
    return {
        "status": run.status,
        "ok": run.ok,
        "failure": None if run.ok else plain(run.describe()[:_MAX_TEXT]),
        "actors": len(run.network),
        "links": len(run.network.targets) // 2,
        "rounds": run.rounds,
        "messages": run.messages,
        "bytes": run.bytes,
        "crashed": len(run.crashed),
        "undecided": len(run.undecided),
        "seconds": round(watch.seconds, 6),
        "measures": measures,
    }


def _flat(measures: Mapping[Any, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Scalars and curves, by dotted name. The rest is left to the run that is made alone."""
    for key, value in measures.items():
        names = (*above, str(plain(key)))
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, Mapping):
            if len(names) < _MAX_DEPTH and len(value) <= MAX_MEASURES:
                yield from _flat(value, names)
        elif isinstance(value, list | tuple):
            if len(value) <= MAX_CURVE and all(
                isinstance(x, int | float | np.number) for x in value
            ):
                yield ".".join(names), np.array(value).tolist()
        elif isinstance(value, float):
            yield ".".join(names), None if math.isnan(value) else value
        elif not isinstance(scalar := plain(value), dict | list):
            yield ".".join(names), scalar


def require_unchanged(files: Mapping[str, str]) -> None:
    for path, digest in files.items():
        try:
            status = Path(path).stat()
        except OSError as error:
            remedy = "Every run, on every machine, needs it at this path."
            raise InputError(f"can't be read: {error.strerror}", path=path, remedy=remedy) from None
        if _digest(path, status.st_mtime_ns, status.st_size) != digest:
            remedy = "Restore it to go on with this sweep, or start a new one."
            raise InputError("this has changed since the sweep began", path=path, remedy=remedy)


@cache
def _digest(path: str, *stamp: int) -> str:
    return str(fingerprint(Path(path))["sha256"])
