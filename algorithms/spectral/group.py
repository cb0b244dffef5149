"""A connected set of phones at work together, as one of them sees it."""

from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from netsim import Actor, Id, Outcome, Row
from netsim.parts import Masks, Stamped, Tree, exchange, share_masks

Floats: TypeAlias = NDArray[np.float64]


class Side(Stamped, frozen=True):
    side: int


class Units(NamedTuple):
    """A component's mean degree and mean risk. In these units every sum fits its integers."""

    degree: float
    risk: float


@dataclass(slots=True, eq=False)
class Group:
    phone: Actor
    tree: Tree
    masks: Masks
    unit: float
    """The link weight that counts as 1."""
    degree: float
    """d: the weight of the phone's links inside the group."""
    walk: Row
    """The phone's row of D⁻¹Σ, which holds no risk."""

    @classmethod
    def of(cls, masks: Masks, units: Units) -> "Group":
        tree = masks.tree
        phone, weights = tree.actor, tree.actor.weights
        degree = sum(map(weights.__getitem__, tree.neighbors))
        walk = phone.row(0.0, {other: weights[other] / degree for other in tree.neighbors})
        return cls(phone, tree, masks, units.degree, degree / units.degree, walk)

    def random(self, count: int) -> Floats:
        """This phone's entries of `count` random vectors, between -1 and 1."""
        drawn = self.tree.random(f"vector {self.phone.round}", 8 * count)
        entries: Floats = np.frombuffer(drawn, "<i8") * 2.0**-63
        return entries


def census(masks: Masks, risk: float | None) -> Awaitable[Units]:
    """A phone that gives no risk is left out of the mean."""
    phone = masks.tree.actor
    degree = sum(phone.weights.values())
    del phone.weights  # They are a tenth of a waiting phone's memory, and come back when asked for.
    return masks.sum([degree, risk or 0, risk is not None], partial(_units, masks.tree.size))


def _units(size: int, total: Floats) -> Units:
    degrees, risks, count = total.tolist()
    return Units(degrees / size, risks / count if count else 1.0)


async def group_means(tree: Tree, values: Sequence[float | None]) -> tuple[float | None, ...]:
    """The mean of each value over those members that have it, by one masked sum."""

    def means(total: Floats) -> tuple[float | None, ...]:
        return tuple(s / count if count else None for s, count in total.reshape(-1, 2).tolist())

    terms = [term for value in values for term in (value or 0, value is not None)]
    masks = await share_masks(tree)
    found: tuple[float | None, ...] = await masks.sum(terms, means)
    return found


async def sides_of(phone: Actor, side: int, among: Sequence[Id]) -> dict[Id, int]:
    """Tell these neighbours which side of a cut the phone is on, and learn theirs."""
    heard = await exchange(phone, Side(phone.round, side), among)
    return {other: heard[other].side for other in among}


def those_on(side: Any, sides: Mapping[Id, Any]) -> tuple[Id, ...]:
    return tuple([other for other, theirs in sides.items() if theirs == side])


def checked(phone: Actor, outcome: Outcome) -> Outcome:
    if not outcome.clean:
        phone.fail("a term of the iteration was missing, late or repeated")
    return outcome
