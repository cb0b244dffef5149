"""LOBPCG on a block of three vectors Z, preconditioned by Chebyshev-Jacobi smoothing.

A pass smooths the residuals of Z into W by linear iteration, and then takes the best three vectors
in the span of Z, W and the last step P by one masked sum. Each phone holds its entries of these
nine vectors and of K times them. It sends only its entries of W, and once those of a random Z.
"""

from functools import cache, partial

import numpy as np

from algorithms.spectral.bisection.stopping import (
    NUMBERS,
    has_converged,
    note_progress,
    residual_of,
    stop_terms,
)
from algorithms.spectral.group import Floats, Group, checked
from algorithms.spectral.ritz import ritz_terms, solve_ritz
from netsim import Message

_BLOCK = 3
_Z, _P, _W = (slice(start, start + _BLOCK) for start in range(0, 3 * _BLOCK, _BLOCK))


class Step(Message, frozen=True):
    values: Floats
    center: Floats
    mix: Floats
    converged: bool


async def accelerated_entry(group: Group, mass: float, max_passes: int) -> float:
    """The phone's entry of the Fiedler vector."""
    phone, degree = group.phone, group.degree
    held = np.zeros((2, 3 * _BLOCK))
    """[Z P W] above K [Z P W]."""
    held[0, _Z] = group.random(_BLOCK)
    walked = checked(phone, await phone.iterate(group.walk, held[0, _Z], 1)).value
    held[1, _Z] = degree * (held[0, _Z] - walked)
    values = np.zeros(_BLOCK)
    for done in range(max_passes):
        residual = held[1, _Z] - mass * values * held[0, _Z]
        held[:, _W] = await _smooth(group, residual, _smoothing_rounds(group.tree.height, done))
        test = stop_terms(group, mass, float(held[0, 0]), float(residual[0]))
        step: Step = await group.masks.sum(
            ritz_terms(held[0], held[1], mass, *test),
            partial(_decide, group, done, max_passes),
            NUMBERS,
        )
        held[0] -= step.center
        held[:, : 2 * _BLOCK] = held @ step.mix
        values = step.values
        if step.converged:
            break
    return float(held[0, 0])


def _smoothing_rounds(height: int, passes_done: int) -> int:
    """About as long as a sum takes, and longer where uneven weights have slowed convergence."""
    return max(2, height) + max(0, passes_done - 12)


async def _smooth(group: Group, residual: Floats, rounds: int) -> tuple[Floats, Floats]:
    """Some steps towards the W that solves K W = residual. Returns W and K W."""
    source = residual / group.degree
    outcome = await group.phone.iterate(
        group.walk, 2 / 3 * source, rounds, _chebyshev(rounds), source=source
    )
    walked, w, _ = checked(group.phone, outcome)
    return w, group.degree * (w - walked) + residual


@cache
def _chebyshev(rounds: int) -> Floats:
    """Polynomials of the fourth kind on [0, 2], which holds the spectrum of every D⁻¹K.

    The last round is a plain step of the walk, from which K W follows.
    """
    k = np.arange(2, rounds + 1)
    gain, momentum = (4 * k - 2) / (2 * k + 1), (2 * k - 3) / (2 * k + 1)
    return np.vstack([np.column_stack([gain, 1 + momentum - gain, -momentum]), (1, 0, 0)])


def _decide(group: Group, passes_done: int, max_passes: int, total: Floats) -> Step:
    ritz = solve_ritz(total, 3 * _BLOCK)
    found = min(_BLOCK, len(ritz.values))
    values, mix = np.zeros(_BLOCK), np.zeros((3 * _BLOCK, 2 * _BLOCK))
    values[:found], mix[:, :found] = ritz.values[:found], ritz.mix[:, :found]
    mix[_BLOCK:, _P] = mix[_BLOCK:, _Z]
    converged = False
    if passes_done:  # The first pass tests the random start.
        note_progress(group, total, values[0])
        gap = values[min(1, found - 1)] - values[0]
        converged = has_converged(total, group.tree.size, values[0], gap)
    if not converged and passes_done + 1 == max_passes:
        group.phone.fail(
            f"the bisection of {group.tree.size:,} phones has not converged in {max_passes:,} "
            f"passes; its residual is {residual_of(total):.1e}. Raise max_passes."
        )
    return Step(values, ritz.center, mix, bool(converged))
