"""Measures of a grouping, taken centrally for the summary. Groups are numbered by position."""

from collections.abc import Hashable, Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.spectral.group import Floats
from netsim import Network

Codes: TypeAlias = NDArray[np.int64]


def codes_of(labels: Iterable[Hashable]) -> Codes:
    """Numbers from 0, in order of first appearance."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(label, len(seen)) for label in labels], np.int64)


def pieces_of(network: Network, groups: Codes) -> Codes:
    """The connected pieces of the groups."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first, second, _ = network.links()
    inside = groups[first] == groups[second]
    links = coo_array((inside[inside], (first[inside], second[inside])), shape=(len(groups),) * 2)
    return np.asarray(connected_components(links, directed=False)[1], np.int64)


def adjusted_rand_index(first: Codes, second: Codes) -> float:
    both, ours, theirs = map(_pairs_within, (first * len(first) + second, first, second))
    chance = ours * theirs / max(len(first) * (len(first) - 1) / 2, 1)
    most = (ours + theirs) / 2
    return 1.0 if most == chance else (both - chance) / (most - chance)


def modularity(network: Network, groups: Codes) -> float:
    leaving, volume = _leaving_and_volume(network, groups)
    total = volume.sum()
    return float(1 - leaving.sum() / total - ((volume / total) ** 2).sum()) if total else 0.0


def conductance(network: Network, groups: Codes) -> float:
    """The mean, over the groups with links, of the weight that leaves over the smaller volume."""
    leaving, volume = _leaving_and_volume(network, groups)
    smaller = np.minimum(volume, volume.sum() - volume)
    ratios = np.divide(leaving, smaller, out=np.zeros(len(volume)), where=smaller > 0)
    return float(ratios.sum() / max(np.count_nonzero(volume), 1))


def _leaving_and_volume(network: Network, groups: Codes) -> tuple[Floats, Floats]:
    own = np.repeat(groups, np.diff(network.starts))
    leaves = own != groups[network.targets]
    leaving, volume = (np.bincount(own, w) for w in (network.weights * leaves, network.weights))
    return leaving.astype(np.float64), volume.astype(np.float64)


def _pairs_within(groups: Codes) -> float:
    sizes = np.unique(groups, return_counts=True)[1]
    return float((sizes * (sizes - 1) // 2).sum())
