"""When a vector's signs can be trusted. Both solvers that stop by themselves use this test."""

from math import sqrt

from algorithms.spectral.group import Floats, Group
from netsim.parts import FixedPoint

NUMBERS = FixedPoint(80, 176)
"""Wide enough for the squares of residuals at the limit of float64."""
STOP_TERMS = 3
_ROUNDING = 2e-15


def stop_terms(group: Group, mass: float, z: float, residual: float) -> tuple[float, float, float]:
    """One phone's share of the test, for a vector with Σ δ z² = 1 and its residual K z - θ Λ z."""
    # A mean, since a total of these would outgrow NUMBERS in a large group.
    inverse_square = 1 / max(mass * z * z, 1e-18) / group.tree.size
    return residual**2 / mass, (group.degree * z) ** 2 / mass, inverse_square


def residual_of(total: Floats) -> float:
    return sqrt(total[-STOP_TERMS])


def has_converged(total: Floats, value: float, gap: float) -> bool:
    """`total` ends with the summed `stop_terms`, and `gap` is the distance to the next eigenvalue.

    The vector is within residual / gap of the eigenvector. One phone's share of that error must be
    below the smallest entry. A repeated eigenvalue has no gap, and rounding sets a floor.
    """
    _, sensitivity, mean_inverse_square = total[-STOP_TERMS:]
    allowed_error = min(max(1 / sqrt(mean_inverse_square), 1e-6), 1e-2)
    floor = max(1e-9 * value, _ROUNDING * sqrt(sensitivity))
    return residual_of(total) <= max(allowed_error * gap, floor)


def note_progress(group: Group, total: Floats, value: float) -> None:
    """The root logs each test, from which the report draws the convergence."""
    relative = residual_of(total) / max(value, 1e-300)
    group.phone.log.info("test", group=group.tree.label, size=group.tree.size, residual=relative)
