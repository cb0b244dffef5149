"""The robust method. docs/clustering.md explains its steps."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from algorithms.ddbc.clustering.arrays import totals
from algorithms.ddbc.clustering.basins import Terrain, local_dimension
from algorithms.ddbc.clustering.gaps import MOST_JOINED, islands, join_across_gaps
from algorithms.ddbc.clustering.merging import merge
from algorithms.ddbc.clustering.paper import find_partners
from algorithms.ddbc.clustering.spaces import Space
from algorithms.ddbc.data.arrays import Bools, Ints

DEFAULT_K = 16
TINY = 12
"""Fewer points than this have no density to speak of."""
SMALL = 64
"""Among fewer points than this, a whole cluster may be smaller than k."""
LONG_CURVE = 4096
"""On a curve the mutual graph breaks by chance about once in 2^k points. Past this, k doubles."""
OUTLYING = 4
"""An outlier's radius is this many times the geometric mean in the denser part of its cluster."""
SPARSER = 32
"""It also means a density that is this many times lower."""
FEWEST = 0.7
"""A cluster has at least this many times k points."""
MOST_STRAYS = 0.1
"""If a larger share of the points is in groups too small to count, the clusters are small."""


class Found(NamedTuple):
    labels: Ints
    outliers: Bools
    k: int


def robust_clusters(space: Space, k: int | None, clusters: int | None) -> Found:
    count = len(space)
    chosen = min(k or _default_k(count), count - 1)
    if count < SMALL and (apart := _by_islands(space, k, clusters)):
        labels, strays, outliers = apart
    elif count < TINY:
        labels, strays = _by_partners(space, chosen, clusters)
        outliers = strays
    else:
        terrain = Terrain(space.neighbors(chosen))
        if not k and count > LONG_CURVE and local_dimension(terrain.points.stretch.mean()) < 1.5:
            chosen *= 2
            terrain = Terrain(space.neighbors(chosen))
        labels, strays = _by_density(terrain, clusters)
        outliers = strays | _in_sparse_places(terrain, labels)
    if clusters is not None:
        strays = strays | ~_in_largest_groups(labels, ~strays, max(clusters, MOST_JOINED))
        labels[~strays] = join_across_gaps(space, np.flatnonzero(~strays), labels, clusters)
    return Found(space.adopt(labels, strays), outliers, chosen)


def _default_k(count: int) -> int:
    if count < TINY:
        return count // 2
    return int(np.clip(0.8 * sqrt(count), min(10, count // 3), DEFAULT_K))


def _by_islands(
    space: Space, k: int | None, clusters: int | None
) -> tuple[Ints, Bools, Bools] | None:
    """Labels, strays and outliers from each island alone, unless that settles too little."""
    island = islands(space)
    large = np.bincount(island) >= max(2, len(space) // 10)
    strays = ~large[island]
    if len(large) == 1 or np.count_nonzero(~strays) < (clusters or 1):
        return None
    labels, outliers, alone = island * len(space), strays.copy(), large.sum() == 1
    for each in np.flatnonzero(large):
        rows = np.flatnonzero(island == each)
        if alone or len(rows) >= TINY:
            found = robust_clusters(space.take(rows), k, clusters if alone else None)
            labels[rows] += found.labels
            outliers[rows] = found.outliers
    return (labels, strays, outliers) if len(set(labels[~strays])) >= (clusters or 1) else None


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
    smallest = round(max(FEWEST * terrain.k, sqrt(count) / 2))

    def merged(clusters: int | None) -> tuple[Ints, Bools, Bools]:
        labels = merge(groups, borders, terrain.k, smallest, clusters)[basins]
        large = np.bincount(labels) >= smallest
        return labels, large, _stand_apart(terrain, labels, ~large)

    while True:
        labels, large, apart = merged(clusters)
        if clusters is not None and apart.any():
            # A small group that stands apart is a better cluster than a piece of a large one.
            evident = int(merged(None)[1].sum())
            if evident < clusters:
                labels, large, apart = merged(max(evident, clusters - int(apart.sum())))
        strays = ~(large | apart)[labels]
        too_many = strays.mean() > MOST_STRAYS and smallest > terrain.k
        if np.count_nonzero(large | apart) >= wanted and not too_many:
            return labels, strays
        smallest //= 2


def _stand_apart(terrain: Terrain, labels: Ints, among: Bools) -> Bools:
    """The groups in which no point lists a stranger before one of its own."""
    sizes = np.bincount(labels)
    apart: Bools = among & (sizes >= FEWEST * terrain.k)
    rows = np.flatnonzero(apart[labels])
    own = labels[rows, None]
    strangers = (labels[terrain.near.rows[rows]] != own) & (np.arange(terrain.k) < sizes[own] - 1)
    apart[labels[rows[strangers.any(axis=1)]]] = False
    return apart


def _in_largest_groups(labels: Ints, counted: Bools, most: int) -> Bools:
    return np.isin(labels, np.argsort(-np.bincount(labels[counted]), kind="stable")[:most])


def _in_sparse_places(terrain: Terrain, labels: Ints) -> Bools:
    groups = terrain.points.merged(labels)
    # Along a curve the same fall in density takes a far longer radius than in the plane.
    dimension = local_dimension(groups.stretch / groups.size)
    allowance = np.maximum(np.log(OUTLYING), np.log(SPARSER) / dimension)
    # The denser part sets the standard, since background noise would drag a mean towards itself.
    core = terrain.level <= np.maximum(groups.level / groups.size, groups.peak)[labels]
    standard = totals(labels, terrain.level * core) / np.bincount(labels, core)
    return np.asarray(terrain.level > (standard + allowance)[labels])
