"""Approximate low eigenvectors of a group, from one run of smoothing and one masked sum.

The smoothing uses only link weights. Risk enters in the sum, so it leaves no trace in the vectors
that neighbours send each other.
"""

from functools import cache
from math import sqrt
from typing import NamedTuple

import numpy as np

from algorithms.spectral.group import Floats, Group, checked
from algorithms.spectral.ritz import ritz_terms, solve_ritz
from netsim import Message
from netsim.parts import FixedPoint

_BLOCK = 8
_DAMPED = 0.3
"""The smoothing damps the eigenvalues of the walk from -1 up to this."""
_LEAST_ROUNDS = 10
_NOISE_MARGIN = 1.25
_NUMBERS = FixedPoint(48, 80)


class Axes(Message, frozen=True):
    center: Floats
    mix: Floats
    clear: bool
    volume: float


class Embedding(NamedTuple):
    entries: Floats
    """This phone's, of each vector that stands out from noise, or else of the best one if any.
    Every vector has a mean square of 1."""
    clear: bool
    """Whether any stands out."""
    volume: float
    """The weight of all links of the group's phones, including those that leave it."""


async def embed(group: Group, risk: float) -> Embedding:
    phone, degree = group.phone, group.degree
    rounds = _LEAST_ROUNDS + 2 * group.tree.height
    start = group.random(_BLOCK) / sqrt(degree)
    outcome = await phone.iterate(group.walk, start, rounds + 1, _low_pass(rounds))
    walked, v, _ = checked(phone, outcome)
    weights = phone.weights
    echo = sum([weights[other] ** 2 for other in group.tree.neighbors]) / group.unit**2 / degree
    volume = sum(weights.values()) / group.unit
    terms = ritz_terms(v, degree * (v - walked), risk * degree, degree, echo, volume)
    axes: Axes = await group.masks.sum(terms, _choose_axes, _NUMBERS)
    return Embedding((v - axes.center) @ axes.mix, axes.clear, axes.volume)


@cache
def _low_pass(rounds: int) -> Floats:
    """Chebyshev's recurrence, scaled to keep a constant vector, and then a plain step."""
    slope, shift = 2 / (1 + _DAMPED), (1 - _DAMPED) / (1 + _DAMPED)
    ratio = 1 / (slope + shift)
    steps = [(slope * ratio, shift * ratio, 0.0)]
    for _ in range(rounds - 1):
        last, ratio = ratio, 1 / (2 * (slope + shift) - ratio)
        steps.append((2 * slope * ratio, 2 * shift * ratio, -last * ratio))
    return np.array([*steps, (1, 0, 0)])


def _choose_axes(total: Floats) -> Axes:
    ritz = solve_ritz(total, _BLOCK)
    inner, echo, volume = total[-3:].tolist()
    # Where links are random and a walk is back after two steps with chance q,
    # the walk's eigenvalues reach 2 √(q (1 - q)).
    q = min(_NOISE_MARGIN * echo / inner, 0.5)
    clear = int(np.sum(1 - ritz.values * ritz.mass / inner > 2 * sqrt(q * (1 - q))))
    return Axes(ritz.center, ritz.mix[:, : max(clear, 1)] * sqrt(ritz.mass), clear > 0, volume)
