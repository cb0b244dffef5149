"""Neighbour search in many dimensions, by matrix products between Voronoi cells.

Two filters rule points out, each with room for its rounding errors, and whatever passes both is
measured exactly. A query skips a cell if the plane halfway between that cell's centre and its own
is farther away than its k-th neighbour so far. It meets the other cells in single precision.
"""

from itertools import pairwise
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from algorithms.ddbc.clustering.arrays import in_batches, renumber
from algorithms.ddbc.clustering.neighbors import Neighbors
from algorithms.ddbc.data.arrays import Floats, Ints

BATCH = 1024
STAGES = (1, 6, 24)
"""Cells are visited nearest first, and a query's bound tightens after this many."""
STAGE = 96
"""And then after every so many."""


class CellIndex:
    def __init__(self, points: Floats, rows: Ints, among: Ints) -> None:
        members = points.take(among, axis=0)
        centres = _centres(members, max(1, min(isqrt(len(among)), len(among) // 256, len(rows))))
        cells = _nearest_centre(members, centres)
        self.centres = centres[np.unique(cells)]
        cells = renumber(cells)
        order = np.argsort(cells)
        self.rows, self.points = among[order], members.take(order, axis=0)
        self.starts = np.concatenate(([0], np.cumsum(np.bincount(cells))))

        d = points.shape[1]
        self.slack = (d + 8) * 2.0**-22
        self.tolerance = 1 + (d + 8) * 2.0**-49 * _squares(points).max()
        # [x, |x|², 1] · [-2q, 1, |q|² - bound] is negative for the x within the bound of q.
        local = self.points - self.centres[cells[order]]
        factors = np.ones((len(local), d + 2), np.float32)
        factors[:, :d], factors[:, d] = local, _squares(local) * (1 - self.slack)
        self.factors = [part.T.copy() for part in np.split(factors, self.starts[1:-1])]

        if not np.array_equal(rows, among):
            cells = _nearest_centre(points.take(rows, axis=0), self.centres)
            order = np.argsort(cells)
        by_cell = np.split(order, np.flatnonzero(np.diff(cells[order])) + 1)
        self.batches = [batch for cell in by_cell for batch in in_batches(cell, BATCH)]

    def nearest(self, queries: Floats, k: int) -> Neighbors:
        """The queries should share a cell: the answer is the same if not, but slower."""
        home = self.centres[_nearest_centre(queries[:1], self.centres)[0]]
        offsets = self.centres - home
        spans = np.sqrt(_squares(offsets))
        cells = np.argsort(spans)
        # Twice the span times the distance from each query to each halfway plane.
        margins = spans[:, None] ** 2 - 2 * offsets @ (queries - home).T - self.tolerance

        bound = self._first_bound(queries, cells, k)
        best = np.full((len(queries), k), np.inf)
        hits = []
        for stage in np.split(cells, [*STAGES, *range(STAGE, len(cells), STAGE)]):
            turn, line = np.nonzero(margins[stage] <= 2 * spans[stage, None] * np.sqrt(bound + 1))
            if len(line):
                line, place = self._within(bound, queries, line, stage[turn])
                steps = self.points.take(place, axis=0) - queries.take(line, axis=0)
                squared = np.rint(_squares(steps))
                hits.append((line, place, squared))
                best = np.partition(np.hstack((best, _pad(line, squared, len(best)))), k - 1)[:, :k]
                bound = np.minimum(bound, best[:, -1])

        line, place, squared = map(np.concatenate, zip(*hits, strict=True))
        kept = np.flatnonzero(squared <= bound[line])
        line, rows, squared = line[kept], self.rows[place[kept]], squared[kept]
        order = np.lexsort((rows, squared, line.astype(np.uint16)))
        first = order[np.searchsorted(line[order], np.arange(len(best)))[:, None] + np.arange(k)]
        return Neighbors(rows[first], squared[first])

    def _first_bound(self, queries: Floats, cells: Ints, k: int) -> Floats:
        """A squared distance within which each query has k points, from the first few cells."""
        enough = 1 + np.searchsorted(np.cumsum(np.diff(self.starts)[cells]), max(k, 128))
        near = np.vstack([self.points[self.starts[c] : self.starts[c + 1]] for c in cells[:enough]])
        centre = self.centres[cells[0]]
        near, queries = near[: max(k, BATCH)] - centre, queries - centre
        kth = np.partition(_squares(near) - 2 * queries @ near.T, k - 1)[:, k - 1]
        return np.asarray(kth + _squares(queries) + self.tolerance)

    def _within(self, bound: Floats, queries: Floats, line: Ints, cell: Ints) -> tuple[Ints, Ints]:
        """For pairs of query and cell, grouped by cell: the points that may be within the bound."""
        local = queries.take(line, axis=0) - self.centres.take(cell, axis=0)
        left: NDArray[np.float32] = np.ones((len(line), local.shape[1] + 2), np.float32)
        left[:, :-2] = -2 * local
        left[:, -1] = _squares(local) * (1 - self.slack) - (bound[line] + 1) * (1 + self.slack)
        edges = np.flatnonzero(np.diff(cell, prepend=-1, append=-1))
        found = [
            (left[start:stop] @ self.factors[cell[start]] <= 0).ravel().nonzero()[0]
            for start, stop in pairwise(edges.tolist())
        ]
        first = np.repeat(edges[:-1], [len(part) for part in found])
        pair, member = np.divmod(np.concatenate(found), np.diff(self.starts)[cell[first]])
        return line[first + pair], self.starts[cell[first]] + member


def _squares(vectors: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", vectors, vectors))


def _pad(line: Ints, values: Floats, lines: int) -> Floats:
    """The values of each line side by side, filled up with infinity."""
    order = np.argsort(line.astype(np.uint16), kind="stable")
    counts = np.bincount(line, minlength=lines)
    padded = np.full((lines, counts.max()), np.inf)
    padded[np.arange(counts.max()) < counts[:, None]] = values[order]
    return padded


def _nearest_centre(points: Floats, centres: Floats) -> Ints:
    factors = np.vstack((-2 * centres.T, _squares(centres)))
    parts = np.array_split(np.column_stack((points, np.ones(len(points)))), 1 + len(points) // 256)
    return np.concatenate([(part @ factors).argmin(axis=1) for part in parts])


def _centres(points: Floats, count: int) -> Floats:
    """A few steps of k-means on a sample. Any centres give the same answers; good ones, sooner."""
    sample = points[np.random.default_rng(0).permutation(len(points))[: 32 * count]]
    centres = sample[:count]
    for _ in range(4):
        cells = renumber(_nearest_centre(sample, centres))
        sums = np.column_stack([np.bincount(cells, column) for column in sample.T])
        centres = sums / np.bincount(cells)[:, None]
    return centres
