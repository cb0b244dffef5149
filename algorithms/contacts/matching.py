"""Pairing reported contacts with each other, since a survey never says whom a person met."""

import numpy as np
from numpy.typing import NDArray

from netsim.topology import Links

_SHUFFLES = 40


def match(
    reporter: NDArray[np.int64], weights: NDArray[np.float64], people: int, rng: np.random.Generator
) -> Links:
    """A link for two reports by different people, with at most one link per pair.

    Reports of the same duration are paired first. What is left is paired across durations, and
    the longer one counts. Nobody gets more links than they reported.
    """
    waiting = np.arange(len(reporter))
    pairs, pair_weights = np.empty(0, np.int64), np.empty(0)
    for shuffle in range(2 * _SHUFFLES):
        waiting = rng.permutation(waiting)
        like_with_like = shuffle < _SHUFFLES
        if like_with_like:
            waiting = waiting[np.argsort(weights[waiting], kind="stable")]
        # Alternating where the pairing starts frees a run of equal weights from an odd one before.
        offered = waiting[shuffle % 2 :] if len(waiting) > 2 else waiting
        one, other = offered[: len(offered) // 2 * 2].reshape(-1, 2).T
        a, b = reporter[one], reporter[other]
        keys = np.minimum(a, b) * people + np.maximum(a, b)
        allowed = (a != b) & ~np.isin(keys, pairs)
        if like_with_like:
            allowed &= weights[one] == weights[other]
        made = np.flatnonzero(allowed)[np.unique(keys[allowed], return_index=True)[1]]
        pairs = np.append(pairs, keys[made])
        pair_weights = np.append(pair_weights, np.maximum(weights[one], weights[other])[made])
        waiting = np.setdiff1d(waiting, [one[made], other[made]])
    return Links(*np.divmod(pairs, people), pair_weights)
