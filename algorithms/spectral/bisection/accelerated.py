"""LOBPCG on a block of three vectors Z, preconditioned by Chebyshev-Jacobi smoothing.

A pass smooths the residuals of Z into W by linear iteration, and then takes the best three vectors
in the span of Z, W and the last step P by one masked sum. Each phone holds its entries of these
nine vectors and of K times them. It sends only its entries of W, and once those of a random Z.
"""

from functools import cache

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

_CROWD = 20_000
"""Beyond this many phones the block is two vectors, which halves the size of a sum."""


class Step(Message, frozen=True):
    values: Floats
    center: Floats
    mix: Floats
    converged: bool


class _Solver:
    """One phone's part. A million exist at once, so nothing outlives the step that needs it."""

    __slots__ = ("block", "group", "held", "mass", "max_passes", "passes", "values")

    def __init__(self, group: Group, mass: float, max_passes: int) -> None:
        self.group, self.mass, self.max_passes = group, mass, max_passes
        self.block = 3 if group.tree.size <= _CROWD else 2
        self.held = np.zeros((2, 3 * self.block))
        """[Z P W] above K [Z P W]."""
        self.values: Floats | float = 0.0
        self.passes = 0

    async def begin(self) -> None:
        group, z = self.group, self.group.random(self.block)
        walked = checked(group.phone, await group.phone.iterate(group.walk, z, 1)).value
        self.held[:, : self.block] = z, group.degree * (z - walked)

    async def smooth(self) -> Floats:
        """Take some steps towards the W that solves K W = residual. Returns the terms to sum."""
        group, held, block = self.group, self.held, self.block
        residual = held[1, :block] - self.mass * self.values * held[0, :block]
        source = residual / group.degree
        # About as long as a sum takes, and longer where uneven weights have slowed convergence.
        rounds = max(2, group.tree.height) + max(0, self.passes - 12)
        outcome = await group.phone.iterate(
            group.walk, 2 / 3 * source, rounds, _chebyshev(rounds), source=source
        )
        walked, w, _ = checked(group.phone, outcome)
        held[0, -block:], held[1, -block:] = w, group.degree * (w - walked) + residual
        test = stop_terms(group, self.mass, held.item(0), residual.item(0))
        return ritz_terms(held[0], held[1], self.mass, *test)

    def decide(self, total: Floats) -> Step:
        """At the root."""
        group, block = self.group, self.block
        ritz = solve_ritz(total, 3 * block)
        found = min(block, len(ritz.values))
        values, mix = np.zeros(block), np.zeros((3 * block, 2 * block))
        values[:found], mix[:, :found] = ritz.values[:found], ritz.mix[:, :found]
        mix[block:, block:] = mix[block:, :block]
        converged = False
        if self.passes:  # The first pass would test the random start.
            note_progress(group, total, values[0])
            gap = values[min(1, found - 1)] - values[0]
            converged = has_converged(total, values[0], gap)
        if not converged and self.passes + 1 == self.max_passes:
            group.phone.fail(
                f"the bisection of {group.tree.size:,} phones has not converged in "
                f"{self.max_passes:,} passes; its residual is {residual_of(total):.1e}. "
                "Raise max_passes."
            )
        return Step(values, ritz.center, mix, bool(converged))

    def take(self, step: Step) -> bool:
        """Returns whether that was the last step."""
        self.held[0] -= step.center
        self.held[:, : 2 * self.block] = self.held @ step.mix
        self.values = step.values
        self.passes += 1
        return step.converged


async def accelerated_entry(group: Group, mass: float, max_passes: int) -> float:
    """The phone's entry of the Fiedler vector."""
    solver = _Solver(group, mass, max_passes)
    await solver.begin()
    while not solver.take(await group.masks.sum(await solver.smooth(), solver.decide, NUMBERS)):
        pass
    return float(solver.held[0, 0])


@cache
def _chebyshev(rounds: int) -> Floats:
    """Polynomials of the fourth kind on [0, 2], which holds the spectrum of every D⁻¹K.

    The last round is a plain step of the walk, from which K W follows.
    """
    k = np.arange(2, rounds + 1)
    gain, momentum = (4 * k - 2) / (2 * k + 1), (2 * k - 3) / (2 * k + 1)
    return np.vstack([np.column_stack([gain, 1 + momentum - gain, -momentum]), (1, 0, 0)])
