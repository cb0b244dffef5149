"""Decisions that rest on the width of empty space, where density has nothing to say."""

import numpy as np

from algorithms.ddbc.clustering.arrays import renumber
from algorithms.ddbc.clustering.spaces import Space
from algorithms.ddbc.data.arrays import Ints

CLEAR = 3
"""A gap is clear if it is this many times as wide as any step that holds the rest together."""
MOST_JOINED = 1024
"""Joining groups takes the gap between every two of them, which limits their number."""
SAMPLE = 4096
"""The number of points from which the gaps between unconnected groups are measured."""


def islands(space: Space) -> Ints:
    """The parts that clear gaps divide a small table into."""
    from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

    near = space.neighbors(len(space) - 1)
    squared = np.zeros((len(space), len(space)))
    np.put_along_axis(squared, near.rows, near.squared, axis=1)
    # The steps of the shorter half are never gaps, or any close pair would make all others so.
    steps = np.sort(minimum_spanning_tree(squared).data)[len(space) // 2 - 1 :]
    longest = steps[np.append(steps[1:] > CLEAR**2 * steps[:-1], True).argmax()]
    return np.asarray(connected_components(squared <= longest)[1], dtype=np.intp)


def join_across_gaps(space: Space, rows: Ints, labels: Ints, clusters: int) -> Ints:
    """Bring groups that share no mutual pair down to `clusters`: small and close ones first."""
    labels = renumber(labels[rows])
    sizes = np.bincount(labels)
    count = len(sizes)
    if count <= clusters:
        return labels
    from scipy.sparse.csgraph import minimum_spanning_tree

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
