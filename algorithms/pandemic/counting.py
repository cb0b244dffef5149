"""The daily masked count: `Masks.sum` for a single flag, cut down to run a million times.

A term is 64 bits. Its upper half holds the flag and its lower half a 1, so the total also counts
the members, and that comes out right only if every term arrived once and all masks cancel.
"""

from hashlib import shake_128
from typing import Self

import numpy as np

from netsim import Message
from netsim.parts import Masks, Stamped, Tree, share_masks

_HALF = 32
_ALL_ONES = 2**64 - 1
_DAYS_AT_ONCE = 32


class Subtotal(Message, frozen=True):
    masked: int


class Total(Stamped, frozen=True):
    cases: int


class DailyCount:
    """All members of the tree call `of` in the same round. They may leave it in different ones."""

    def __init__(self, masks: Masks, abstains: bool) -> None:
        self._masks, self._tree = masks, masks.tree
        self._coming: list[int] = []
        self.size = masks.tree.size
        self.abstains = abstains
        """Whether the phone keeps its flag out of the total."""

    @classmethod
    async def agreed(cls, tree: Tree) -> Self:
        """Share the masks. A phone abstains if it lies in a branch that has no cycle.

        No mask leaves such a branch, so the phone that it hangs on could read its total.
        """
        masks = await share_masks(tree)
        covered_below: list[int] = []

        def fold(below: list[int]) -> int:
            covered_below.extend(below)
            return masks.covered + sum(below)

        covered = await tree.collect(fold, int)
        ways_to_cycles = sum(map(bool, [*covered_below, covered - sum(covered_below)]))
        return cls(masks, tree.size > 1 and not masks.covered and ways_to_cycles < 2)

    async def of(self, flag: bool, day: int) -> int:
        """How many members raise their flag."""
        tree, kept = self._tree, flag and self.abstains
        phone, children = tree.actor, tree.children
        total = (self._coming or self._draw(day)).pop() + ((flag - kept) << _HALF) + 1
        awaited = len(children)
        while awaited > 0:
            below = (await phone.receive(Subtotal, timeout=tree.height)).payloads
            if not below:
                phone.fail(f"a Subtotal of day {day} is missing")
            awaited -= len(below)
            for subtotal in below:
                total += subtotal.masked
        if tree.parent is None:
            cases, members = divmod(total & _ALL_ONES, 1 << _HALF)
            if members != tree.size:
                phone.fail(f"the masks of day {day} do not cancel: a message was lost or repeated")
            answer = Total(day, cases)
        else:
            phone.send(tree.parent, Subtotal(total & _ALL_ONES))
            above = (await phone.receive(Total, timeout=2 * tree.height)).payloads
            if not above or (answer := above[-1]).stamp != day:
                phone.fail(f"the Total of day {day} from {tree.parent!r} is missing")
        if children:
            phone.broadcast(answer, children)
        return answer.cases + kept

    def _draw(self, day: int) -> list[int]:
        masks = np.zeros(_DAYS_AT_ONCE, np.uint64)
        for seeds, join in (self._masks.added, np.add), (self._masks.subtracted, np.subtract):
            for seed in seeds:
                drawn = shake_128(seed + b"day %d" % day).digest(masks.nbytes)
                masks = join(masks, np.frombuffer(drawn, "<u8"))
        self._coming = masks.tolist()
        return self._coming
