"""The way in: both methods see distinct rows, in the order of their hashes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from netsim import InputError

from .arrays import Bools, Ints, renumber
from .paper import DEFAULT_K, PaperTables, paper_clusters
from .spaces import Space

Method = Literal["robust", "paper"]


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: Ints
    """One for every row, outliers included. Cluster 0 has the most rows."""
    outliers: Bools
    k: int
    tables: PaperTables | None = None

    @property
    def count(self) -> int:
        return int(self.labels.max(initial=-1)) + 1


def cluster(
    space: Space, *, method: Method = "robust", k: int | None = None, clusters: int | None = None
) -> Clustering:
    """Cluster the rows. Their order and their repeats have no effect on who goes with whom."""
    _, input_rows, point_of_row = np.unique(space.ties, return_index=True, return_inverse=True)
    count = len(input_rows)
    if clusters is not None and clusters > count:
        raise InputError(
            f"clusters is {clusters}, but the number of distinct rows to cluster is {count}",
            remedy="Lower clusters, or leave it out.",
        )
    if count < 2:
        return Clustering(np.zeros(len(space), np.intp), np.zeros(len(space), np.bool_), k=0)

    distinct = space.take(input_rows)
    k = min(k or min(DEFAULT_K, int(count**0.5)), count - 1)
    labels, outliers, tables = paper_clusters(distinct, k, clusters, input_rows)
    labels = renumber(labels)[point_of_row]
    by_size = np.argsort(-np.bincount(labels), kind="stable")
    return Clustering(np.argsort(by_size)[labels], outliers[point_of_row], k, tables)
