"""The paper's two power iterations, with the least repair that makes them right.

Both run in stretches that double in length. After each, masked sums rescale the vector and
test it, so every phone uses the same λn and stops in the same round.
"""

from functools import partial
from math import sqrt

from algorithms.spectral.bisection.stopping import (
    NUMBERS,
    has_converged,
    note_progress,
    stop_terms,
)
from algorithms.spectral.group import Floats, Group, checked
from netsim import Row

_STRETCHES_FOR_TOP = 7
_MARGIN = 1.02
_LEAST_GAP = 1e-4
"""One vector does not show λ3, so the test takes it to be this close to λ2, relatively."""
_MOST_DECAY = 8.0
"""A stretch may shrink the vector by e to this power, while rounding errors in its mean stay."""


async def power_entry(group: Group, mass: float) -> float:
    """The phone's entry of the Fiedler vector."""
    phone, scale = group.phone, group.unit * mass
    links = {other: -phone.weights[other] / scale for other in group.tree.neighbors}
    laplacian = phone.row(group.degree / mass, links)
    top = await _largest_eigenvalue(group, laplacian, mass)

    z, rounds = float(group.random(1)[0]), 1
    while True:
        z = checked(phone, await phone.iterate(laplacian, z, rounds, (-1 / top, 1, 0))).value
        lz = checked(phone, await phone.iterate(laplacian, z, 1)).value
        moments = [mass, mass * z, mass * z * z, mass * z * lz]
        center, length, value = await group.masks.sum(moments, _measure)
        z, lz = (z - center) / length, lz / length
        test = stop_terms(group, mass, z, mass * (lz - value * z))
        if await group.masks.sum(test, partial(_judge, group, value), NUMBERS):
            return float(z)
        top = max(top, _MARGIN * value)
        rounds = max(1, min(2 * rounds, int(_MOST_DECAY * (top / value - 1))))


async def _largest_eigenvalue(group: Group, laplacian: Row, mass: float) -> float:
    """Lemma 1, with a Rayleigh quotient in place of each phone's own ratio."""
    phone = group.phone
    y, top = float(group.random(1)[0]), 1.0
    for stretch in range(_STRETCHES_FOR_TOP):
        outcome = await phone.iterate(laplacian, y, 2**stretch, (1 / top, 0, 0))
        y, before, _ = checked(phone, outcome)
        after, across = await group.masks.sum([mass * y * y, mass * y * before])
        y, top = y / sqrt(after), top * float(after / across)
    return _MARGIN * top


def _measure(total: Floats) -> tuple[float, float, float]:
    """The vector's mean, and its length and Rayleigh quotient once the mean is taken off."""
    mass, first, second, energy = total.tolist()
    spread = second - first * first / mass
    return first / mass, sqrt(spread), energy / spread


def _judge(group: Group, value: float, total: Floats) -> bool:
    note_progress(group, total, value)
    return bool(has_converged(total, value, _LEAST_GAP * value))
