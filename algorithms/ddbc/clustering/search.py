"""Exact nearest neighbours in a point cloud."""

from .arrays import Floats, Ints
from .cell_index import CellIndex
from .neighbors import Neighbors
from .threads import map_batches
from .tree_index import TreeIndex

TREE_DIMENSIONS = 5
"""Beyond this a k-d tree visits so many points that matrix products are faster."""


def search(points: Floats, k: int, rows: Ints, among: Ints) -> Neighbors:
    """For each of `rows`, the k nearest of `among`."""
    kind = TreeIndex if points.shape[1] <= TREE_DIMENSIONS else CellIndex
    index = kind(points, rows, among)
    found = Neighbors.empty(len(rows), k)

    def answer(batch: Ints) -> None:
        queries = points.take(rows[batch], axis=0)
        found.rows[batch], found.squared[batch] = index.nearest(queries, k)

    map_batches(answer, index.batches)
    return found
