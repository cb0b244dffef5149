import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algorithms.spectral.bisection import accelerated
from netsim import Simulation, simulate
from netsim.topology import load_network

SOLVERS = ["accelerated", "power"]


def bisect(graph, solver="accelerated", seed=0, strict=True, **params):
    params |= {"grouping": "bisection", "solver": solver}
    return simulate(graph, "spectral", params=params, seed=seed, strict=strict)


def papers_laplacian(graph):
    root = np.sqrt([graph.nodes[id].get("risk", 1) for id in graph])
    return nx.laplacian_matrix(graph).toarray() / np.outer(root, root)


def weighted(graph, decades, seed, scale=1.0):
    rng = np.random.default_rng(seed)
    for link in graph.edges.values():
        link["weight"] = scale * 10 ** rng.uniform(0, decades)
    for node in graph.nodes.values():
        node["risk"] = 10 ** rng.uniform(-decades, 0)
    return graph


def test_every_connected_graph_of_up_to_seven_nodes():
    graphs = [graph for graph in nx.graph_atlas_g()[2:] if nx.is_connected(graph)]
    (signs, _) = bisect(nx.disjoint_union_all(graphs)).checks
    assert signs.detail == "0 wrong in 995 splits"


def test_power_iteration_on_every_connected_graph_of_up_to_five_nodes():
    graphs = [graph for graph in nx.graph_atlas_g()[2:53] if nx.is_connected(graph)]
    assert bisect(nx.disjoint_union_all(graphs), "power").checks[0].detail == "0 wrong in 30 splits"


@settings(max_examples=25)
@given(st.integers(2, 30), st.integers(0, 999), st.sampled_from([1e-12, 1, 1e12]))
def test_weights_over_six_decades_at_any_scale(size, seed, scale):
    graph = weighted(nx.gnp_random_graph(size, 3 / size, seed=seed), 6, seed, scale)
    assert bisect(graph, seed=seed).ok


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("seed", range(3))
def test_the_split_is_that_of_equation_4(groups, solver, seed):
    graph = weighted(nx.connected_watts_strogatz_graph(20, 4, 0.5, seed=seed), 1, seed)
    positive = np.linalg.eigh(papers_laplacian(graph))[1][:, 1] > 0
    expected = {frozenset(np.flatnonzero(side).tolist()) for side in (positive, ~positive)}
    assert groups(graph, grouping="bisection", solver=solver) == expected


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    "graph",
    [nx.grid_2d_graph(4, 4), nx.cycle_graph(8), nx.complete_graph(5), nx.path_graph(3)],
    ids=["grid", "cycle", "K5", "path"],
)
def test_a_repeated_eigenvalue_or_a_zero_entry_still_gives_two_groups(groups, solver, graph):
    assert len(groups(graph, grouping="bisection", solver=solver)) == 2


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_small_tree(groups, solver):
    tree = nx.Graph(["ab", "bc", "cd", "ce", "bf"])
    assert groups(tree, depth=1, solver=solver) == {frozenset("abf"), frozenset("cde")}


@pytest.mark.parametrize("solver", SOLVERS)
def test_depth_recurses_in_each_component(groups, solver):
    graph = nx.disjoint_union_all([nx.path_graph(8), nx.path_graph(2), nx.empty_graph(1)])
    expected = [{0, 1}, {2, 3}, {4, 5}, {6, 7}, {8}, {9}, {10}]
    assert groups(graph, depth=2, solver=solver) == set(map(frozenset, expected))


def test_the_smaller_block_of_a_crowd_finds_the_same_split(groups, monkeypatch):
    graph = nx.les_miserables_graph()
    expected = groups(graph, depth=1)
    monkeypatch.setattr(accelerated, "_CROWD", 10)
    assert groups(graph, depth=1) == expected


def test_it_says_when_it_has_not_converged():
    run = bisect(nx.karate_club_graph(), max_passes=2, strict=False)
    assert run.status == "gave up"
    assert "34 phones has not converged in 2 passes" in run.describe()


def test_real_contact_graphs(labelled, shared_data):
    malawi = load_network(contacts=shared_data / "contacts" / "tnet_malawi_pilot.csv.gz")
    for network in *labelled.values(), malawi:
        assert bisect(network).rounds < 1000


def test_power_iteration_bisects_the_office(labelled):
    assert 30_000 < bisect(labelled["office"], "power").rounds < 300_000


def test_printed_is_algorithm_1_in_matrix_form():
    graph, t0 = weighted(nx.cycle_graph(7), 0.5, 1), 12
    simulation = Simulation(graph, "spectral", params={"solver": "printed", "iterations": t0})
    streams = [actor.stream("start 0") for actor in simulation.actors.values()]
    y, x = np.array([[stream.random(), stream.random()] for stream in streams]).T
    laplacian, power = papers_laplacian(graph), np.linalg.matrix_power
    top = (power(laplacian, t0) @ y) / (power(laplacian, t0 - 1) @ y)
    f = [power(np.eye(7) - laplacian / top[:, None], t0 - back) @ x for back in range(3)]
    beta, gamma = f[0] - f[1], f[1] - f[2]
    expected = beta * (gamma / beta) ** (t0 - 1)

    results = simulation.finish().results
    assert [results[id].cuts[0][1] for id in graph] == pytest.approx(expected, rel=1e-6)
    assert [results[id].group for id in graph] == ["1" if u > 0 else "2" for u in expected]


def test_printed_is_right_on_an_easy_graph():
    assert bisect(nx.barbell_graph(5, 0), "printed").ok


def test_the_check_reports_the_overflow_of_the_printed_solver():
    path = nx.path_graph(6)
    nx.set_edge_attributes(path, 3600, "weight")
    signs, _ = bisect(path, "printed", strict=False).checks
    assert not signs.holds
    assert "6 entries overflowed" in signs.detail


def test_the_check_reports_that_printed_labels_span_components():
    two = nx.disjoint_union(nx.barbell_graph(5, 0), nx.barbell_graph(5, 0))
    signs, labels = bisect(two, "printed", strict=False).checks
    assert (signs.holds, labels.holds) == (True, False)
