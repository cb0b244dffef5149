"""Positions for a graph's nodes. They follow the links alone, never the results.

networkx's layouts compare all pairs in every step, which takes minutes at 10,000 nodes. This one
starts from pivot MDS, and on a large graph lets each node be repelled by a few random others.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

Points = NDArray[np.complex128]

_PIVOTS = 20
_SPRINGS_UP_TO = 400
_COMPONENTS_RELAXED = 40
_GAP = 2.0
_SPACING_STEPS = 50
_STEPS = 250


def layout(links: csr_array) -> Points:
    """Points x + iy, about 1 apart at least, for a symmetric matrix of link weights.

    Components are laid out one by one, and set in rows from the largest to the smallest.
    """
    _, component = connected_components(links, directed=False)
    members = np.split(np.argsort(component, kind="stable"), np.cumsum(np.bincount(component))[:-1])
    members.sort(key=len, reverse=True)
    shapes = [
        _connected(links[nodes][:, nodes])
        if len(nodes) > 3 and rank < _COMPONENTS_RELAXED
        else _disc(len(nodes))
        for rank, nodes in enumerate(members)
    ]
    boxes = [complex(np.ptp(shape.real) + _GAP, np.ptp(shape.imag) + _GAP) for shape in shapes]
    width = max(boxes[0].real, np.sqrt(2 * sum(box.real * box.imag for box in boxes)))
    if len(members) > 1 and len(members[1]) * 10 < len(members[0]):
        width = max(boxes[0].real, width * 0.7)  # Stragglers go in rows below the main part.
    points = np.zeros(len(component), complex)
    x = y = bottom = 0.0
    for nodes, shape, box in zip(members, shapes, boxes, strict=True):
        if x and x + box.real > width:
            x, y = 0, bottom
        points[nodes] = shape + complex(x - shape.real.min(), y - shape.imag.min())
        x, bottom = x + box.real, max(bottom, y + box.imag)
    return points


def _disc(count: int) -> Points:
    """A sunflower's pattern."""
    return np.asarray(np.sqrt(np.arange(count) + 0.5) * np.exp(2.4j * np.arange(count)))


def _connected(links: csr_array) -> Points:
    count = links.shape[0]
    rng = np.random.default_rng(0)
    points = _by_distance_to_pivots(links) + rng.normal(0, 0.02, (count, 2)) @ [1, 1j]
    points = _relaxed(points * np.sqrt(count) / 2, links, rng)
    points -= points.mean()
    points *= np.exp(-0.5j * np.angle((points**2).sum()))  # The long axis lies flat.
    points = _reined_in(points.real) + 1j * _reined_in(points.imag)
    return _spaced(points * 0.75 * np.sqrt(count) / points.std())


def _by_distance_to_pivots(links: csr_array) -> Points:
    """Brandes and Pich's approximation of classical scaling. It unfolds paths and grids."""
    rows = []
    nearest = np.full(links.shape[0], np.inf)
    pivot = int(np.diff(links.indptr).argmax())
    for _ in range(_PIVOTS):
        rows.append(dijkstra(links, indices=pivot, unweighted=True))
        nearest = np.minimum(nearest, rows[-1])
        pivot = int(nearest.argmax())
    squares = np.square(rows)
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    _, scales, axes = np.linalg.svd(squares, full_matrices=False)
    points = (axes[:2].T * np.sqrt(scales[:2])) @ [1, 1j]
    return np.asarray(points / (points.std() or 1))


def _relaxed(points: Points, links: csr_array, rng: np.random.Generator) -> Points:
    count = len(points)
    once = triu(links, format="coo")
    first, second = once.row, once.col
    pull = np.maximum(once.data / once.data.max(), 1e-3)
    strength = np.bincount(first, pull, count) + np.bincount(second, pull, count)
    pull /= np.sqrt(strength[first] * strength[second])
    springs = count <= _SPRINGS_UP_TO and len(pull) < 4 * count
    reach = np.sqrt(max(count, 900))  # With less, a small dense graph would shrink to a point.
    for left in np.linspace(1, 0.01, _STEPS):
        along = points[second] - points[first]
        if springs:  # They space the nodes evenly.
            apart = points[:, None] - points
            force = 0.3 * (apart / (_squared(apart) + 1e-3)).sum(axis=1) - 0.06 * points
            force += _on_ends(first, second, along * np.abs(along) * pull / 2, count)
            step = np.minimum(0.5, left / (np.abs(force) + 1e-9))
        else:  # A pull that does not grow with distance lets communities part.
            apart = points - points[rng.integers(count, size=(max(6, 8_000 // count), count))]
            force = (apart / (_squared(apart) + 4)).mean(axis=0) * reach / 4
            force -= 0.05 * points / reach
            force += _on_ends(first, second, along * pull / np.sqrt(_squared(along) + 1), count)
            step = left**2 * reach / 8 + 0.3
        points = points + force * step
    return points


def _reined_in(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """A weakly tied node drifts far off, and would shrink the rest of the picture."""
    low, high = np.quantile(values, [0.02, 0.98])
    return np.clip(values, low - (high - low) / 8, high + (high - low) / 8)


def _spaced(points: Points) -> Points:
    """Push apart the nodes that overlap, so that each can be seen and clicked."""
    for _ in range(_SPACING_STEPS):
        tree = KDTree(np.column_stack([points.real, points.imag]))
        gaps, nearest = tree.query(tree.data, [2, 3, 4, 5], distance_upper_bound=1)
        first, rank = np.nonzero(gaps < 1)
        second = nearest[first, rank]
        apart = points[first] - points[second]
        push = apart * 0.3 * (1 / (np.abs(apart) + 1e-9) - 1)
        points = points + _on_ends(first, second, push, len(points))
    return points


def _on_ends(first: Any, second: Any, forces: Points, count: int) -> Points:
    """The sum at each node of forces that act on `first`, and oppositely on `second`."""
    total = np.zeros(count, complex)
    np.add.at(total, first, forces)
    np.subtract.at(total, second, forces)
    return total


def _squared(offsets: Points) -> NDArray[np.float64]:
    return offsets.real**2 + offsets.imag**2
