import numpy as np
import pytest
from scipy.spatial.distance import cdist

from algorithms.ddbc.clustering import MAX_NORM


def assert_exact(space, grid, k, rows, among):
    found = space.nearest(k, rows, among)
    sample = slice(None, None, 1 + len(rows) // 300)
    squared = cdist(grid[rows[sample]], grid[among], "sqeuclidean")
    order = np.argsort(squared, axis=1, kind="stable")[:, :k]
    np.testing.assert_array_equal(found.rows[sample], among[order])
    np.testing.assert_array_equal(found.squared[sample], np.take_along_axis(squared, order, 1))


def cloud(kind, count, d):
    rng = np.random.default_rng(d)
    edge = int(MAX_NORM / np.sqrt(d))
    if kind == "tied":
        return rng.integers(0, 3, (count, d))
    if kind == "spread":
        return rng.integers(-edge, edge, (count, d))
    # Steps of one at the very edge of the grid leave the least room for rounding.
    corners = rng.choice([-1, 1], (5, d)) * (edge - 20)
    return corners[rng.integers(5, size=count)] + rng.integers(-20, 20, (count, d))


@pytest.mark.parametrize("d", [1, 3, 6, 20])
@pytest.mark.parametrize("kind", ["tied", "spread", "corners"])
def test_rotated_points_give_the_neighbours_of_a_full_sort(spaces, kind, d):
    grid = cloud(kind, 2500, d)
    space, everyone = spaces.rotated(grid), np.arange(len(grid))
    assert_exact(space, grid, 17, everyone, everyone)
    assert_exact(space, grid, 1, everyone[::7], np.flatnonzero(everyone % 7))


@pytest.mark.parametrize("d", [2, 7])
def test_threads_and_many_cells_lose_no_neighbour(spaces, d):
    grid = cloud("spread", 30_000, d)
    everyone = np.arange(len(grid))
    assert_exact(spaces.rotated(grid), grid, 17, everyone, everyone)


@pytest.mark.parametrize("form", ["rotated", "distances"])
@pytest.mark.parametrize("d", [2, 8])
def test_k_may_be_every_point(spaces, form, d):
    grid = cloud("tied", 1100, d)
    everyone = np.arange(len(grid))
    assert_exact(getattr(spaces, form)(grid), grid, len(grid), everyone[:40], everyone)
