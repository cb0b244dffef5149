"""Exact nearest neighbours in a point cloud."""

from threadpoolctl import ThreadpoolController

from algorithms.ddbc.clustering.cell_index import CellIndex
from algorithms.ddbc.clustering.neighbors import Neighbors
from algorithms.ddbc.clustering.threads import map_batches
from algorithms.ddbc.clustering.tree_index import TreeIndex
from algorithms.ddbc.data.arrays import Floats, Ints

TREE_DIMENSIONS = 5
"""Beyond this a k-d tree visits so many points that matrix products are faster."""

LIBRARIES = ThreadpoolController()


def search(points: Floats, k: int, rows: Ints, among: Ints) -> Neighbors:
    """For each of `rows`, the k nearest of `among`."""
    kind = TreeIndex if points.shape[1] <= TREE_DIMENSIONS else CellIndex
    found = Neighbors.empty(len(rows), k)

    def answer(batch: Ints) -> None:
        queries = points.take(rows[batch], axis=0)
        found.rows[batch], found.squared[batch] = index.nearest(queries, k)

    # The products are small and our own threads fill the cores, so BLAS's would only spin.
    with LIBRARIES.limit(limits=1, user_api="blas"):
        index = kind(points, rows, among)
        map_batches(answer, index.batches)
    return found
