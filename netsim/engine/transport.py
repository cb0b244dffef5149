"""The seam between sending and delivery. Faulty links are another transport."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from netsim.engine.failure import Failure
from netsim.engine.observer import Sent


class Mail(NamedTuple):
    """The sends that arrive in one round, in the order of delivery."""

    senders: list[int]
    targets: list[tuple[int, ...]]
    payloads: list[Any]
    mutable: bool
    """Whether a payload may hold a list or dict."""
    late: frozenset[int] = frozenset()
    """The receivers of terms from before the last round."""
    ranks: Sequence[float] | None = None
    """What the sends are sorted by, if not by sender."""


class Transport:
    """Perfect links: whatever is sent arrives in the next round."""

    perfect = True
    shuffles = False
    lag = 0
    """The ticks beyond one a round that the links have taken so far."""

    def __init__(self) -> None:
        self._due: dict[int, Mail] = {}

    def carry(self, round: int, sent: Sent, mutable: bool) -> Failure | None:
        """Take a round's sends. Imperfect links say in `sent.copies` what becomes of them."""
        self._due[round + 1] = Mail(sent.senders, sent.targets, sent.payloads, mutable)
        return None

    def next_arrival(self) -> int | None:
        return min(self._due, default=None)

    def arrivals(self, round: int) -> Mail | None:
        return self._due.pop(round, None)

    def in_flight(self) -> Iterator[Mail]:
        """Each coming round's mail, which stays where it is."""
        return iter(self._due.values())

    def counts(self) -> dict[str, int]:
        """What the links did beyond plain delivery."""
        return {}
