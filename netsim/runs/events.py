"""events.jsonl: changes of state, faults, and what actors logged."""

from collections import deque
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from netsim.engine.observer import Event, Observer, RoundTraffic
from netsim.run import Run
from netsim.runs.plain import plain

MAX_BYTES = 64_000_000
LAST_KEPT = 10_000
MAX_FIELD = 2_000
_BATCH = 1_000


class _Line(msgspec.Struct, omit_defaults=True, gc=False):
    round: int
    actor: str | None
    state: str | None
    kind: str
    name: str
    fields: dict[str, Any] | None = None


class EventWriter(Observer):
    """Past `MAX_BYTES` it keeps only the last events, since those explain how the run ended."""

    reads_traffic = False

    def __init__(self, path: Path) -> None:
        self._path = path
        self._encoder = msgspec.json.Encoder()
        self._waiting: list[Event] = []
        self._last: deque[Event] = deque(maxlen=LAST_KEPT)
        self._first_dropped: int | None = None
        self._seen = self._written = self._bytes = 0

    def event(self, event: Event) -> None:
        self._waiting.append(event)

    def round_ended(self, traffic: RoundTraffic) -> None:
        if len(self._waiting) >= _BATCH:
            self._flush()

    def ended(self, run: Run) -> None:
        self._flush()
        self._write(list(self._last))

    def summary(self) -> dict[str, Any]:
        dropped = self._seen - self._written
        missing = [self._first_dropped, self._last[0].round] if dropped else None
        return {"written": self._written, "dropped": dropped, "missing_rounds": missing}

    def _flush(self) -> None:
        events, self._waiting = self._waiting, []
        self._seen += len(events)
        start = 0
        while start < len(events) and self._bytes < MAX_BYTES:
            self._write(events[start : start + _BATCH])
            start += _BATCH
        if start < len(events) and self._first_dropped is None:
            self._first_dropped = events[start].round
        self._last.extend(events[start:])

    def _write(self, events: list[Event]) -> None:
        lines = [
            _Line(round, None if actor is None else str(actor), state, kind, name)
            if kind == "state"
            else _logged(round, actor, state, kind, name, fields)
            for round, actor, state, kind, name, fields in events
        ]
        with self._path.open("ab") as file:
            self._bytes += file.write(self._encoder.encode_lines(lines))
        self._written += len(lines)


def _logged(round: int, actor: Any, state: Any, kind: str, name: str, fields: Any) -> _Line:
    short = {key: _short(value) for key, value in fields.items()}
    return _Line(round, None if actor is None else str(actor), state, kind, _short(name), short)


def _short(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.size > MAX_FIELD:
        return f"array of {value.dtype}, shape {value.shape}"
    value = plain(value)
    if isinstance(value, str | list | dict) and len(text := str(value)) > MAX_FIELD:
        return f"{text[:MAX_FIELD]}... ({len(text):,} characters)"
    return value
