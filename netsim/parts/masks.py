"""Sums over a tree in which no member sees another's term.

Pairs of neighbours share a seed. For each sum, one of the pair adds the seed's next stretch of
pseudo-random bits to its term and the other subtracts it, so that masks cancel only in the total.
Only a parent sees what a member sends up, so each member picks partners other than its parent.
It prefers those that are not its children either: they lie outside its subtree, whose total
therefore stays masked too.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache, partial
from hashlib import shake_128
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netsim.parts.fixed_point import FixedPoint
from netsim.parts.lockstep import Stamped, wait_until
from netsim.parts.tree import Tree

WIDE = FixedPoint(256, 256)
_PARTNERS = 2
_SEED_BYTES = 16
_COUNT_BYTES = 8


class Seed(Stamped, frozen=True):
    secret: ClassVar[bool] = True
    seed: bytes


@dataclass(slots=True, eq=False)
class Masks:
    """From `share_masks`."""

    tree: Tree
    added: tuple[bytes, ...]
    subtracted: tuple[bytes, ...]

    @property
    def exposed(self) -> bool:
        """Whether this member has a single neighbour, who can therefore work out its terms."""
        return len(self.tree.neighbors) == 1

    @property
    def covered(self) -> bool:
        """Whether this member has a partner outside its subtree, so that no parent can open it."""
        tree = self.tree
        return len(tree.neighbors) > len(tree.children) + (not tree.is_root)

    def sum(
        self,
        values: ArrayLike,
        decide: Callable[[NDArray[np.float64]], Any] = lambda total: total,
        numbers: FixedPoint = WIDE,
    ) -> Awaitable[Any]:
        """Add up one vector per member. All get the root's `decide(total)`."""
        tree, term = self.tree, np.asarray(values, np.float64)
        if not term @ term < (numbers.limit / tree.size) ** 2:
            tree.actor.fail(f"a sum of terms like {np.abs(term).max():g} may not fit its integers")
        if tree.is_root:
            decide = partial(self._unmask, len(term), numbers, decide)
        return tree.collect(partial(self._mask, term, numbers, tree.actor.round), decide)

    def _mask(
        self, term: NDArray[np.float64], numbers: FixedPoint, round: int, below: list[bytes]
    ) -> bytes:
        size, nonce = _COUNT_BYTES + numbers.width * len(term), round.to_bytes(8)
        # The lowest bytes count the members. They come out right only if all masks cancel.
        total = numbers.encode(term) << 8 * _COUNT_BYTES | 1
        for subtotal in below:
            total += int.from_bytes(subtotal)
        for seed in self.added:
            total += int.from_bytes(shake_128(seed + nonce).digest(size))
        for seed in self.subtracted:
            total -= int.from_bytes(shake_128(seed + nonce).digest(size))
        return (total & _all_ones(size)).to_bytes(size)

    def _unmask(
        self, count: int, numbers: FixedPoint, decide: Callable[[Any], Any], total: Any
    ) -> Any:
        if int.from_bytes(total[-_COUNT_BYTES:]) != self.tree.size:
            self.tree.actor.fail("the masks do not cancel, so a Seed was lost or repeated")
        return decide(numbers.decode(int.from_bytes(total[:-_COUNT_BYTES]), count))


async def share_masks(tree: Tree) -> Masks:
    """Agree seeds with some neighbours, in one round. They serve any number of sums."""
    actor = tree.actor
    if not tree.neighbors:
        return Masks(tree, (), ())
    children = [*tree.children]
    in_tree = {tree.parent, *children}
    outside = [other for other in tree.neighbors if other not in in_tree]
    if not outside and not children:
        outside.append(tree.parent)
    added = []
    for number in range(min(_PARTNERS, len(outside) + len(children))):
        others = outside or children
        drawn = tree.random(f"mask {actor.round} {number}", _SEED_BYTES + 4)
        partner = others.pop(int.from_bytes(drawn[_SEED_BYTES:]) % len(others))
        added.append(drawn[:_SEED_BYTES])
        actor.broadcast(Seed(tree.label, added[-1]), (partner,))
    await wait_until(actor, actor.round + 1)
    seeds = (await actor.receive(Seed, timeout=0)).payloads
    return Masks(tree, tuple(added), tuple([s.seed for s in seeds if s.stamp == tree.label]))


@cache
def _all_ones(size: int) -> int:
    return (1 << 8 * size) - 1
