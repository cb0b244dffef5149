"""What the methods know about the rows: who is nearest to whom.

Squared distances are whole numbers and equal ones are ordered by row, so a matrix and a point
cloud in any rotation give the same answers, bit for bit.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from algorithms.ddbc.clustering.neighbors import Neighbors
from algorithms.ddbc.clustering.search import search
from algorithms.ddbc.data.arrays import Bools, Ints

MAX_NORM = 2**23
"""Rotated rows this near the origin still have squared distances that round exactly."""


class Space(ABC):
    ties: NDArray[np.uint64]
    """A hash of each row's coordinates. It finds repeated rows and orders equal distances."""

    def __len__(self) -> int:
        return len(self.ties)

    @abstractmethod
    def take(self, rows: Ints) -> Self:
        """The space of these rows alone, in this order."""

    @abstractmethod
    def nearest(self, k: int, rows: Ints, among: Ints) -> Neighbors:
        """For each of `rows`, the k nearest of `among`, which must be ascending."""

    def neighbors(self, k: int, rows: Ints | None = None) -> Neighbors:
        """The k nearest other rows. Rows must be distinct, so that each is its own nearest."""
        everyone = np.arange(len(self))
        found = self.nearest(k + 1, everyone if rows is None else rows, everyone)
        return Neighbors(found.rows[:, 1:], found.squared[:, 1:])

    def adopt(self, labels: Ints, strays: Bools) -> Ints:
        """Give each stray the label of the nearest row that is not one."""
        labels = labels.copy()
        if strays.any():
            found = self.nearest(1, np.flatnonzero(strays), np.flatnonzero(~strays))
            labels[strays] = labels[found.rows[:, 0]]
        return labels


@dataclass(frozen=True, eq=False)
class Points(Space):
    """Rows of an integer grid, which may have been rotated, mirrored and shifted."""

    coordinates: NDArray[np.number]
    ties: NDArray[np.uint64]

    def take(self, rows: Ints) -> Self:
        return type(self)(self.coordinates.take(rows, axis=0), self.ties[rows])

    def nearest(self, k: int, rows: Ints, among: Ints) -> Neighbors:
        return search(np.asarray(self.coordinates, dtype=np.float64), k, rows, among)


@dataclass(frozen=True, eq=False)
class Distances(Space):
    """The squared distance between every two rows of an integer grid."""

    squared: NDArray[np.number]
    ties: NDArray[np.uint64]

    def take(self, rows: Ints) -> Self:
        return type(self)(self.squared[np.ix_(rows, rows)], self.ties[rows])

    def nearest(self, k: int, rows: Ints, among: Ints) -> Neighbors:
        found = Neighbors.empty(len(rows), k)
        for start in range(0, len(rows), 256):
            part = slice(start, start + 256)
            squared = np.rint(self.squared[np.ix_(rows[part], among)].astype(np.float64))
            order = np.argsort(squared, axis=1, kind="stable")[:, :k]
            found.rows[part] = among[order]
            found.squared[part] = np.take_along_axis(squared, order, axis=1)
        return found
