"""Merging basins into clusters, weakest separation first."""

import numpy as np

from algorithms.ddbc.clustering.arrays import renumber, roots
from algorithms.ddbc.clustering.basins import Borders, Groups, local_dimension
from algorithms.ddbc.data.arrays import Floats, Ints

# The weights of the evidence and the bar that it must clear. They were fitted together, and
# docs/clustering.md says on what.
VALLEY = 0.08
SADDLE = 1.2
CONTRAST = 0.3
MOST_DIMENSIONS = 4
NECK = 0.9
NARROW = 1.6
SMALL = 1.3
LONG = 0.2
THRESHOLD = 0.6
PRECEDENT = 0.9
NOTABLE = -0.45

ONE_BY_ONE = 100
BATCH = 16
"""While there are more than ONE_BY_ONE borders, one in BATCH of the rest falls in each round."""


def separation(groups: Groups, borders: Borders, k: int) -> Floats:
    """The evidence that each border parts two clusters. It has no unit of length."""
    a, b = borders.first, borders.second
    size = groups.size[a] + groups.size[b]
    smaller = np.minimum(groups.size[a], groups.size[b]) / k
    dimension = local_dimension((groups.stretch[a] + groups.stretch[b]) / size)
    # In many dimensions most of a group lies near any cut, so chance borders widen with its size.
    narrow = NARROW * np.maximum(smaller, 1) ** np.maximum(1 - MOST_DIMENSIONS / dimension, 0)
    # Tied distances, as among yes-or-no columns, pass for dozens of dimensions.
    dimension = np.minimum(dimension, MOST_DIMENSIONS)
    # Never quite zero, even on a lattice.
    noise = (groups.roughness[a] + groups.roughness[b]) / size + 0.006

    level = groups.level / groups.size
    # Without the cap, any sparse fringe or background would seem a valley away from its core.
    inside = np.maximum((level[a] + level[b]) / 2, np.maximum(level[a], level[b]) - CONTRAST)
    mean_depth = borders.level / borders.weight - inside
    saddle_depth = borders.saddle - np.maximum(groups.peak[a], groups.peak[b])
    valley = (mean_depth + SADDLE * saddle_depth) * dimension * np.sqrt(dimension) / noise

    # A curve is narrow everywhere, and the longer it is, the wider its chance gaps.
    thinness = np.clip(2 - dimension, 0, 1)
    neck = np.log1p(narrow / borders.weight) * (1 - thinness / 2)
    chance = SMALL / np.sqrt(smaller) + thinness * (1 + LONG * np.log(smaller))
    return np.asarray(VALLEY * valley + NECK * neck - chance)


def merge(groups: Groups, borders: Borders, k: int, smallest: int, clusters: int | None) -> Ints:
    """The cluster of each group.

    Groups of fewer than `smallest` points merge first. Then merging goes on until `clusters`
    groups of that size are left or, without it, until every border is convincing.
    """
    labels = np.arange(len(groups.size))
    # The strongest separation that each group has merged across. A long or wide cluster is full
    # of chance dips, and a border has to stand out from them.
    precedent = np.zeros(len(labels))
    while len(borders.first):
        a, b = borders.first, borders.second
        evidence = separation(groups, borders, k)
        batch = 1 + max(0, len(a) - ONE_BY_ONE) // BATCH
        due = np.minimum(groups.size[a], groups.size[b]) < smallest
        forced = due.any()
        if forced:
            priority = evidence
        elif clusters is None:
            priority = evidence - PRECEDENT * np.maximum(precedent[a], precedent[b])
            due = priority < THRESHOLD
        else:
            priority = evidence
            batch = min(batch, int(np.sum(groups.size >= smallest)) - clusters)
            due = np.full(len(a), batch > 0)
        if not due.any():
            break

        chosen = _lowest(priority, np.flatnonzero(due), batch)
        # Each group joins at most one larger group, so a small one never bridges two large ones.
        swap = groups.size[a[chosen]] >= groups.size[b[chosen]]
        guest, first = np.unique(np.where(swap, b[chosen], a[chosen]), return_index=True)
        chosen = chosen[first]
        hosts = np.arange(len(precedent))
        hosts[guest] = a[chosen] + b[chosen] - guest
        merged = renumber(roots(hosts))

        if not forced:
            precedent[guest] = np.maximum(precedent[guest], evidence[chosen] - NOTABLE)
        groups, borders, labels = groups.merged(merged), borders.between(merged), merged[labels]
        before, precedent = precedent, np.zeros(len(groups.size))
        np.maximum.at(precedent, merged, before)
    return labels


def _lowest(priority: Floats, among: Ints, count: int) -> Ints:
    """The `count` entries of lowest priority, in order, the first of equals first."""
    if count < len(among):
        among = among[priority[among] <= np.partition(priority[among], count)[count]]
    return among[np.argsort(priority[among], kind="stable")[:count]]
