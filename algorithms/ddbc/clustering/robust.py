"""The robust method. docs/clustering.md explains its steps."""

from math import sqrt

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from .arrays import Bools, Ints, renumber
from .basins import Terrain, local_dimension
from .merging import merge
from .paper import find_partners
from .spaces import Space

DEFAULT_K = 16
LONG_CURVE = 4096
"""On a curve the mutual graph breaks by chance about once in 2^k points. Past this, k doubles."""
TINY = 12
"""Fewer points than this have no density to speak of."""
OUTLYING = 4
"""An outlier's radius is this many times the geometric mean of its cluster's."""
SAMPLE = 4096
"""The number of points from which the gaps between unconnected clusters are measured."""


def robust_clusters(space: Space, k: int | None, clusters: int | None) -> tuple[Ints, Bools, int]:
    """Labels, outliers and the k that was used."""
    count = len(space)
    chosen = k or max(1, min(DEFAULT_K, int(0.8 * sqrt(count))), min(8, count // 3))
    if count < TINY:
        labels, strays = _by_partners(space, chosen, clusters)
        sparse = strays
    else:
        terrain = Terrain(space.neighbors(chosen))
        if (
            k is None
            and count > LONG_CURVE
            and local_dimension(terrain.points.stretch.mean()) < 1.5
        ):
            chosen *= 2
            terrain = Terrain(space.neighbors(chosen))
        labels, strays = _by_density(terrain, clusters)
        sparse = _in_sparse_places(terrain, labels)
    if clusters is not None:
        labels[~strays] = _join_across_gaps(space, np.flatnonzero(~strays), labels, clusters)
    return space.adopt(labels, strays), strays | sparse, chosen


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


def _in_sparse_places(terrain: Terrain, labels: Ints) -> Bools:
    groups = terrain.points.merged(labels)
    # Along a curve the same fall in density takes a far longer radius than in the plane.
    allowance = np.log(OUTLYING) * np.maximum(1, 2 / local_dimension(groups.stretch / groups.size))
    return np.asarray(terrain.level > (groups.level / groups.size + allowance)[labels])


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
