"""Waiting for messages that are due by a known round, and giving up when they do not come."""

from collections.abc import Collection
from typing import TypeVar

from netsim import Actor, Id, Message


class Stamped(Message, frozen=True):
    """A message that names the step it belongs to, so that a late copy can't pass for a new one."""

    stamp: int


S = TypeVar("S", bound=Stamped)


async def expect(
    actor: Actor, kind: type[S], senders: Collection[Id], stamp: int, within: int
) -> dict[Id, S]:
    """One message with this stamp from each sender, or else the actor gives up."""
    inbox = await actor.receive(kind, senders, within)
    heard = dict(zip(inbox.senders, inbox.payloads, strict=True))
    if len(heard) < len(senders):
        silent = next(sender for sender in senders if sender not in heard)
        actor.fail(f"the {kind.__name__} from {silent!r} is missing")
    for sender, message in heard.items():
        if message.stamp != stamp:
            actor.fail(f"the {kind.__name__} from {sender!r} is stale")
    return heard


async def exchange(actor: Actor, message: S, among: Collection[Id]) -> dict[Id, S]:
    """Swap messages of one kind with neighbours that all do so in this round."""
    actor.broadcast(message, among)
    return await expect(actor, type(message), among, message.stamp, 1)


async def wait_until(actor: Actor, round: int) -> None:
    """Unlike `sleep`, this leaves the mail where it is."""
    if round > actor.round:
        await actor.receive((), timeout=round - actor.round)
