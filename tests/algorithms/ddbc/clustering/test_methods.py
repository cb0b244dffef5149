"""What holds for both methods."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.ddbc.clustering import Points, cluster
from netsim import InputError

pytestmark = pytest.mark.parametrize("method", ["robust", "paper"])


@st.composite
def grids(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    count = draw(st.integers(1, 20) | st.integers(21, 300))
    d, side = draw(st.sampled_from([1, 2, 3, 9])), draw(st.sampled_from([2, 6, 10_000]))
    centres = rng.integers(4 * side, size=(draw(st.integers(1, 5)), d))
    return rng.choice(centres, count) + rng.integers(side, size=(count, d))


@given(grid=grids(), k=st.none() | st.integers(1, 30), clusters=st.none() | st.integers(1, 25))
def test_form_order_and_rotation_change_nothing(spaces, method, grid, k, clusters):
    clusters = clusters and min(clusters, len(np.unique(grid, axis=0)))
    settings = {"method": method, "k": k, "clusters": clusters}
    expected = cluster(spaces.distances(grid), **settings)
    order = np.random.default_rng(0).permutation(len(grid))
    result = cluster(spaces.rotated(grid[order]), **settings)
    np.testing.assert_array_equal(result.labels, expected.labels[order])
    np.testing.assert_array_equal(result.outliers, expected.outliers[order])
    sizes = np.bincount(result.labels).tolist()
    assert sizes == sorted(sizes, reverse=True)
    assert min(sizes) > 0
    if method == "robust" and clusters:
        assert result.count == clusters


@given(grid=grids())
def test_repeated_rows_share_the_cluster_that_one_would_have(spaces, method, grid):
    once = cluster(spaces.points(grid), method=method)
    rows = np.repeat(np.arange(len(grid)), np.random.default_rng(0).integers(1, 30, len(grid)))
    often = cluster(spaces.points(grid[rows]), method=method)
    assert len(set(zip(once.labels[rows], often.labels, strict=True))) == once.count == often.count
    np.testing.assert_array_equal(often.outliers, once.outliers[rows])


@given(grid=grids())
def test_rows_set_aside_do_not_move_the_others(spaces, method, grid):
    without = cluster(spaces.points(grid), method=method)
    far = np.full((1, grid.shape[1]), 10**6)
    aside = np.arange(len(grid) + 1) == len(grid)
    result = cluster(spaces.points(np.vstack([grid, far])), method=method, aside=aside)
    np.testing.assert_array_equal(result.labels[:-1], without.labels)
    assert result.outliers.tolist() == [*without.outliers, True]
    squared = ((grid - far) ** 2).sum(axis=1)
    assert result.labels[-1] in without.labels[squared == squared.min()]


def test_rows_are_clustered_if_all_are_set_aside(spaces, method, six_points):
    result = cluster(spaces.points(six_points), method=method, k=2, aside=np.ones(6, bool))
    assert result.count == 2
    assert result.outliers.all()


def test_a_repeated_row_is_not_its_own_neighbour(spaces, method):
    result = cluster(spaces.points([[2, 2], [2, 2], [8, 1], [9, 4], [9, 5]]), method=method, k=2)
    assert result.labels.tolist() == [0] * 5
    assert result.outliers.tolist() == [True, True, False, False, False]


@pytest.mark.parametrize("rows", [0, 1, 50])
def test_no_rows_or_one_row_many_times(method, rows):
    result = cluster(Points(np.ones((rows, 2)), np.zeros(rows, np.uint64)), method=method)
    assert result.labels.tolist() == [0] * rows
    assert not result.outliers.any()


def test_more_clusters_than_distinct_rows_are_refused(spaces, method):
    with pytest.raises(InputError, match=r"clusters is 3, .* is 2"):
        cluster(spaces.points([[1], [1], [2]]), method=method, clusters=3)
