"""Procedures 5 to 7 of Salim's paper. docs/clustering.md lists where they depart from the print."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from algorithms.ddbc.clustering.arrays import renumber, roots
from algorithms.ddbc.clustering.neighbors import Neighbors
from algorithms.ddbc.clustering.spaces import Space
from algorithms.ddbc.data.arrays import Bools, Floats, Ints

DEFAULT_K = 10
MAX_GROWTH = 20
"""The paper's N: how often a point without a partner may raise its k_p."""


class Partners(NamedTuple):
    """Mutual neighbours. Each pair stands twice, once from either end."""

    point: Ints
    partner: Ints
    squared: Floats

    def components(self, count: int) -> Ints:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        graph = coo_array((np.ones(len(self.point)), self[:2]), shape=(count, count))
        return np.asarray(connected_components(graph, directed=False)[1], dtype=np.intp)


@dataclass(frozen=True, eq=False)
class PaperTables:
    """What the procedures worked out on the way. Points are the distinct rows."""

    space: Space
    k: int
    k_p: Ints
    partners: Partners
    radii: Floats
    initial: Ints
    input_rows: Ints

    def describe(self, names: Sequence[str], unit: float = 1.0) -> dict[str, Any]:
        """Tables IV to VIII as plain data, given each input row's name and the grid's step."""
        name = [names[row] for row in self.input_rows]
        points = np.argsort(self.input_rows).tolist()
        near = self.space.neighbors(len(points) - 1)

        def line(p: int, k_p: Ints) -> dict[str, Any]:
            others = near.rows[p]
            listed_back = [p in near.rows[q, : k_p[q]] for q in others]
            mutual = np.array(listed_back) & (np.arange(len(others)) < k_p[p])
            # Equally distant points are shown partners first, then in the input's order.
            order = np.lexsort((self.input_rows[others], ~mutual, near.squared[p]))
            return {
                "point": name[p],
                "k_p": int(k_p[p]),
                "nearest": [name[q] for q in others[order[: k_p[p]]]],
                "mutual": [name[q] for q in others[order[mutual[order]]]],
            }

        by_radius = sorted(points, key=lambda p: self.radii[p])
        by_radius = [p for p in by_radius if np.isfinite(self.radii[p])]
        labels = list(dict.fromkeys(self.initial[by_radius].tolist()))
        number = {label: n for n, label in enumerate(labels, 1)}
        links = Links(self.partners, self.initial)
        return {
            "first_neighbors": [line(p, np.full(len(points), self.k)) for p in points],
            "final_neighbors": [line(p, self.k_p) for p in points],
            "radii": [
                {
                    "point": name[p],
                    "radius": float(self.radii[p] * unit),
                    "cluster": number[self.initial[p]],
                }
                for p in by_radius
            ],
            "initial_clusters": [[name[p] for p in points if self.initial[p] == c] for c in labels],
            "connectivity": [[links.connectivity(a, b) for b in labels] for a in labels],
        }


def paper_clusters(
    space: Space, k: int, clusters: int | None, input_rows: Ints
) -> tuple[Ints, Bools, PaperTables]:
    """Labels, outliers (points that found no partner) and the tables."""
    partners, k_p = find_partners(space, k)
    radii, initial = initial_clusters(partners, len(space))
    alone = np.isinf(radii)
    labels = space.adopt(merge_clusters(partners, initial, clusters), alone)
    return labels, alone, PaperTables(space, k, k_p, partners, radii, initial, input_rows)


def find_partners(space: Space, k: int) -> tuple[Partners, Ints]:
    """Procedure 5: points without a mutual neighbour raise k_p until they have one."""
    points = np.arange(len(space))
    k_p = np.full(len(space), k)
    near = space.neighbors(k)
    last_row, last_squared = near.rows[:, -1].copy(), near.squared[:, -1].copy()

    def mutual(rows: Ints, lists: Neighbors) -> Bools:
        """Which entries are within k_p, and list the row in return."""
        within: Bools = np.arange(lists.rows.shape[1]) < k_p[rows, None]
        return within & lists.returned(rows, last_row, last_squared)

    def pairs(rows: Ints, lists: Neighbors, skip: int) -> Partners:
        line, place = np.nonzero(mutual(rows, lists)[:, skip:])
        return Partners(
            rows[line], lists.rows[line, place + skip], lists.squared[line, place + skip]
        )

    lonely = points[~mutual(points, near).any(axis=1)]
    widest = min(k + MAX_GROWTH, len(space) - 1)
    far = space.neighbors(widest, lonely)
    for place in range(k, widest):
        growing = ~mutual(lonely, far).any(axis=1)
        k_p[lonely[growing]] += 1
        last_row[lonely[growing]] = far.rows[growing, place]
        last_squared[lonely[growing]] = far.squared[growing, place]
    columns = zip(pairs(points, near, 0), pairs(lonely, far, k), strict=True)
    return Partners._make(map(np.concatenate, columns)), k_p


def initial_clusters(partners: Partners, count: int) -> tuple[Floats, Ints]:
    """Procedure 6: each point, in order of radius, offers its label to its partners.

    A partner accepts unless its initiator is at least as close. So when its own turn comes, a
    point has the label of its closest earlier partner, and it ends with the label that its
    closest partner had on that partner's turn.
    """
    point, partner, squared = partners
    degree = np.bincount(point, minlength=count)
    total = np.bincount(point, np.sqrt(squared), count)
    radii = np.where(degree > 0, total / np.maximum(degree, 1), np.inf)
    turn = np.argsort(np.argsort(radii, kind="stable"))
    by_closeness = np.lexsort((turn[partner], squared, point))
    point, partner = point[by_closeness], partner[by_closeness]

    def closest(point: Ints, partner: Ints) -> Ints:
        initiator = np.arange(count)
        first = np.diff(point, prepend=-1) != 0
        initiator[point[first]] = partner[first]
        return initiator

    earlier = turn[partner] < turn[point]
    label_on_turn = roots(closest(point[earlier], partner[earlier]))
    return radii, renumber(label_on_turn[closest(point, partner)])


class Links:
    """The mutual pairs between clusters, kept up to date through merges."""

    def __init__(self, partners: Partners, labels: Ints) -> None:
        self.sizes: list[int] = np.bincount(labels).tolist()
        # ends[a][b] has the end in a of each pair between a and b.
        self.ends: list[dict[int, list[int]]] = [{} for _ in self.sizes]
        here, there = labels[partners.point], labels[partners.partner]
        crossing = np.column_stack((here, there, partners.point))[here != there]
        for a, b, point in zip(*crossing.T.tolist(), strict=True):
            self.ends[a].setdefault(b, []).append(point)

    def connectivity(self, a: int, b: int) -> float:
        """Equation 8."""
        ends = self.ends[a].get(b, [])
        sharing, closeness = len(ends), len(set(ends))
        return sharing * closeness / (self.sizes[a] ** 2 * self.sizes[b])

    def strength(self, a: int, b: int) -> float:
        return max(self.connectivity(a, b), self.connectivity(b, a))

    def merge(self, a: int, b: int) -> None:
        """Move b into a."""
        moved, self.ends[b] = self.ends[b], {}
        self.sizes[a] += self.sizes[b]
        del moved[a], self.ends[a][b]
        for other, ends in moved.items():
            self.ends[a].setdefault(other, []).extend(ends)
            self.ends[other].setdefault(a, []).extend(self.ends[other].pop(b))


def merge_clusters(partners: Partners, initial: Ints, clusters: int | None) -> Ints:
    """Procedure 7: merge the best connected pair until `clusters` remain or none is connected."""
    components = partners.components(len(initial))
    sizes = np.bincount(components)
    if clusters is None or np.count_nonzero(sizes > 1) >= clusters:
        return components

    links = Links(partners, initial)
    merged_into = np.arange(len(links.sizes))
    queue = [
        (-links.strength(a, b), a, b) for a, ends in enumerate(links.ends) for b in ends if a < b
    ]
    heapq.heapify(queue)
    remaining = len(links.sizes) - np.count_nonzero(sizes == 1)
    while remaining > clusters:
        priority, a, b = heapq.heappop(queue)
        if b not in links.ends[a] or -priority != links.strength(a, b):
            continue
        links.merge(a, b)
        merged_into[b] = a
        remaining -= 1
        for other in links.ends[a]:
            heapq.heappush(queue, (-links.strength(a, other), min(a, other), max(a, other)))
    return roots(merged_into)[initial]
