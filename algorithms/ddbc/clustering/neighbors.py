"""Lists of nearest neighbours."""

from typing import NamedTuple, Self

import numpy as np

from algorithms.ddbc.data.arrays import Bools, Floats, Ints


class Neighbors(NamedTuple):
    """One line for each row asked about, ordered by squared distance and then by row."""

    rows: Ints
    squared: Floats

    @classmethod
    def empty(cls, count: int, k: int) -> Self:
        return cls(np.empty((count, k), dtype=np.intp), np.empty((count, k)))

    def of(self, lines: Ints) -> Self:
        return type(self)(self.rows[lines], self.squared[lines])

    def returned(self, asked: Ints, last_row: Ints, last_squared: Floats) -> Bools:
        """Which neighbours list the row in return, given the last entry of every row's list."""
        reach = last_squared[self.rows]
        result: Bools = self.squared < reach
        line, place = np.nonzero(self.squared == reach)
        result[line, place] = asked[line] <= last_row[self.rows[line, place]]
        return result
