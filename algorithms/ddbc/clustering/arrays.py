"""The array types of this package, and two operations on arrays of labels."""

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


def roots(parents: Ints) -> Ints:
    """Follow every pointer of a forest to its end, a node that points at itself."""
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents


def renumber(labels: Ints) -> Ints:
    """Close the gaps between labels and keep their order."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
