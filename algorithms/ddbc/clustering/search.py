"""Exact nearest neighbours in a point cloud."""

from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import cKDTree

from .arrays import Bools, Floats, Ints


class Neighbors(NamedTuple):
    """One line for each row asked about, ordered by squared distance and then by row."""

    rows: Ints
    squared: Floats

    @classmethod
    def empty(cls, count: int, k: int) -> Self:
        return cls(np.empty((count, k), dtype=np.intp), np.empty((count, k)))

    def returned(self, asked: Ints, last_row: Ints, last_squared: Floats) -> Bools:
        """Which neighbours list the row in return, given the last entry of every row's list."""
        reach = last_squared[self.rows]
        result: Bools = self.squared < reach
        line, place = np.nonzero(self.squared == reach)
        result[line, place] = asked[line] <= last_row[self.rows[line, place]]
        return result


def search(points: Floats, k: int, rows: Ints, among: Ints) -> Neighbors:
    tree = cKDTree(points[among], leafsize=32, balanced_tree=False)
    found = Neighbors.empty(len(rows), k)
    waiting = cKDTree(points[rows], leafsize=64, balanced_tree=False).indices
    width = k + 1
    while len(waiting):
        width = min(width, len(among))
        distances, near = tree.query(points[rows[waiting]], range(1, width + 1), workers=-1)
        squared, near = np.rint(distances**2), among[near]
        tied = (squared[:, 1:] == squared[:, :-1]).any(axis=1)
        near[tied] = np.take_along_axis(near[tied], np.lexsort((near[tied], squared[tied])), 1)
        found.rows[waiting], found.squared[waiting] = near[:, :k], squared[:, :k]
        waiting = waiting[(squared[:, k - 1] == squared[:, -1]) & (width < len(among))]
        width *= 2
    return found
