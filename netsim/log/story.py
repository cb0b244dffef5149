"""What one actor received, sent and logged, in order."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa


class Line(NamedTuple):
    round: int
    event: str
    """"received", "sent", or the kind of an event: "state", "log", "fault", "world"."""
    state: str | None
    peers: list[str] | None
    name: str
    """A message's type, the state entered, the text logged, or what a fault did."""
    fate: str | None
    detail: str | None
    """The payload, or an event's fields, as JSON."""


_TYPES = {"round": pa.int64(), "peers": pa.list_(pa.string())}
_SCHEMA = pa.schema([(name, _TYPES.get(name, pa.string())) for name in Line._fields])


def story_table(received: Iterable[Any], sent: Iterable[Any], events: Iterable[Any]) -> pa.Table:
    """Each argument has the fields of `Line`, in the order in which things of its kind happened."""
    rounds: defaultdict[int, tuple[list[Line], ...]] = defaultdict(lambda: ([], [], []))
    for kind, rows in enumerate([received, sent, events]):
        for row in rows:
            rounds[row[0]][kind].append(Line._make(row))
    lines = [line for round in sorted(rounds) for line in _one_round(*rounds[round])]
    columns = zip(*lines, strict=True) if lines else [[]] * len(_SCHEMA)
    return pa.table(list(map(list, columns)), schema=_SCHEMA)


def _one_round(received: list[Line], sent: list[Line], events: list[Line]) -> Iterator[Line]:
    """A send names its state, which places it between the changes of state."""
    yield from (event for event in events if event.event in ("fault", "world"))
    yield from received
    waiting = deque(sent)
    for event in events:
        while event.event == "state" and waiting and waiting[0].state == event.state:
            yield waiting.popleft()
        if event.event in ("state", "log"):
            yield event
    yield from waiting
