"""A breadth-first spanning tree by flood and echo, with no leader given and no global facts.

Every actor floods a random token, and drops it for any larger one. An actor echoes to its parent
once all its neighbours have answered with the token that it holds, which only the largest achieves
everywhere.
"""

from collections.abc import Iterable
from math import log2

from msgspec.structs import replace

from netsim import Actor, Id
from netsim.parts.lockstep import Stamped, wait_until
from netsim.parts.tree import PATIENCE, Tree


class Wave(Stamped, frozen=True):
    token: int


class Echo(Stamped, frozen=True):
    token: int
    height: int
    size: int


class Ready(Stamped, frozen=True):
    round: int
    height: int
    size: int
    label: int


_ANSWERS = Wave, Echo, Ready


async def span(
    actor: Actor, among: Iterable[Id] | None = None, about: int = 512, patience: int = PATIENCE
) -> Tree:
    """Build a tree over the links to `among`, by default all neighbours.

    Both ends of a link must list it, and start in the same round. Each connected piece gets its
    own tree, whose members return in the same round. `about` is a guess at their number: too high
    a guess costs a few rounds, and too low a guess some messages.
    """
    neighbors = actor.neighbors if among is None else tuple(among)
    drawn = actor.stream(f"span {actor.round}").randbytes(30)
    token, label, key = int.from_bytes(drawn[:8]), int.from_bytes(drawn[8:14]), drawn[14:]
    if not neighbors:
        return Tree(actor, (), None, (), 0, 1, label, key)

    # Larger tokens set out earlier, so most actors meet a better one before they flood their own.
    inbox = await actor.receive(Wave, timeout=int(2 * log2(1 + about * (1 - token / 2**64))))
    flooded = None
    parent: Id | None = None
    echoes: dict[Id, Echo] = {}
    answered: set[Id] = set()
    ready = None
    while True:
        now, waited_for = actor.round, len(neighbors) - len(answered)
        for sender, message in zip(inbox.senders, inbox.payloads, strict=True):
            if message.stamp != now - 1:
                actor.fail(f"the {type(message).__name__} from {sender!r} is stale")
            if type(message) is Ready:
                ready = message
            elif message.token > token:
                token, parent, echoes, answered = message.token, sender, {}, {sender}
                waited_for = len(neighbors)
            elif message.token == token:
                answered.add(sender)
                if type(message) is Echo:
                    echoes[sender] = message
        if token != flooded:
            actor.broadcast(Wave(now, token), [other for other in neighbors if other != parent])
            flooded = token
        if waited_for and len(answered) == len(neighbors):
            height = max([echo.height + 1 for echo in echoes.values()], default=0)
            size = 1 + sum([echo.size for echo in echoes.values()])
            if parent is None:
                ready = Ready(now, now + height, height, size, label)
            else:
                actor.broadcast(Echo(now, token, height, size), (parent,))
        if ready:
            break
        inbox = await actor.receive(_ANSWERS, timeout=patience)
        if not inbox.payloads:
            silent = next((other for other in neighbors if other not in answered), parent)
            actor.fail(f"an answer from {silent!r} is missing, so the tree can't be built")

    children = tuple(filter(echoes.__contains__, neighbors))
    if children:
        actor.broadcast(replace(ready, stamp=now), children)
    await wait_until(actor, ready.round)
    return Tree(actor, neighbors, parent, children, ready.height, ready.size, ready.label, key)
