"""The one interface through which counts, logs, progress and invariants watch a run.

Actors appear as positions in `Network.ids`, except in events. An observer may keep what it is
given, and must not change it.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from netsim.engine.network import Floats, Id, Ints

if TYPE_CHECKING:
    from netsim.run import Run
    from netsim.simulation import Simulation


class Fate(IntEnum):
    DELIVERED = 0
    DUPLICATE = 1
    """An extra copy, which the link made and delivered."""
    LOST = 2
    PARTITIONED = 3
    CRASHED = 4
    """The receiver was down when the message arrived."""


class Copies(NamedTuple):
    """What became of each copy of each message, ordered by message and then receiver."""

    message: Ints
    """A place in the lists of `Sent`."""
    receiver: Ints
    fate: Ints
    delivered: Ints
    """The round of arrival, or -1 for never."""
    attempts: Ints | None = None
    """With `reliable`: how often the link layer transmitted it."""
    acks: Ints | None = None
    """With `reliable`: how many acknowledgements it drew."""


@dataclass(slots=True)
class Sent:
    """A round's sends in columns, ordered by sender and then as sent. A broadcast is one send."""

    senders: list[int]
    states: list[str]
    targets: list[tuple[int, ...]]
    payloads: list[Any]
    types: list[type]
    sizes: list[int]
    """The bytes of one copy."""
    copies: Copies | None = None
    """None when every copy arrives in the next round."""


@dataclass(frozen=True, slots=True, eq=False)
class Senders:
    """The actors of one linear iteration. One object serves for many rounds."""

    cohort: tuple[int, int, tuple[int, ...]]
    """Their first round, length and shape of value. A round's blocks come in this order."""
    positions: Ints
    states: list[str]
    targets: list[tuple[int, ...]]
    size: int
    """The bytes of one `Term`."""


class Iterated(NamedTuple):
    """Each sender sent a `Term` of its row of `values`, after its other sends of the round.

    Every copy arrives in the next round. Where links have faults, terms are in `Sent`.
    """

    senders: Senders
    values: Floats


class RoundTraffic(NamedTuple):
    """All that was sent in one round."""

    round: int
    sent: Sent
    iterated: list[Iterated]


class Event(NamedTuple):
    """Something other than a message: a change of state, a log entry, a fault, a world's act."""

    round: int
    actor: Id
    """None for what concerns no single actor."""
    state: str | None
    kind: Literal["state", "log", "fault", "world"]
    name: str
    """The state entered, the text logged, or what the fault or world did."""
    fields: dict[str, Any]


class Observer:
    """Override what you need. Rounds in which nothing happens are skipped."""

    reads_traffic = True
    """If no observer does, a run on several processes need not gather its messages."""

    def started(self, simulation: Simulation) -> None:
        """Before the actors are made."""

    def event(self, event: Event) -> None:
        """Before its round ends. In a change of state, `event.state` is the one that is left."""

    def told(self, round: int, id: Id, payload: Any) -> None:
        """The world gave an actor an input for this round. For all actors, `id` is None."""

    def round_ended(self, traffic: RoundTraffic) -> None:
        """When every live actor waits."""

    def ended(self, run: Run) -> None:
        """However the run ended, and after its checks."""
