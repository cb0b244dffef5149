"""The mail that an actor is handed when it wakes."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple, NoReturn, overload

from netsim.engine.network import Id
from netsim.errors import RuleError


class Envelope(NamedTuple):
    """One message. The sender of a world's input is None."""

    sender: Id
    payload: Any


class Inbox:
    """Messages in the order of their senders, and one sender's in the order that they arrived."""

    # No __init__: one of these is made per actor and round, and the call would double the cost.
    __slots__ = ("_senders", "payloads")
    _senders: Sequence[Id]
    payloads: list[Any]

    @staticmethod
    def of(senders: Sequence[Id], payloads: list[Any]) -> "Inbox":
        inbox = Inbox()
        inbox._senders = senders
        inbox.payloads = payloads
        return inbox

    @property
    def senders(self) -> list[Id]:
        return list(self._senders)

    def __len__(self) -> int:
        return len(self._senders)

    def __iter__(self) -> Iterator[Envelope]:
        pairs = zip(self._senders, self.payloads, strict=False)
        return map(tuple.__new__, repeat(Envelope), pairs)

    def __contains__(self, item: object) -> NoReturn:
        raise RuleError("say which you mean: `x in inbox.senders` or `x in inbox.payloads`")

    @overload
    def __getitem__(self, place: int) -> Envelope: ...
    @overload
    def __getitem__(self, place: slice) -> "Inbox": ...
    def __getitem__(self, place: int | slice) -> "Envelope | Inbox":
        if isinstance(place, slice):
            return Inbox.of(self._senders[place], self.payloads[place])
        return Envelope(self._senders[place], self.payloads[place])

    def __repr__(self) -> str:
        return f"Inbox({list(map(tuple, self))})"
