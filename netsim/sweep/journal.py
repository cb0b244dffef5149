"""The journal: a line for each run that has ended, appended as soon as it has."""

import json
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

Outcome: TypeAlias = dict[str, Any]
"""A run's `status`, `ok`, `failure`, counts and `measures`."""

JOURNAL = "journal.jsonl"
KILLED = "worker killed"
TIMED_OUT = "time limit"

# Bad input includes a database that is down, and a password that is not set.
_ACCIDENTS = KILLED, TIMED_OUT, "out of memory", "interrupted", "bad input"
_SECONDS_PER_SYNC = 1.0


def read_journal(folder: Path) -> dict[str, Outcome]:
    """The last outcome of each run. A damaged line counts as a run that is still to do."""
    outcomes = {}
    with suppress(FileNotFoundError), (folder / JOURNAL).open("rb") as file:
        for line in file:
            with suppress(ValueError, KeyError, TypeError):
                outcome = json.loads(line)
                if {"status", "ok"} <= set(outcome):
                    outcomes[outcome["key"]] = outcome
    return outcomes


def is_result(outcome: Outcome) -> bool:
    """Whether the run's scenario and seed alone decided it."""
    return outcome["status"] not in _ACCIDENTS


def is_settled(outcome: Outcome | None, timeout: float | None) -> bool:
    """Whether running it again would only repeat it."""
    if outcome and outcome["status"] == TIMED_OUT:
        return timeout is not None and timeout <= outcome.get("limit", 0)
    return outcome is not None and is_result(outcome)


class Journal:
    """Any thread may add to it."""

    def __init__(self, folder: Path) -> None:
        self._file = (folder / JOURNAL).open("a+b")
        self._lock = threading.Lock()
        self._synced = time.monotonic()
        if self._file.tell():
            self._file.seek(-1, os.SEEK_END)
            if self._file.read() != b"\n":  # A kill can come in the middle of a line.
                self._file.write(b"\n")

    def add(self, key: str, outcome: Outcome) -> None:
        line = json.dumps({"key": key, **outcome}).encode() + b"\n"
        with self._lock:
            self._file.write(line)
            self._file.flush()
            # Flushing is enough against a kill. Only a power cut needs the slow sync.
            if time.monotonic() > self._synced + _SECONDS_PER_SYNC:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()

    def close(self) -> None:
        with self._lock, self._file:
            os.fsync(self._file.fileno())
