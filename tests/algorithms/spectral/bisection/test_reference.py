import networkx as nx
import numpy as np
import pytest

from algorithms.spectral.bisection import reference
from algorithms.spectral.bisection.reference import fiedler_vector, wrong_signs


def links_of(graph):
    return nx.to_scipy_sparse_array(graph, dtype=float)


@pytest.mark.parametrize("size", [2, 3, 50, 2500])
def test_a_paths_vector_is_a_cosine(size):
    z = fiedler_vector(links_of(nx.path_graph(size)), np.ones(size))
    cosine = np.cos(np.pi * (np.arange(size) + 0.5) / size)
    assert abs(z @ cosine) == pytest.approx(np.linalg.norm(cosine))


def test_a_large_well_knit_graph_is_cut_between_its_halves():
    graph = nx.disjoint_union_all(nx.random_regular_graph(6, 1100, seed=s) for s in (1, 2))
    graph.add_edge(0, 1100)
    positive = fiedler_vector(links_of(graph), np.ones(2200)) > 0
    assert {positive[:1100].sum(), positive[1100:].sum()} == {0, 1100}


def test_only_a_vector_of_the_repeated_eigenvalue_is_accepted():
    links, risk, angle = links_of(nx.cycle_graph(8)), np.ones(8), np.arange(8) * np.pi / 4
    for turn in np.linspace(0.1, 3, 5):
        right, faster = np.cos(angle + turn), np.cos(2 * angle + turn)
        assert wrong_signs(links, risk, right > 0, right) == 0
        assert wrong_signs(links, risk, faster > 0, faster) > 0


def test_one_wrong_sign_is_counted():
    z = np.cos(np.pi * (np.arange(10) + 0.5) / 10)
    z[4] *= -1
    assert wrong_signs(links_of(nx.path_graph(10)), np.ones(10), z > 0, z) == 1


def test_iteration_and_factors_agree_on_a_large_graph_with_hubs(monkeypatch):
    links = 1e6 * links_of(nx.barabasi_albert_graph(2200, 3, seed=1))
    risk = np.random.default_rng(1).uniform(0.1, 1, 2200)
    with monkeypatch.context() as patch:
        patch.delattr(reference, "_by_factors")
        iterated = fiedler_vector(links, risk)
    monkeypatch.setattr(reference, "_ALWAYS_FACTORIZED", 3000)
    assert abs(risk @ (iterated * fiedler_vector(links, risk))) == pytest.approx(1, abs=1e-12)
