"""Neighbour search in few dimensions: scipy's k-d tree, with ties put in order."""

from typing import Any

import numpy as np

from algorithms.ddbc.clustering.arrays import in_batches
from algorithms.ddbc.clustering.neighbors import Neighbors
from algorithms.ddbc.data.arrays import Floats, Ints


class TreeIndex:
    def __init__(self, points: Floats, rows: Ints, among: Ints) -> None:
        # Points and queries that are close in space and in memory make far fewer cache misses.
        order = _spatial_order(points.take(among, axis=0))
        self.rows = among[order]
        self.tree = _tree(points.take(self.rows, axis=0), leafsize=24)
        if not np.array_equal(rows, among):
            order = _spatial_order(points.take(rows, axis=0))
        self.batches = in_batches(order)

    def nearest(self, queries: Floats, k: int, spare: int = 1) -> Neighbors:
        width = min(k + spare, len(self.rows))
        distances, places = self.tree.query(queries, range(1, width + 1))
        squared, rows = np.rint(distances**2), self.rows[places]
        tied = np.flatnonzero((squared[:, 1:] == squared[:, :-1]).any(axis=1))
        rows[tied] = np.take_along_axis(rows[tied], np.lexsort((rows[tied], squared[tied])), 1)
        found = Neighbors(rows[:, :k], squared[:, :k])
        # A tie that runs to the end of the list may go on beyond it.
        again = squared[:, k - 1] == squared[:, -1]
        if width < len(self.rows) and again.any():
            found.rows[again] = self.nearest(queries[again], k, spare + width).rows
        return found


def _tree(points: Floats, leafsize: int) -> Any:
    # scipy is slow to import, and a large table of many columns never needs it.
    from scipy.spatial import cKDTree

    return cKDTree(points, leafsize, balanced_tree=False, compact_nodes=False)


def _spatial_order(points: Floats) -> Ints:
    return np.asarray(_tree(points, leafsize=128).indices)
