import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group
from sklearn.decomposition import FastICA

from algorithms.ddbc.audit import geometry


def likeness(found, true):
    """For each true column, its best correlation with a found one."""
    return np.abs(np.corrcoef(found.T, true.T)[: found.shape[1], found.shape[1] :]).max(axis=0)


@given(st.integers(1, 30), st.integers(1, 5), st.integers(0, 99))
def test_classical_scaling_keeps_every_distance(count, dimensions, seed):
    points = np.random.default_rng(seed).integers(-(2**20), 2**20, (count, dimensions))
    found = geometry.classical_scaling(cdist(points, points, "sqeuclidean"))
    assert found.shape[1] == min(dimensions, count - 1)
    np.testing.assert_allclose(cdist(found, found), cdist(points, points), rtol=1e-6)


def test_independent_components_are_scikit_learns():
    rng = np.random.default_rng(0)
    columns = [rng.uniform(size=3000), rng.exponential(size=3000), rng.laplace(size=3000)]
    cloud = np.column_stack(columns) @ ortho_group.rvs(3, random_state=0)
    reference = FastICA(random_state=0, tol=1e-8).fit_transform(cloud)
    assert likeness(geometry.independent_components(cloud), reference).min() > 0.9999


def test_only_rows_that_differ_in_one_column_give_an_axis_away():
    rng, rotation = np.random.default_rng(0), ortho_group.rvs(3, random_state=0)
    cells = rng.integers(2**20, size=(600, 3))
    assert geometry.along_repeated_directions(cells @ rotation).shape == (600, 0)
    cells[:, :2] = cells[np.arange(600) % 200, :2]
    found = geometry.along_repeated_directions(cells @ rotation)
    assert likeness(found, cells)[2] > 1 - 1e-9
