"""Ways to get coordinates back from distances, or from a rotated cloud of points."""

import numpy as np
from scipy.linalg.lapack import dpstrf

from algorithms.ddbc.data.arrays import Floats

_MOST_POINTS = 50_000
_ICA_STEPS = 200
_ANCHORS = 24
_MOST_PAIRS = 5_000_000
_LEAST_PARALLEL = 6


def classical_scaling(squared: Floats) -> Floats:
    """Points with these squared distances, which are unique up to a rotation and a shift."""
    gram = (squared[0][:, None] + squared[0] - squared) / 2
    factor, pivots, rank, _ = dpstrf(gram, tol=1e-10 * gram.max(), lower=True)
    points = np.zeros((len(gram), rank))
    points[pivots - 1] = np.tril(factor[:, :rank])
    return points


def independent_components(points: Floats) -> Floats:
    """Symmetric FastICA with the log cosh contrast (Hyvärinen 1999)."""
    centred = points - points.mean(axis=0)
    basis, spreads, _ = np.linalg.svd(centred, full_matrices=False)
    white = basis[:, spreads > 1e-9 * spreads[0]] * np.sqrt(len(points))
    some, mix = white[:_MOST_POINTS], np.eye(white.shape[1])
    for _ in range(_ICA_STEPS if white.size else 0):
        bent = np.tanh(some @ mix)
        left, _, right = np.linalg.svd(some.T @ bent / len(some) - mix * (1 - bent**2).mean(axis=0))
        last, mix = mix, left @ right
        if np.abs((last * mix).sum(axis=0)).min() > 1 - 1e-8:
            break
    components: Floats = white @ mix
    return components


def along_repeated_directions(points: Floats) -> Floats:
    """Two rows that differ in one column lie along its axis, so that direction comes up again.

    A one-to-many join makes such rows, and so do columns with few values.
    """
    anchors = points[: max(1, _MOST_PAIRS // len(points))]
    steps = np.vstack([points[n + 1 :] - anchor for n, anchor in enumerate(anchors[:_ANCHORS])])
    lengths = np.linalg.norm(steps, axis=1)
    apart = lengths > 0.5  # Distinct points are at least a cell apart.
    directions = steps[apart] / lengths[apart, None]
    directions *= np.copysign(1, directions[:, :1])
    # Sorting one number for each direction is far faster than sorting rows.
    marks = np.round(directions @ np.sqrt(np.arange(2, 2 + points.shape[1])), 11)
    _, first, counts = np.unique(marks, return_index=True, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[: points.shape[1]]
    axes = directions[first[commonest[counts[commonest] >= _LEAST_PARALLEL]]]
    projected: Floats = points @ axes.T
    return projected
