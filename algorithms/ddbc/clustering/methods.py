"""The way in: both methods see distinct rows, in the order of their hashes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from algorithms.ddbc.clustering.arrays import renumber
from algorithms.ddbc.clustering.paper import DEFAULT_K, PaperTables, paper_clusters
from algorithms.ddbc.clustering.robust import robust_clusters
from algorithms.ddbc.clustering.spaces import Space
from algorithms.ddbc.data.arrays import Bools, Ints
from netsim import InputError

Method = Literal["robust", "paper"]

MAX_NEIGHBORS = 200_000_000
"""Their lists take about 3 GiB."""


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: Ints
    """One for every row, outliers included. Cluster 0 has the most rows."""
    outliers: Bools
    k: int
    points: int
    """The number of distinct rows."""
    tables: PaperTables | None = None

    @property
    def count(self) -> int:
        return int(self.labels.max(initial=-1)) + 1


def cluster(
    space: Space,
    *,
    method: Method = "robust",
    k: int | None = None,
    clusters: int | None = None,
    aside: Bools | None = None,
) -> Clustering:
    """Cluster the rows. Their order and their repeats have no effect on who goes with whom.

    Rows marked `aside` take no part, unless all are. They end as outliers of the nearest cluster.
    """
    input_rows, point_of_row = _distinct(space)
    points = space.take(input_rows)
    outliers = np.zeros(len(points), np.bool_)
    if aside is not None:
        outliers[point_of_row[aside]] = True
    left_out = outliers & ~outliers.all()
    active = np.flatnonzero(~left_out)
    count = len(active)
    require_feasible(count, k, clusters)

    labels, tables = np.zeros(len(points), np.intp), None
    if count > 1:
        part = points.take(active) if left_out.any() else points
        if method == "paper":
            k = min(k or DEFAULT_K, count - 1)
            labels[active], flagged, tables = paper_clusters(part, k, clusters, input_rows[active])
        else:
            labels[active], flagged, k = robust_clusters(part, k, clusters)
        outliers[active] |= flagged

    labels = renumber(points.adopt(labels, left_out))
    sizes = np.bincount(labels, np.bincount(point_of_row) * ~left_out)
    labels = np.argsort(np.argsort(-sizes, kind="stable"))[labels]
    return Clustering(labels[point_of_row], outliers[point_of_row], k or 0, len(points), tables)


def require_feasible(count: int, k: int | None, clusters: int | None) -> None:
    """Refuse settings that `count` distinct rows can't have."""
    if clusters is not None and clusters > count:
        raise InputError(
            f"clusters is {clusters}, but the number of distinct rows to cluster is {count}",
            remedy="Lower clusters, or leave it out.",
        )
    if k is not None and count * min(k, count) > MAX_NEIGHBORS:
        raise InputError(
            f"k is {k:,}, which for {count:,} distinct rows makes more than the limit of "
            f"{MAX_NEIGHBORS:,} neighbours in all",
            remedy=f"Lower k to {MAX_NEIGHBORS // count:,} or less, or leave it out.",
        )


def _distinct(space: Space) -> tuple[Ints, Ints]:
    """The first row of each distinct point, and the point of each row."""
    # Unlike return_index, this needs no stable sort, which is several times slower.
    ties, point_of_row = np.unique(space.ties, return_inverse=True)
    first_rows = np.full(len(ties), len(space))
    np.minimum.at(first_rows, point_of_row, np.arange(len(space)))
    return first_rows, point_of_row
