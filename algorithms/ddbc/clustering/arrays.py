"""A few operations on arrays of rows and labels."""

import numpy as np

from algorithms.ddbc.data.arrays import Floats, Ints


def roots(parents: Ints) -> Ints:
    """Follow every pointer of a forest to its end, a node that points at itself."""
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents


def renumber(labels: Ints) -> Ints:
    """Close the gaps between labels and keep their order."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def totals(labels: Ints, values: Floats, count: int = 0) -> Floats:
    """The sum of the values under each label, added in the order given."""
    return np.asarray(np.bincount(labels, values, count), dtype=np.float64)


def in_batches(rows: Ints, size: int = 4096) -> list[Ints]:
    """Runs of at most `size` rows. By default, the work on one stays in the processor's cache."""
    return np.array_split(rows, 1 + len(rows) // size) if len(rows) else []
