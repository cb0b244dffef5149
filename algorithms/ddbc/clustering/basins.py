"""The robust method's raw material: density at each point, its basins, and their borders."""

from typing import NamedTuple, Self

import numpy as np

from .arrays import Floats, Ints, renumber, roots
from .neighbors import Neighbors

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
            np.bincount(border, self.weight[kept]),
            np.bincount(border, self.level[kept]),
            least(border, self.saddle[kept], len(keys)),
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
        size, level, stretch, roughness = (np.bincount(groups, sums) for sums in self[:4])
        return type(self)(size, level, stretch, roughness, least(groups, self.peak, len(size)))


def least(labels: Ints, values: Floats, count: int) -> Floats:
    result = np.full(count, np.inf)
    np.minimum.at(result, labels, values)
    return result


class Terrain:
    """A point's radius is its mean distance to its k neighbours, and its level is the mean log
    radius of it and its partners (mutual neighbours). A low level is a high density."""

    def __init__(self, near: Neighbors) -> None:
        count, self.k = near.rows.shape
        self.rows = near.rows
        self.squared = near.squared
        self.reach = near.squared[:, -1].copy()
        self.mutual = near.returned(np.arange(count), near.rows[:, -1].copy(), self.reach)
        partners = self.mutual.sum(axis=1)
        log_radius = np.log(np.sqrt(near.squared).mean(axis=1))
        steps = (log_radius[near.rows] - log_radius[:, None]) * self.mutual
        self.level: Floats = log_radius + steps.sum(axis=1) / (partners + 1)
        self.points = Groups(
            size=np.ones(count),
            level=self.level,
            stretch=np.log(self.reach) / 2 - log_radius,
            roughness=np.abs(steps).sum(axis=1) / np.maximum(partners, 1),
            peak=self.level,
        )

    def basins(self) -> Ints:
        """Group the points by the peak that they reach by steps to the nearest denser neighbour."""
        parents = np.arange(len(self.level))
        for place in reversed(range(min(CLIMB, self.k // 2))):
            other = self.rows[:, place]
            near_enough = self.squared[:, place] <= REACH**2 * self.reach[other]
            parents = np.where(near_enough & (self.level[other] < self.level), other, parents)
        return renumber(roots(parents))

    def borders(self, groups: Ints) -> Borders:
        point, place = np.nonzero(self.mutual & (groups[self.rows] != groups[:, None]))
        partner = self.rows[point, place]
        here, there = self.level[point], self.level[partner]
        # The last neighbours are the ones that reach across gaps, so they count for little.
        weight = (self.k - place) / self.k**2
        pairs = Borders(
            point, partner, weight, weight * (here + there) / 2, np.maximum(here, there)
        )
        return pairs.between(groups)
