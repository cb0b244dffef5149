"""One actor's place in a spanning tree, and sums and broadcasts over that tree."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from hashlib import shake_128
from typing import Any, TypeVar

from netsim import Actor, Id
from netsim.parts.lockstep import Stamped, expect, wait_until

T = TypeVar("T")
Fold = Callable[[list[Any]], Any]
PATIENCE = 1_000_000
"""How many rounds to wait where nothing that the actor knows bounds the wait."""


class Up(Stamped, frozen=True):
    value: Any


class Down(Stamped, frozen=True):
    value: Any


class Arrived(Stamped, frozen=True):
    flag: bool


class Resume(Stamped, frozen=True):
    round: int
    flag: bool


@dataclass(slots=True, eq=False)
class Tree:
    """From `span`. All members make the same calls, and leave each call in the same round.

    They must also enter it in the same round, except for `barrier`.
    """

    actor: Actor
    neighbors: tuple[Id, ...]
    """The actor's neighbours among the members, whether or not the tree uses those links."""
    parent: Id | None
    children: tuple[Id, ...]
    height: int
    size: int
    label: int
    """48 random bits that all members share."""
    _key: bytes
    _calls: int = 0

    @property
    def is_root(self) -> bool:
        return self.parent is None

    def random(self, purpose: str, size: int) -> bytes:
        """Bytes that only this actor knows. Unlike `Actor.rng`, they take no memory to keep."""
        return shake_128(self._key + purpose.encode()).digest(size)

    def collect(self, fold: Fold, decide: Callable[[Any], T]) -> Awaitable[T]:
        """Each member sends up `fold(its children's values)`. All get the root's `decide` of it."""
        return self._up_and_down(fold, decide)

    async def sum(self, value: Any) -> Any:
        """The total of the members' numbers or arrays. A parent sees each subtree's total."""
        return await self.collect(lambda below: sum(below, value), lambda total: total)

    async def broadcast(self, value: Any = None) -> Any:
        """The root's value."""
        return await self._up_and_down(None, lambda _: value)

    async def barrier(self, flag: bool = False, patience: int = PATIENCE) -> bool:
        """Wait for every member to get here. Returns whether any of them raised its flag."""
        actor, stamp = self.actor, self._stamp()
        below = await expect(actor, Arrived, self.children, stamp, patience)
        flag = flag or any(child.flag for child in below.values())
        if self.is_root:
            resume = Resume(stamp, actor.round + self.height, flag)
        else:
            actor.broadcast(Arrived(stamp, flag), (self.parent,))
            resume = (await expect(actor, Resume, (self.parent,), stamp, patience))[self.parent]
            if actor.round > resume.round:
                actor.fail(f"the Resume from {self.parent!r} is late")
        actor.broadcast(resume, self.children)
        await wait_until(actor, resume.round)
        return resume.flag

    def _stamp(self) -> int:
        self._calls += 1
        return self.label + self._calls

    async def _up_and_down(self, fold: Fold | None, decide: Callable[[Any], Any]) -> Any:
        """Every member waits in here at once, so it is one frame, and holds nothing for long."""
        actor, stamp, value = self.actor, self._stamp(), None
        end = actor.round + (2 if fold else 1) * self.height
        if fold:
            value = fold(await self._from_children(stamp) if self.children else [])
            if not self.is_root:
                actor.broadcast(Up(stamp, value), (self.parent,))
        if self.is_root:
            down = Down(stamp, decide(value))
        else:
            del value, fold, decide
            arrived = (await actor.receive(Down, timeout=end - actor.round)).payloads
            if not arrived or arrived[-1].stamp != stamp:
                actor.fail(f"the Down from {self.parent!r} is {'stale' if arrived else 'missing'}")
            down = arrived.pop()
            del arrived
        if self.children:
            actor.broadcast(down, self.children)
        await wait_until(actor, end)
        return down.value

    async def _from_children(self, stamp: int) -> list[Any]:
        below = await expect(self.actor, Up, self.children, stamp, self.height)
        return [below[child].value for child in self.children]
