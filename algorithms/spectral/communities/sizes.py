"""Bringing groups within the smallest and largest size."""

from math import atan, ceil, pi

from algorithms.spectral.group import Floats, Group
from netsim import Id
from netsim.parts import FixedPoint, Stamped, Tree, exchange, wait_until

_COUNT = FixedPoint(64, 0)
_HALVINGS = 60


class Size(Stamped, frozen=True):
    label: int
    size: int


class Choice(Stamped, frozen=True):
    label: int | None


async def balanced_side(group: Group, entries: Floats, max_size: int) -> int:
    """Cut along the first vector, at the place that leaves the fewest groups of equal sizes."""
    size = group.tree.size
    groups = ceil(size / max_size)
    wanted = size * (groups // 2) // groups
    # The jitter parts equal entries, and stands in for the vector of a group without structure.
    place = atan(entries[:1].sum()) + 1e-6 * float(group.random(1)[0])
    low, high = -pi, pi
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        (below,) = await group.masks.sum([place < middle], numbers=_COUNT)
        if below == wanted:
            break
        low, high = (middle, high) if below < wanted else (low, middle)
    return int(place < middle)


async def join_neighbor(
    tree: Tree, component_size: int, min_size: int, max_size: int | None
) -> tuple[Id, ...]:
    """All groups of a component start together, and each that is too small joins another.

    It picks the one to which one of its phones has most contact, if possible among those with
    room. Returns the neighbours with which this phone is to span its next group.
    """
    phone = tree.actor
    heard = await exchange(phone, Size(phone.round, tree.label, tree.size), phone.neighbors)
    labels = {other: heard[other].label for other in phone.neighbors}
    end = phone.round + 2 * min(min_size, component_size)  # No small group is that high.
    chosen = None
    if tree.size < min_size:
        room = float("inf") if max_size is None else max_size - tree.size
        bids: dict[int, tuple[bool, float, int]] = {}
        for other, label in labels.items():
            if label != tree.label:
                contact = bids[label][1] if label in bids else 0.0
                bids[label] = heard[other].size <= room, contact + phone.weights[other], label
        best = max(bids.values(), default=(False, 0.0, tree.label))
        chosen = await tree.collect(lambda below: max([best, *below]), lambda bid: bid[2])
    await wait_until(phone, end)
    choices = await exchange(phone, Choice(phone.round, chosen), phone.neighbors)
    return tuple(
        other
        for other, label in labels.items()
        if label in (tree.label, chosen) or choices[other].label == tree.label
    )
