import hashlib

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group

from algorithms.ddbc.clustering import Distances, Points


class Spaces:
    """The forms in which the exchanges present one integer grid."""

    @staticmethod
    def ties(grid):
        digests = [hashlib.blake2b(row.tobytes(), digest_size=8).digest() for row in grid]
        return np.frombuffer(b"".join(digests), np.uint64)

    def points(self, grid):
        grid = np.rint(grid).astype(np.int64)
        return Points(grid, self.ties(grid))

    def rotated(self, grid, seed=0):
        plain = self.points(grid)
        d = plain.coordinates.shape[1]
        rotation = ortho_group.rvs(d, random_state=seed) if d > 1 else [[-1.0]]
        return Points(plain.coordinates @ rotation + 0.37, plain.ties)

    def distances(self, grid):
        plain = self.points(grid)
        return Distances(cdist(plain.coordinates, plain.coordinates, "sqeuclidean"), plain.ties)


@pytest.fixture(scope="session")
def spaces():
    return Spaces()


@pytest.fixture
def six_points():
    """A to F of the paper's worked example."""
    return np.array([[0, 0, 1], [2, 3, 1], [2, 2, 1], [3, 3, 1], [3, 2, 1], [5, 5, 1]])


@pytest.fixture(scope="session")
def blobs():
    """Gaussian blobs with a deviation of 1,000 grid steps. Centres are given in deviations."""

    def blobs(centres, sizes, seed=0):
        truth = np.repeat(np.arange(len(centres)), sizes)
        middle = np.array(centres, float)[truth]
        return np.rint(1000 * np.random.default_rng(seed).normal(middle)), truth

    return blobs
