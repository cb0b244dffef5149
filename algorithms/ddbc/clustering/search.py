"""Exact nearest neighbours in a point cloud, on every core."""

import os
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from .arrays import Floats, Ints
from .cell_index import CellIndex
from .neighbors import Neighbors
from .tree_index import TreeIndex

TREE_DIMENSIONS = 5
"""Beyond this a k-d tree visits so many points that matrix products are faster."""
THREADS = min(os.cpu_count() or 1, 16)
THREADED_FROM = 5000


def search(points: Floats, k: int, rows: Ints, among: Ints) -> Neighbors:
    """For each of `rows`, the k nearest of `among`."""
    kind = TreeIndex if points.shape[1] <= TREE_DIMENSIONS else CellIndex
    index = kind(points, rows, among)
    found = Neighbors.empty(len(rows), k)

    def answer(batch: Ints) -> None:
        queries = points.take(rows[batch], axis=0)
        found.rows[batch], found.squared[batch] = index.nearest(queries, k)

    if len(rows) < THREADED_FROM:
        list(map(answer, index.batches))
    else:
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(answer, index.batches))
    return found
