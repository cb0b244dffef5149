import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from algorithms.ddbc.clustering import cluster


@pytest.mark.parametrize("clusters", [None, 2])
def test_the_worked_example_has_two_clusters(spaces, six_points, clusters):
    result = cluster(spaces.points(six_points), clusters=clusters)
    assert result.labels.tolist() == [1, 0, 0, 0, 0, 1]


@pytest.mark.parametrize("size", [2, 3, 4, 5, 6, 8, 10, 15, 25])
@pytest.mark.parametrize("count", [2, 3])
def test_small_tables_with_plain_groups(spaces, blobs, size, count):
    grid, truth = blobs([[0, 0], [30, 0], [0, 30]][:count], size)
    assert adjusted_rand_score(truth, cluster(spaces.points(grid)).labels) == 1


@pytest.mark.parametrize("d", [1, 2, 3, 10])
@pytest.mark.parametrize("count", [50, 1000, 20_000])
@pytest.mark.parametrize("shape", ["normal", "uniform"])
def test_one_blob_is_one_cluster(spaces, shape, count, d):
    values = getattr(np.random.default_rng(0), shape)(size=(count, d))
    result = cluster(spaces.points(values * 4e5))
    assert result.count == 1
    assert result.outliers.mean() < 0.03


@pytest.mark.parametrize("size", [60, 2000])
def test_touching_blobs_are_told_apart(spaces, blobs, size):
    grid, truth = blobs([[5 * x, 5 * y] for x in range(3) for y in range(3)], size)
    result = cluster(spaces.points(grid))
    assert result.count == 9
    assert adjusted_rand_score(truth, result.labels) > 0.9


@pytest.mark.parametrize(
    "shape",
    [
        make_moons(800, noise=0.06, random_state=0),
        make_circles(800, noise=0.04, factor=0.5, random_state=0),
    ],
)
def test_bent_clusters_stay_whole(spaces, shape):
    values, truth = shape
    assert adjusted_rand_score(truth, cluster(spaces.points(values * 1e5)).labels) == 1


def test_a_small_sparse_cluster_beside_a_large_dense_one(spaces, blobs):
    grid, truth = blobs([[0, 0], [6, 0]], [5000, 80])
    grid[truth == 1] *= 10
    assert adjusted_rand_score(truth, cluster(spaces.points(grid)).labels) == 1


@pytest.mark.parametrize("clusters", [None, 3])
@pytest.mark.parametrize("extremes", [1, 3])
@pytest.mark.parametrize("d", [2, 8])
def test_extreme_rows_are_flagged_and_move_nothing(spaces, blobs, d, extremes, clusters):
    grid, _ = blobs(4 * np.eye(3, d), 200)
    without = cluster(spaces.points(grid), clusters=clusters)
    far = grid[:extremes] + 1e15 * np.eye(1, d)
    result = cluster(spaces.points(np.vstack([grid, far])), clusters=clusters)
    assert adjusted_rand_score(without.labels, result.labels[:600]) == 1
    assert result.outliers.tolist() == [*without.outliers, *[True] * extremes]


@pytest.mark.parametrize("clusters", [None, 3])
@pytest.mark.parametrize("d", [2, 8])
def test_small_groups_that_stand_apart_are_clusters(spaces, blobs, d, clusters):
    grid, truth = blobs(20 * np.eye(3, d), [5000, 30, 14])
    assert adjusted_rand_score(truth, cluster(spaces.points(grid), clusters=clusters).labels) == 1


@pytest.mark.parametrize("seed", range(3))
def test_touching_blobs_in_thirty_dimensions(spaces, blobs, seed):
    grid, truth = blobs(4.2 * np.eye(2, 30), 500, seed)
    assert adjusted_rand_score(truth, cluster(spaces.points(grid)).labels) > 0.85


def test_background_noise_is_flagged_though_it_is_a_third_of_the_rows(spaces, blobs):
    grid, truth = blobs([[-10, -10], [10, -10], [0, 10]], 400)
    noise = np.random.default_rng(0).uniform(-25_000, 25_000, (600, 2))
    result = cluster(spaces.points(np.vstack([grid, noise])))
    assert adjusted_rand_score(truth, result.labels[:1200]) == 1
    assert result.outliers[1200:].mean() > 0.75 > 0.03 > result.outliers[:1200].mean()


def test_scattered_rows_are_outliers(spaces, blobs):
    grid, truth = blobs([[0, 0], [10, 0]], 500)
    scattered = np.random.default_rng(0).uniform(-40_000, 40_000, (12, 2))
    result = cluster(spaces.points(np.vstack([grid, scattered])))
    assert adjusted_rand_score(truth, result.labels[:1000]) == 1
    assert result.outliers[1000:].mean() > 0.8 > 0.03 > result.outliers[:1000].mean()


def test_fewer_clusters_than_groups_joins_the_closest(spaces, blobs):
    grid, truth = blobs([[0, 0], [20, 0], [200, 0], [220, 0]], 100)
    result = cluster(spaces.points(grid), clusters=2)
    assert adjusted_rand_score(truth // 2, result.labels) == 1


def test_more_clusters_than_groups_splits_them(spaces, blobs):
    grid, truth = blobs([[0, 0], [20, 0]], 300)
    result = cluster(spaces.points(grid), clusters=5)
    assert len(set(zip(truth, result.labels, strict=True))) == result.count == 5


def test_memory_grows_with_the_rows_not_their_pairs(spaces, blobs):
    space = spaces.points(blobs(20 * np.eye(8), 4000)[0])
    tracemalloc.start()
    cluster(space, clusters=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(space) ** 2 / 2


def test_quality_on_the_public_sets(spaces, shared_data):
    scores = {}
    for path in (shared_data / "points").glob("*.data.gz"):
        name = path.name.removesuffix(".data.gz")
        values, truth = np.loadtxt(path), np.loadtxt(path.with_name(f"{name}.labels0.gz"))
        space, known = spaces.points(values * 2**20 / np.abs(values).max()), truth > 0
        scores[name] = [
            adjusted_rand_score(truth[known], cluster(space, clusters=clusters).labels[known])
            for clusters in (None, len(set(truth[known])))
        ]
    without_k, with_k = np.mean(list(scores.values()), axis=0)
    assert without_k >= 0.76
    assert with_k >= 0.80
    assert min(scores["sipu_d31"] + scores["sipu_r15"]) > 0.9


@pytest.mark.parametrize("size", [2, 4, 9, 20])
@pytest.mark.parametrize("clusters", [None, 2])
def test_an_extreme_row_moves_nothing_in_a_small_table(spaces, blobs, size, clusters):
    grid, _ = blobs([[0, 0], [6, 0]], size)
    without = cluster(spaces.points(grid), clusters=clusters)
    result = cluster(spaces.points(np.vstack([grid, [1e15, 0]])), clusters=clusters)
    assert adjusted_rand_score(without.labels, result.labels[:-1]) == 1
    assert result.outliers.tolist() == [*without.outliers, True]


def test_a_long_tail_is_no_cluster_of_its_own(spaces):
    values = np.random.default_rng(1).lognormal(size=(100_000, 2))
    assert cluster(spaces.points(values * 2e4)).count == 1


@pytest.mark.parametrize("clusters", [None, 4])
def test_many_small_separate_groups(spaces, blobs, clusters):
    sizes = [200] + [25] * 1199
    grid, truth = blobs(40 * np.mgrid[:40, :30].reshape(2, -1).T, sizes)
    result = cluster(spaces.points(grid), clusters=clusters)
    assert result.outliers.mean() < 0.01
    assert result.count == pytest.approx(clusters or len(sizes), rel=0.01)
    assert len(set(zip(truth, result.labels, strict=True))) < 1.15 * len(sizes)


@pytest.mark.parametrize(
    "grid",
    [
        np.eye(100),
        np.mgrid[:40, :40].reshape(2, -1).T,
        np.random.default_rng(0).integers(2, size=(20_000, 20)),
    ],
    ids=["equidistant", "lattice", "yes or no"],
)
def test_ties_alone_make_neither_clusters_nor_outliers(spaces, grid):
    result = cluster(spaces.points(grid))
    assert result.count == 1
    assert not result.outliers.any()
