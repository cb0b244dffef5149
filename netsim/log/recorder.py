"""The message log of a simulation that has no run folder."""

from __future__ import annotations

import shutil
import tempfile
import weakref
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow.parquet as pq

from netsim.engine.observer import Event, Observer, RoundTraffic
from netsim.errors import InputError
from netsim.log.format import FILE_NAME
from netsim.log.reader import MessageLog
from netsim.log.settings import LogSettings
from netsim.log.writer import LogWriter
from netsim.paths import typed_path
from netsim.runs.events import EventWriter
from netsim.runs.folder import EVENTS
from netsim.runs.tables import actors_table, traffic_table
from netsim.settings import validated

if TYPE_CHECKING:
    from netsim.run import Run
    from netsim.simulation import Simulation


class Recorder(Observer):
    """Sets `run.log`. Whatever has no `path` is in a temporary folder, which goes when it does.

    `log` is True, a path, or a mapping of the log's settings that may have a `path` too.
    """

    def __init__(self, log: bool | str | PathLike[str] | Mapping[str, Any] = True) -> None:
        given = dict(log) if isinstance(log, Mapping) else {} if log is True else {"path": log}
        path = given.pop("path", None)
        settings = validated(LogSettings, given, "log")
        self._folder = Path(tempfile.mkdtemp(prefix="netsim-"))
        self._cleanup = weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._writer = LogWriter(_unused(path) if path else self._folder / FILE_NAME, settings)
        self._events = EventWriter(self._folder / EVENTS)

    def started(self, simulation: Simulation) -> None:
        self._writer.started(simulation)

    def event(self, event: Event) -> None:
        self._events.event(event)

    def round_ended(self, traffic: RoundTraffic) -> None:
        self._writer.round_ended(traffic)
        self._events.round_ended(traffic)

    def ended(self, run: Run) -> None:
        self._writer.ended(run)
        self._events.ended(run)
        pq.write_table(traffic_table(run), self._folder / "traffic.parquet")
        pq.write_table(actors_table(run), self._folder / "actors.parquet")
        run.log = MessageLog(self._writer.path, self._folder, self._events.summary())
        self._cleanup.detach()
        weakref.finalize(run.log, shutil.rmtree, self._folder, ignore_errors=True)


def _unused(given: str | PathLike[str]) -> Path:
    path = typed_path(given).absolute()
    if path.is_dir():
        path /= FILE_NAME
    if path.exists():
        remedy = "A run never overwrites anything. Remove the file, or give another name."
        raise InputError("this file exists already", path=path, remedy=remedy)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        path.unlink()
    except OSError as error:
        raise InputError(f"the log can't be written: {error.strerror}", path=path) from None
    return path
