"""Request and reply between neighbours.

A request is numbered with the round in which it is sent, so duplicates and late replies are
passed over. Nothing is sent again: a wait that runs out ends the run through `fail`.
"""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple, Self

from msgspec.structs import replace

from netsim import Actor, Envelope, Id, Message

Kind = type | tuple[type, ...]


class Request(Message, frozen=True, kw_only=True):
    """The base of whatever `serve` takes."""

    asked: int = 0


class Reply(Message, frozen=True, kw_only=True):
    """The base of answers. By itself it is an acknowledgement."""

    asked: int = 0


def notify(actor: Actor, to: Iterable[Id], notice: Request) -> None:
    """Send a request that needs no reply. Send a neighbour at most one of a type per round."""
    actor.broadcast(replace(notice, asked=actor.round), to)


async def request(
    actor: Actor, to: Collection[Id], question: Request, timeout: int | None = None
) -> list[Any]:
    """Ask these neighbours at once, and wait for their replies, which come in the order of `to`."""
    asked, replies = actor.round, {}
    notify(actor, to, question)
    while missing := [server for server in to if server not in replies]:
        for server, reply in await _receive(actor, Reply, missing, asked, timeout):
            if reply.asked == asked:
                replies[server] = reply
        if len(replies) < len(to) and _is_late(actor, asked, timeout):
            silent = [server for server in to if server not in replies]
            _give_up(actor, f"reply to {type(question).__name__}", silent, timeout)
    return [replies[server] for server in to]


class Call(NamedTuple):
    """A request that an actor has taken. It may reply now or later."""

    server: Actor
    sender: Id
    question: Any

    def reply(self, answer: Reply | None = None) -> None:
        self.server.send(self.sender, replace(answer or Reply(), asked=self.question.asked))


class Calls:
    """The requests that reach one actor, each once. Those of a type not asked for wait."""

    def __init__(self, actor: Actor, timeout: int | None = None) -> None:
        self._actor, self._timeout = actor, timeout
        self._waiting: list[Call] = []
        self._latest: dict[tuple[Id, type], int] = {}

    async def take(self, kind: Kind = Request, sender: Id | None = None) -> Call:
        """The oldest request of this type, from `sender` if that is given."""
        actor, since = self._actor, self._actor.round
        while True:
            for place, call in enumerate(self._waiting):
                if isinstance(call.question, kind) and sender in (None, call.sender):
                    return self._waiting.pop(place)
            if _is_late(actor, since, self._timeout):
                names = [each.__name__ for each in (kind if isinstance(kind, tuple) else [kind])]
                silent = [] if sender is None else [sender]
                _give_up(actor, " or ".join(names), silent, self._timeout)
            for client, question in await _receive(actor, Request, None, since, self._timeout):
                if question.asked > self._latest.get((client, type(question)), -1):
                    self._latest[client, type(question)] = question.asked
                    self._waiting.append(Call(actor, client, question))

    async def gather(self, kind: Kind, senders: Iterable[Id]) -> list[Call]:
        """One request of this type from each of the senders."""
        return [await self.take(kind, sender) for sender in senders]

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Call:
        return await self.take()


def serve(actor: Actor, timeout: int | None = None) -> Calls:
    """The actor's requests: `async for call in serve(self)`. Keep one for the actor's life."""
    return Calls(actor, timeout)


async def _receive(
    actor: Actor, kind: type, senders: list[Id] | None, since: int, timeout: int | None
) -> Iterable[Envelope]:
    left = None if timeout is None else since + timeout - actor.round
    return await actor.receive(kind, senders, left)


def _is_late(actor: Actor, since: int, timeout: int | None) -> bool:
    return timeout is not None and actor.round >= since + timeout


def _give_up(actor: Actor, awaited: str, silent: list[Id], timeout: int | None) -> None:
    source = f" from {', '.join(map(str, silent))}" if silent else ""
    actor.fail(f"no {awaited} came{source} within {timeout:,} rounds")
