"""The engine's side of one actor: its links, its mail and what it waits for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextvars import Context
from itertools import repeat
from random import Random
from types import UnionType
from typing import TYPE_CHECKING, Any, NoReturn

from netsim.engine.inbox import Inbox
from netsim.engine.network import Id
from netsim.errors import RuleError

if TYPE_CHECKING:
    from asyncio import Task

    from netsim.engine.actor import Actor
    from netsim.engine.host import Host

Kind = type | tuple[type, ...] | UnionType


class Wait:
    """Why an actor is not running."""

    __slots__ = ("for_mail", "kind", "senders", "until")

    def __init__(
        self,
        until: int | None = None,
        for_mail: bool = False,
        kind: Kind | None = None,
        senders: set[Id] | None = None,
    ) -> None:
        self.until = until
        self.for_mail = for_mail
        self.kind = kind
        self.senders = senders


NEXT_ROUND = Wait()
RETURNED = Wait()
CRASHED = Wait()
UNDECIDED: Any = object()


class Node:
    __slots__ = (
        "actor",
        "alarm",
        "attrs",
        "context",
        "host",
        "id",
        "mail",
        "neighbors",
        "piled",
        "position",
        "post",
        "result",
        "resume",
        "rng",
        "routes",
        "state",
        "targets",
        "task",
        "wait",
        "weights",
    )
    actor: Actor
    task: Task[Any]
    context: Context
    resume: Callable[[], None]
    # Made on first use. Here they cost less time and memory than in a dict of the actor's.
    attrs: dict[str, Any] | None
    rng: Random | None

    def __init__(self, host: Host, position: int, id: Id, targets: tuple[int, ...]) -> None:
        self.host = host
        self.position = position
        self.id = id
        self.post = host.post
        self.link_to(targets)
        self.weights: Sequence[float] | None = None
        """None while the links are the network's own."""
        self.state = "run"
        self.wait: Wait | None = None
        self.alarm = -1
        """The round of the last timer that was set."""
        self.mail: Inbox | None = None
        self.piled = False
        """Whether the mail is from several rounds, and so not in sender order."""
        self.result = UNDECIDED

    def __reduce__(self) -> NoReturn:
        raise TypeError("an actor, or something that refers to one, can't leave its process")

    def link_to(self, targets: tuple[int, ...]) -> None:
        self.targets = targets
        self.neighbors = tuple(map(self.host.network.ids.__getitem__, targets))
        """Their ids. The engine never reads the actor's `neighbors`, which it may assign to."""
        self.routes: dict[Id, tuple[int]] | None = None

    def link_weights(self) -> Iterable[float]:
        if self.weights is not None:
            return self.weights
        network = self.host.network
        start = network.starts[self.position]
        weights: list[float] = network.weights[start : start + len(self.targets)].tolist()
        return weights

    def route(self, to: Id) -> tuple[int]:
        if self.routes is None:
            self.routes = dict(zip(self.neighbors, map(self.host.alone, self.targets), strict=True))
        try:
            return self.routes[to]
        except (KeyError, TypeError):
            raise self._not_a_neighbor(to) from None

    def targets_for(self, ids: Iterable[Id]) -> tuple[int, ...]:
        """The positions of some neighbours, ascending and each once."""
        wanted = several(ids)
        if wanted == self.neighbors:
            return self.targets
        if len(wanted) == 1 and wanted[0] in self.neighbors:
            return self.host.alone(self.targets[self.neighbors.index(wanted[0])])
        chosen = set(map(self.host.network.index.get, wanted))
        targets = tuple(filter(chosen.__contains__, self.targets))
        if len(targets) < len(chosen):
            raise self._not_a_neighbor(next(to for to in wanted if to not in self.neighbors))
        return targets

    def _not_a_neighbor(self, to: Id) -> RuleError:
        return RuleError(
            f"{to!r} is not a neighbour of {self.id!r}, so nothing can be sent to it. "
            f"self.neighbors has {some(self.neighbors)}."
        )

    def add_mail(self, inbox: Inbox) -> None:
        held = self.mail
        if held is None:
            self.mail = inbox
            return
        senders = held._senders if type(held._senders) is list else list(held._senders)
        senders += inbox._senders
        held._senders = senders
        held.payloads += inbox.payloads
        self.piled = True

    def take_mail(self) -> Inbox:
        inbox, self.mail = self.mail, None
        if inbox is None:
            return Inbox.of((), [])
        if self.piled:
            self.piled = False
            return self.in_sender_order(inbox)
        return inbox

    def take_matching(self, kind: Kind | None, senders: set[Id] | None = None) -> Inbox | None:
        """Take mail of this kind: all of it, or one message per sender, who is then crossed off."""
        if self.mail is None or kind == ():
            return None
        inbox = self.take_mail()
        payloads = inbox.payloads
        if kind is None or all(map(isinstance, payloads, repeat(kind))):
            if senders is None:
                return inbox
            heard = senders.intersection(inbox._senders)
            if len(heard) == len(payloads):
                senders -= heard
                return inbox
        taken: tuple[list[Id], list[Any]] = [], []
        left: tuple[list[Id], list[Any]] = [], []
        for sender, payload in zip(inbox._senders, payloads, strict=True):
            pile = left
            if kind is None or isinstance(payload, kind):
                if senders is None:
                    pile = taken
                elif sender in senders:
                    senders.remove(sender)
                    pile = taken
            pile[0].append(sender)
            pile[1].append(payload)
        if left[0]:
            self.mail = Inbox.of(*left)
        return Inbox.of(*taken) if taken[0] else None

    def in_sender_order(self, inbox: Inbox) -> Inbox:
        if self.host.transport.shuffles:
            return inbox
        index = self.host.network.index
        places = [index.get(sender, -1) for sender in inbox._senders]
        order = sorted(range(len(places)), key=places.__getitem__)
        return Inbox.of([inbox._senders[i] for i in order], [inbox.payloads[i] for i in order])


def several(ids: Iterable[Id]) -> tuple[Id, ...]:
    """A lone id is refused, since a text would pass for a sequence of its letters."""
    if type(ids) is tuple:
        return ids
    if isinstance(ids, str) or not hasattr(ids, "__iter__"):
        raise RuleError(f"this takes several ids.\n  wrong: {ids!r}\n  right: [{ids!r}]")
    return tuple(ids)


def some(ids: Iterable[Id], most: int = 8) -> str:
    """The first few ids, for an error message."""
    listed = list(ids)
    text = ", ".join(map(repr, listed[:most])) or "none"
    return text if len(listed) <= most else f"{text} and {len(listed) - most:,} more"
