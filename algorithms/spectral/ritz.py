"""The best approximations to the low eigenvectors of K z = λ Λ z within a few given vectors.

K = D - Σ is the Laplacian of the links and Λ holds the phones' masses δ. The paper's vector is
Λ^½ z, which has the same signs. Working with z, no phone needs a neighbour's δ.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from algorithms.spectral.group import Floats

_DEPENDENT = 1e-12
_NEGLIGIBLE = 1e-36
_ONE = np.ones(1)


class Ritz(NamedTuple):
    """A phone with the entries v has the entries `(v - center) @ mix` of the Ritz vectors."""

    values: Floats
    """Ascending. There are fewer than the given vectors if those were not independent."""
    center: Floats
    mix: Floats
    mass: float


def ritz_terms(v: Floats, kv: Floats, mass: float, *more: float) -> Floats:
    """One phone's share of [1 V]ᵀ Λ [1 V] and of Vᵀ K V, and then any other terms to be summed."""
    factors = np.concatenate([_ONE, v, kv, more])
    left, right, weighted = _places(len(v), len(more))
    terms: Floats = factors[left] * factors[right]
    terms[:weighted] *= mass
    return terms


def solve_ritz(total: Floats, count: int, error: float = 0.0) -> Ritz:
    """From the sum of all phones' `ritz_terms` of `count` vectors, each total within `error`."""
    _, _, weighted = _places(count, 0)
    moments, stiffness = _symmetric(total, count + 1), _symmetric(total[weighted:], count)
    mass, gram = moments[0, 0], moments[1:, 1:]
    center = moments[0, 1:] / mass
    squares = gram.diagonal()
    scale = (squares > _NEGLIGIBLE) / np.sqrt(np.maximum(squares, _NEGLIGIBLE))
    # Centring removes the constant vector, whose eigenvalue is 0.
    spreads, axes = np.linalg.eigh(
        scale[:, None] * (gram - mass * np.outer(center, center)) * scale
    )
    kept = spreads > max(_DEPENDENT * max(spreads[-1], 1), 1e3 * error * scale.max() ** 2)
    basis = scale[:, None] * axes[:, kept] / np.sqrt(spreads[kept])
    values, vectors = np.linalg.eigh(basis.T @ stiffness @ basis)
    return Ritz(values, center, basis @ vectors, float(mass))


@cache
def _places(count: int, more: int) -> tuple[Any, Any, int]:
    """Which two of [1, v, Kv, more] make each term, and how many of the terms take the mass."""
    a, b = np.triu_indices(count + 1)
    c, d = np.triu_indices(count)
    left = np.concatenate([a, 1 + c, np.zeros(more, int)])
    return left, np.concatenate([b, 1 + count + d, 1 + 2 * count + np.arange(more)]), len(a)


def _symmetric(upper: Floats, size: int) -> Floats:
    rows, columns = _triangle(size)
    matrix = np.empty((size, size))
    matrix[rows, columns] = matrix[columns, rows] = upper[: len(rows)]
    return matrix


_triangle = cache(np.triu_indices)
