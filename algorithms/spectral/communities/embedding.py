"""Approximate low eigenvectors of a group, from one run of smoothing and one masked sum.

A phone's mass is its contact time. Were risk a factor of it, the root's answer would give the
members of a small group enough equations to solve for each other's risks.
"""

from functools import cache, partial
from math import sqrt
from typing import NamedTuple

import numpy as np

from algorithms.spectral.group import Floats, Group, checked
from algorithms.spectral.ritz import ritz_terms, solve_ritz
from netsim import Message
from netsim.parts import FixedPoint

_BLOCK = 8
_DAMPED = 0.15
"""The smoothing damps the eigenvalues of the walk from -1 up to this."""
_LEAST_ROUNDS = 12
_NOISE_MARGIN = 1.15
_NUMBERS = FixedPoint(48, 112)


class Axes(Message, frozen=True):
    center: Floats
    mix: Floats
    clear: bool
    noise: float
    volume: float


class Embedding(NamedTuple):
    entries: Floats
    """This phone's, of each vector that stands out from noise, or else of the best one if any.
    Every vector has a mean square of 1."""
    clear: bool
    """Whether any stands out."""
    noise: float
    """The second eigenvalue of the walk, were the group's links random."""
    volume: float
    """The weight of all links of the group's phones, including those that leave it."""


async def embed(group: Group) -> Embedding:
    phone, degree, size = group.phone, group.degree, group.tree.size
    steps = _low_pass(_LEAST_ROUNDS + 2 * group.tree.height)
    start = group.random(_BLOCK) / sqrt(degree)
    walked, v, _ = checked(phone, await phone.iterate(group.walk, start, len(steps), steps))
    weights = phone.weights
    echo = sum([weights[other] ** 2 for other in group.tree.neighbors]) / group.unit**2 / degree
    volume = sum(weights.values()) / group.unit
    terms = ritz_terms(v, degree * (v - walked), degree, echo, volume)
    axes: Axes = await group.masks.sum(terms, partial(_choose_axes, size), _NUMBERS)
    return Embedding((v - axes.center) @ axes.mix, axes.clear, axes.noise, axes.volume)


@cache
def _low_pass(rounds: int) -> Floats:
    """A difference, then Chebyshev's recurrence, and then a plain step.

    The difference removes the constant vector, beside which the others would round away.
    """
    slope, shift = 2 / (1 + _DAMPED), (1 - _DAMPED) / (1 + _DAMPED)
    ratio = 1 / (slope + shift)
    steps = [(-1.0, 1.0, 0.0), (slope * ratio, shift * ratio, 0.0)]
    for _ in range(rounds - 2):
        last, ratio = ratio, 1 / (2 * (slope + shift) - ratio)
        steps.append((2 * slope * ratio, 2 * shift * ratio, -last * ratio))
    return np.array([*steps, (1, 0, 0)])


def _choose_axes(size: int, total: Floats) -> Axes:
    ritz = solve_ritz(total, _BLOCK, error=size * _NUMBERS.step)
    echo, volume = total[-2:].tolist()
    # The chance that a walk is back after two steps, beyond that of landing there at random.
    back = max(echo / ritz.mass - 1 / size, 0)
    clear = int(np.sum(1 - ritz.values > _reach(_NOISE_MARGIN * back)))
    mix = ritz.mix[:, : max(clear, 1)] * sqrt(ritz.mass)
    return Axes(ritz.center, mix, clear > 0, _reach(back), volume)


def _reach(back: float) -> float:
    """The largest eigenvalue below 1 of a walk on random links (Kesten's bound for a tree)."""
    return 2 * sqrt(back * (1 - back)) if back < 0.5 else 1.0
