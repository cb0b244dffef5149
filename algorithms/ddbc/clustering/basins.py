"""The robust method's raw material: density at each point, its basins, and their borders."""

from typing import NamedTuple, Self

import numpy as np

from algorithms.ddbc.clustering.arrays import in_batches, renumber, roots, totals
from algorithms.ddbc.clustering.neighbors import Neighbors
from algorithms.ddbc.clustering.threads import map_batches
from algorithms.ddbc.data.arrays import Floats, Ints

CLIMB = 4
"""A point looks for a denser one among this many neighbours. More would jump over gaps."""
REACH = 2
"""It climbs only if it is within this many times the other's distance to its k-th neighbour."""


class Borders(NamedTuple):
    """The mutual pairs between every two groups that have any. first < second."""

    first: Ints
    second: Ints
    weight: Floats
    level: Floats
    """Summed by weight."""
    saddle: Floats
    """The level of the densest pair."""

    def between(self, groups: Ints) -> Self:
        """The borders that are left when each end is replaced by its group."""
        first, second = groups[self.first], groups[self.second]
        kept = np.flatnonzero(first != second)
        keys = np.minimum(first, second)[kept] * len(groups) + np.maximum(first, second)[kept]
        keys, border = np.unique(keys, return_inverse=True)
        return type(self)(
            *np.divmod(keys, len(groups)),
            totals(border, self.weight[kept]),
            totals(border, self.level[kept]),
            _least(border, self.saddle[kept], len(keys)),
        )


class Groups(NamedTuple):
    """Sums over the points of each group."""

    size: Floats
    level: Floats
    stretch: Floats
    """Of log(distance to the k-th neighbour / radius), which tells the local dimension."""
    roughness: Floats
    """Of the mean difference in log radius between a point and its partners."""
    peak: Floats
    """The level of the densest point: not a sum."""

    def merged(self, groups: Ints) -> Self:
        size, level, stretch, roughness = (totals(groups, sums) for sums in self[:4])
        return type(self)(size, level, stretch, roughness, _least(groups, self.peak, len(size)))


def local_dimension(stretch: Floats) -> Floats:
    """In D dimensions the k-th neighbour is 1 + 1/D times as far as the average one."""
    # Without the small term, equally distant neighbours would mean infinitely many dimensions.
    return np.asarray(1 / np.expm1(stretch + 0.01))


def _least(labels: Ints, values: Floats, count: int) -> Floats:
    result = np.full(count, np.inf)
    np.minimum.at(result, labels, values)
    return result


class Terrain:
    """The density around each point.

    A point's radius is its mean distance to its k neighbours, and its level is the mean log radius
    of it and its partners (mutual neighbours). A low level is a high density.
    """

    def __init__(self, near: Neighbors) -> None:
        count, self.k = near.rows.shape
        self.near = near
        self.batches = in_batches(np.arange(count))
        last_row, self.reach = near.rows[:, -1].copy(), near.squared[:, -1].copy()
        log_radius = np.concatenate(
            map_batches(lambda rows: np.log(np.sqrt(near.squared[rows]).mean(axis=1)), self.batches)
        )
        self.mutual = np.empty((count, self.k), np.bool_)
        self.level, roughness = np.empty(count), np.empty(count)

        def survey(rows: Ints) -> None:
            lists = near.of(rows)
            mutual = self.mutual[rows] = lists.returned(rows, last_row, self.reach)
            partners = mutual.sum(axis=1)
            steps = (log_radius[lists.rows] - log_radius[rows, None]) * mutual
            self.level[rows] = log_radius[rows] + steps.sum(axis=1) / (partners + 1)
            roughness[rows] = np.abs(steps).sum(axis=1) / np.maximum(partners, 1)

        map_batches(survey, self.batches)
        stretch = np.log(self.reach) / 2 - log_radius
        self.points = Groups(np.ones(count), self.level, stretch, roughness, peak=self.level)

    def basins(self) -> Ints:
        """Group the points by the peak that they reach by steps to the nearest denser neighbour."""
        width = max(1, min(CLIMB, self.k // 2))

        def climb(rows: Ints) -> Ints:
            others, squared = self.near.rows[rows, :width], self.near.squared[rows, :width]
            rise = self.level[rows, None] - self.level[others]
            uphill = (rise > 0) | ((rise == 0) & (others < rows[:, None]))
            uphill &= squared <= REACH**2 * self.reach[others]
            return np.where(uphill.any(axis=1), self.near.rows[rows, uphill.argmax(axis=1)], rows)

        return renumber(roots(np.concatenate(map_batches(climb, self.batches))))

    def borders(self, groups: Ints) -> Borders:
        def trace(rows: Ints) -> Borders:
            others = self.near.rows[rows]
            line, place = np.nonzero(self.mutual[rows] & (groups[others] != groups[rows, None]))
            point, partner = rows[line], others[line, place]
            here, there = self.level[point], self.level[partner]
            # The last neighbours are the ones that reach across gaps, so they count for little.
            weight = (self.k - place) / self.k**2
            level, saddle = weight * (here + there) / 2, np.maximum(here, there)
            return Borders(point, partner, weight, level, saddle).between(groups)

        count = len(groups)
        by_group = np.sort(groups * count + np.arange(count)) % count
        pieces = map_batches(trace, in_batches(by_group))
        return Borders(*map(np.concatenate, zip(*pieces, strict=True))).between(np.arange(count))
