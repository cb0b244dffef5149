"""The Fiedler vector by scipy, and the comparison of a split with it."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh, splu

from algorithms.spectral.group import Floats

_ZERO = 1e-6
"""An entry below this share of the largest may go to either side."""
_SAME_EIGENVALUE = 1e-6
_ALWAYS_FACTORIZED = 2000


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
    size, root = len(risk), np.sqrt(risk)
    degrees = links.sum(axis=1)
    laplacian = diags_array(degrees) - links
    null = root / np.linalg.norm(root)

    def top_vector(apply: Any, **limits: int) -> Floats:
        def deflated(x: Floats) -> Any:
            y = apply(x - null * (null @ x))
            return y - null * (null @ y)

        start = np.random.default_rng(0).standard_normal(size)
        operator = LinearOperator((size, size), deflated, dtype=float)
        vector: Floats = eigsh(operator, 1, which="LA", v0=start, **limits)[1][:, 0] / root
        return vector

    # Lanczos is quick on a well-knit graph, which is the kind whose factors would fill in.
    if size > _ALWAYS_FACTORIZED:
        bound = 2 * (degrees / risk).max()
        with suppress(ArpackNoConvergence):
            return top_vector(
                lambda x: x - laplacian @ (x / root) / root / bound, ncv=40, maxiter=150
            )
    free = np.arange(size) != degrees.argmax()
    factors = splu(
        laplacian[free][:, free].tocsc(),
        "MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )

    def inverse(x: Floats) -> Floats:
        solved = np.zeros(size)
        solved[free] = factors.solve((root * x)[free])
        return root * solved

    return top_vector(inverse)


def _disagreements(z: Floats, risk: Floats, sides: NDArray[Any]) -> int:
    u = z * np.sqrt(risk)
    counted = np.abs(u) > _ZERO * np.abs(u).max()
    differ = np.count_nonzero((u > 0)[counted] != sides[counted])
    return int(min(differ, counted.sum() - differ))


def _quotient(links: csr_array, risk: Floats, z: Floats) -> float:
    each = links.tocoo()
    return float(each.data @ (z[each.row] - z[each.col]) ** 2 / 2 / (risk @ z**2))
