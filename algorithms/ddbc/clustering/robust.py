"""The robust method. docs/clustering.md explains its steps."""

from math import sqrt

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from .arrays import Bools, Ints, renumber
from .basins import Terrain
from .merging import merge
from .paper import find_partners
from .spaces import Space

TINY = 12
"""Fewer points than this have no density to speak of."""
OUTLYING = 4
"""An outlier's radius is this many times the geometric mean of its cluster's."""
SAMPLE = 4096
"""The number of points from which the gaps between unconnected clusters are measured."""


def default_k(count: int) -> int:
    return max(1, min(16, int(0.8 * sqrt(count))), min(8, count // 3))


def robust_clusters(space: Space, k: int, clusters: int | None) -> tuple[Ints, Bools]:
    """Labels and outliers."""
    if len(space) < TINY:
        labels, strays = _by_partners(space, k, clusters)
        sparse = strays
    else:
        terrain = Terrain(space.neighbors(k))
        labels, strays = _by_density(terrain, clusters)
        typical = np.bincount(labels, terrain.level) / np.bincount(labels)
        sparse = terrain.level - typical[labels] > np.log(OUTLYING)
    if clusters is not None:
        labels[~strays] = _join_across_gaps(space, np.flatnonzero(~strays), labels, clusters)
    return space.adopt(labels, strays), strays | sparse


def _by_partners(space: Space, k: int, clusters: int | None) -> tuple[Ints, Bools]:
    """Groups linked by Procedure 5, and the points that it leaves alone."""
    labels = find_partners(space, k)[0].components(len(space))
    sizes = np.bincount(labels)
    if clusters is not None and np.count_nonzero(sizes > 1) < clusters:
        return np.arange(len(space)), np.zeros(len(space), np.bool_)
    return labels, sizes[labels] == 1


def _by_density(terrain: Terrain, clusters: int | None) -> tuple[Ints, Bools]:
    """At least `clusters` groups, and the points whose group is too small to be a cluster."""
    count, wanted = len(terrain.level), clusters or 1
    basins = terrain.basins()
    if basins.max() + 1 < wanted:
        basins = np.arange(count)
    groups, borders = terrain.points.merged(basins), terrain.borders(basins)
    smallest = round(max(0.7 * terrain.k, sqrt(count) / 2))
    while True:
        labels = merge(groups, borders, terrain.k, smallest, clusters)[basins]
        large = np.bincount(labels) >= smallest
        if np.count_nonzero(large) >= wanted:
            return labels, ~large[labels]
        smallest //= 2


def _join_across_gaps(space: Space, rows: Ints, labels: Ints, clusters: int) -> Ints:
    """Bring groups that share no mutual pair down to `clusters`: small and close ones first."""
    labels = renumber(labels[rows])
    sizes = np.bincount(labels)
    count = len(sizes)
    if count <= clusters:
        return labels

    # Rows are in the order of their hashes, so the first few of a group are a fair sample.
    members = np.split(rows[np.argsort(labels, kind="stable")], np.cumsum(sizes)[:-1])
    samples = [group[: 1 + SAMPLE // count] for group in members]
    sampled = space.take(np.concatenate(samples))
    everyone = np.arange(len(sampled))
    starts = np.cumsum([0] + [len(sample) for sample in samples[:-1]])
    squared = [
        np.minimum.reduceat(sampled.nearest(1, everyone, group).squared[:, 0], starts)
        for group in np.split(everyone, starts[1:])
    ]
    tree = minimum_spanning_tree(np.sqrt(squared)).tocoo()

    joined = np.arange(count)
    for _ in range(count - clusters):
        a, b = joined[tree.row], joined[tree.col]
        cost = np.where(a == b, np.inf, tree.data * np.minimum(sizes[a], sizes[b]) ** 2)
        host, guest = a[cost.argmin()], b[cost.argmin()]
        sizes[host] += sizes[guest]
        joined[joined == guest] = host
    return joined[labels]
