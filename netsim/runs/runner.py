"""Running a scenario into a run folder.

The summary says "unfinished" from the start, and is replaced after every other file is on the
disk. So whatever stops the process, the folder never looks finished when it is not.
"""

import json
import platform
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pyarrow import parquet

from netsim.engine.ctrl_c import ctrl_c_undisguised
from netsim.engine.failure import from_error
from netsim.engine.observer import Observer
from netsim.log import LogWriter
from netsim.log.format import FILE_NAME
from netsim.paths import typed_path
from netsim.protocol import Protocol
from netsim.run import Run
from netsim.runs import tables
from netsim.runs.events import EventWriter
from netsim.runs.folder import (
    EVENTS,
    FIGURES,
    FORMAT,
    SCENARIO,
    SUMMARY,
    UNFINISHED,
    RunFolder,
    fingerprint,
)
from netsim.runs.pictures import state_diagrams, stored_figure
from netsim.runs.plain import plain
from netsim.runs.spreadsheet import write_csv
from netsim.runs.storage import Claim, whole_file, write_whole
from netsim.scenario import Scenario, load_scenario
from netsim.scenario.document import dump

T = TypeVar("T")

_LIBRARIES = "numpy", "scipy", "networkx"  # Those whose releases can change a result.


def run_scenario(
    scenario: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    seed: int | None = None,
    overrides: Mapping[str, object] | None = None,
    observers: Iterable[Observer] = (),
) -> RunFolder:
    """Run a scenario file, or a ready scenario, into a new folder.

    A run that fails is returned like any other: see its `ok` and `status`. Bad input raises
    InputError and leaves no folder. Ctrl-C raises KeyboardInterrupt once the folder is in order.
    """
    folder = record(load_scenario(scenario, seed=seed, overrides=overrides), out, observers)
    if folder.status == "interrupted":
        raise KeyboardInterrupt
    return folder


def record(
    scenario: Scenario, out: str | PathLike[str] | None, observers: Iterable[Observer] = ()
) -> RunFolder:
    began = time.perf_counter()
    files = {name: path.read_bytes() for name, path in scenario.code_files.items()}
    files[SCENARIO] = dump(scenario.resolved()).encode()
    summary = _opening_summary(scenario, files)
    files |= {EVENTS: b"", SUMMARY: _json(summary)}
    claim = Claim(None if out is None else typed_path(out), scenario.name)
    path = claim.path
    events = EventWriter(path / EVENTS)
    log = LogWriter(path / FILE_NAME, scenario.settings.log) if scenario.settings.log else None
    try:
        for name, data in files.items():
            write_whole(path / name, data)
        simulation = scenario.simulation([events, *filter(None, [log]), *observers])
    except BaseException:
        claim.release(list(files))
        raise
    try:
        with ctrl_c_undisguised():
            run = simulation.finish()
            saved = _save(run, path) | {"events": events.summary()}
        saved["log"] = log.coverage.summary() if log else None
        saved["seconds"] = round(time.perf_counter() - began, 3)
        write_whole(path / SUMMARY, _json(summary | saved))
        return RunFolder(path, summary | saved)
    except KeyboardInterrupt:
        summary |= {"status": "interrupted", "failure": "interrupted while the run was being saved"}
    except OSError as error:
        summary |= {"status": "not saved", "failure": f"writing the run folder failed: {error}"}
    except MemoryError:
        summary |= {"status": "out of memory", "failure": "out of memory"}
    with suppress(OSError):  # The summary on the disk then still says "unfinished".
        if log:
            log.abandon()
        write_whole(path / SUMMARY, _json(summary))
    return RunFolder(path, summary)


def _opening_summary(scenario: Scenario, copies: dict[str, bytes]) -> dict[str, Any]:
    inputs = list(map(fingerprint, scenario.data_files))
    for name, data in copies.items():
        inputs.append({"path": name, "sha256": sha256(data).hexdigest(), "bytes": len(data)})
    return {
        "format": FORMAT,
        "status": UNFINISHED,
        "ok": False,
        "failure": "unfinished: the run is still going, or it was killed",
        "scenario": plain(scenario.name),
        "protocol": scenario.protocol_name,
        "seed": scenario.settings.seed,
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "inputs": inputs,
        "versions": versions(),
    }


def versions() -> dict[str, str]:
    own = {"netsim": version("netsim-rounds"), "python": platform.python_version()}
    return own | {name: version(name) for name in _LIBRARIES}


def _save(run: Run, path: Path) -> dict[str, Any]:
    """Write the tables and figures, and return the rest of the summary."""
    protocol, traffic = run.protocol, run.traffic
    actors = tables.actors_table(run)
    results = _hook(run, lambda: tables.results_table(run, protocol.table(run), actors))
    if results is None:
        results = tables.results_table(run, Protocol.table(protocol, run), actors)
    measures = _hook(run, lambda: plain(dict(protocol.measures(run) or {})))
    figures = _hook(run, lambda: list(map(stored_figure, protocol.figures(run) or ())))

    with whole_file(path / "results.csv") as file:
        write_csv(results, file)
    links, by_round = tables.links_table(run), tables.traffic_table(run)
    stored = {"results": results, "actors": actors, "links": links, "traffic": by_round}
    for name, table in stored.items():
        with whole_file(path / f"{name}.parquet") as file:
            parquet.write_table(table, file)
    pictures = {"figures": figures or [], "roles": state_diagrams(run)}
    write_whole(path / FIGURES, json.dumps(pictures).encode())
    culprit = run.failure and run.failure.actor
    facts = {
        "status": run.status,
        "ok": run.ok,
        "failure": run.failure and run.failure.describe(),
        "failed_actor": None if culprit is None else str(culprit),
        "actors": len(actors),
        "links": len(links),
        "crashed": len(run.crashed),
        "undecided": len(run.undecided),
        "byzantine": len(run.byzantine),
        "rounds": run.rounds,
        "messages": run.messages,
        "bytes": run.bytes,
        "checks": [check._asdict() for check in run.checks],
        "measures": measures or {},
        "notes": run.network.notes,
        "faults": run.faults,
        "by_state": {name: count._asdict() for name, count in traffic.by_state.items()},
        "by_type": {name: count._asdict() for name, count in traffic.by_type.items()},
    }
    return dict(plain(facts))


def _hook(run: Run, call: Callable[[], T]) -> T | None:
    """A hook's exception fails a good run. After a failure it is expected: results are missing."""
    try:
        return call()
    except MemoryError:
        raise
    except Exception as error:
        run.failure = run.failure or from_error(error, run.rounds)
        return None


def _json(value: object) -> bytes:
    text = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace")
