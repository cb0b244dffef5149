"""The Fiedler vector by scipy, and the comparison of a split with it."""

import warnings
from contextlib import suppress
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, eigsh, lobpcg, splu

from algorithms.spectral.group import Floats

_ZERO = 1e-6
"""An entry below this share of the largest may go to either side."""
_SAME_EIGENVALUE = 1e-6
_ALWAYS_FACTORIZED = 2000
_MOST_ITERATIONS = 1000


def wrong_signs(links: csr_array, risk: Floats, sides: NDArray[Any], entries: Floats) -> int:
    """How many phones of a connected graph are on the wrong side, up to one flip.

    Where λ2 is repeated, the phones' own `entries` stand if they are another of its vectors.
    """
    z = fiedler_vector(links, risk)
    wrong = _disagreements(z, risk, sides)
    if wrong and np.isfinite(entries).all():
        own = entries / (np.abs(entries).max() or 1)
        rest = own - z * (risk @ (own * z)) - np.average(own, weights=risk)
        if rest.any() and _quotient(links, risk, rest) <= _quotient(links, risk, z) * (
            1 + _SAME_EIGENVALUE
        ):
            return _disagreements(own - np.average(own, weights=risk), risk, sides)
    return wrong


def fiedler_vector(links: csr_array, risk: Floats) -> Floats:
    """The z of K z = λ2 Λ z with Σ δ z² = 1, for a connected graph."""
    laplacian = diags_array(links.sum(axis=1)) - links
    # Iteration is quick on a well-knit graph, which is the kind whose factors would fill in.
    if len(risk) > _ALWAYS_FACTORIZED and (z := _by_iteration(laplacian, risk)) is not None:
        return z
    return _by_factors(laplacian, risk)


def _by_iteration(laplacian: csr_array, risk: Floats) -> Floats | None:
    """None unless the residual shows the vector to be right."""
    degree, mean_risk = laplacian.diagonal().mean(), risk.mean()
    laplacian, risk = laplacian / degree, risk / mean_risk
    with warnings.catch_warnings(action="ignore"), suppress(ValueError, np.linalg.LinAlgError):
        values, vectors = lobpcg(
            laplacian,
            np.random.default_rng(0).standard_normal((len(risk), 2)),
            B=diags_array(risk),
            M=diags_array(1 / laplacian.diagonal()),
            Y=np.ones((len(risk), 1)),
            largest=False,
            tol=1e-11,
            maxiter=_MOST_ITERATIONS,
        )
        z: Floats = vectors[:, values.argmin()]
        residual = (laplacian @ z - values.min() * risk * z) / np.sqrt(risk)
        if np.linalg.norm(residual) < 0.1 * _ZERO * np.ptp(values):
            return z / sqrt(mean_risk)
    return None


def _by_factors(laplacian: csr_array, risk: Floats) -> Floats:
    """Inverse iteration, with one node held at zero and the constant vector taken out."""
    size, root = len(risk), np.sqrt(risk)
    null = root / np.linalg.norm(root)
    free = np.arange(size) != laplacian.diagonal().argmax()
    factors = splu(
        laplacian[free][:, free].tocsc(),
        "MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )

    def inverse(x: Floats) -> Any:
        solved = np.zeros(size)
        solved[free] = factors.solve((root * (x - null * (null @ x)))[free])
        solved *= root
        return solved - null * (null @ solved)

    start = np.random.default_rng(0).standard_normal(size)
    operator = LinearOperator((size, size), inverse, dtype=float)
    vector: Floats = eigsh(operator, 1, which="LA", v0=start)[1][:, 0] / root
    return vector


def _disagreements(z: Floats, risk: Floats, sides: NDArray[Any]) -> int:
    u = z * np.sqrt(risk)
    counted = np.abs(u) > _ZERO * np.abs(u).max()
    differ = np.count_nonzero((u > 0)[counted] != sides[counted])
    return int(min(differ, counted.sum() - differ))


def _quotient(links: csr_array, risk: Floats, z: Floats) -> float:
    each = links.tocoo()
    return float(each.data @ (z[each.row] - z[each.col]) ** 2 / 2 / (risk @ z**2))
