from statistics import fmean

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from netsim import simulate

graphs = st.builds(nx.gnp_random_graph, st.integers(1, 30), st.floats(0, 0.3), st.integers(0, 99))


def ari(graph, attribute, groups):
    label = {id: number for number, group in enumerate(groups) for id in group}
    return adjusted_rand_score(
        [graph.nodes[id][attribute] for id in graph], [label[id] for id in graph]
    )


def test_two_triangles_and_a_lone_node(groups):
    graph = nx.Graph(["ab", "bc", "ca", "de", "ef", "fd"])
    graph.add_node("g")
    assert groups(graph) == set(map(frozenset, ["abc", "def", "g"]))
    graph.add_edge("a", "d")
    assert groups(graph) == set(map(frozenset, ["abc", "def", "g"]))


@pytest.mark.parametrize(
    "graph",
    [nx.complete_graph(12), nx.star_graph(9), nx.gnp_random_graph(150, 0.1, seed=1)],
    ids=["clique", "star", "random"],
)
def test_a_graph_without_communities_stays_whole(groups, graph):
    assert len(groups(graph)) == 1


@pytest.mark.parametrize("blocks", [(4, 30, 0.9, 0.35), (2, 60, 0.7, 0.4)])
def test_dense_communities_with_much_contact_between_them(groups, blocks):
    graph = nx.planted_partition_graph(*blocks, seed=1)
    assert ari(graph, "block", groups(graph)) > 0.9


def test_moves_do_not_let_one_group_swallow_a_dense_network(groups):
    graph = nx.planted_partition_graph(10, 25, 0.7, 0.2, seed=1)
    assert all(max(map(len, groups(graph, seed))) <= 75 for seed in range(3))


def test_a_community_of_half_the_network_stays_whole_beside_small_ones(groups):
    sizes = [400, 200, 100, 50, 25, 12, 12]
    chances = [
        [10.2 / (size - 1) if a == b else 0.0026 for b in range(7)] for a, size in enumerate(sizes)
    ]
    graph = nx.stochastic_block_model(sizes, chances, seed=3)
    assert ari(graph, "block", groups(graph)) > 0.95


def test_a_long_ring_of_cliques_has_no_resolution_limit(groups):
    cliques = {frozenset(range(start, start + 6)) for start in range(0, 360, 6)}
    assert groups(nx.ring_of_cliques(60, 6)) == cliques


@settings(max_examples=30)
@given(graphs, st.integers(0, 99))
def test_every_group_is_connected(groups, graph, seed):
    assert all(nx.is_connected(graph.subgraph(group)) for group in groups(graph, seed))


def test_real_groups_beat_louvain(labelled, groups):
    graphs = [network.to_graph() for network in labelled.values()]
    ours = fmean(ari(graph, "truth", groups(graph)) for graph in graphs)
    louvain = fmean(ari(g, "truth", nx.community.louvain_communities(g, seed=0)) for g in graphs)
    assert ours >= max(0.85, louvain)


@pytest.mark.parametrize(("inside", "least"), [(0.9, 0.95), (0.7, 0.9)])
def test_planted_groups_come_from_the_vectors_and_moves_refine_them(inside, least):
    graph = nx.planted_partition_graph(8, 125, 10 * inside / 124, 10 * (1 - inside) / 875, seed=1)
    run = simulate(graph, "spectral", params={"compare": "block"})
    measures = run.protocol.measures(run)
    assert 0.6 < measures["ari_before_moves"] < measures["ari"]
    assert measures["ari"] >= least
    assert measures["modularity_before_moves"] < measures["modularity"]


def test_without_moves_the_groups_are_those_of_the_splits(partition):
    graph = nx.planted_partition_graph(4, 30, 0.25, 0.03, seed=1)
    moved, still = (simulate(graph, "spectral", params={"moves": moves}) for moves in (16, 0))
    assert partition(moved) != partition(still)
    splits = [member.before_moves for member in moved.results.values()]
    assert adjusted_rand_score(splits, [member.group for member in still.results.values()]) == 1


def test_contact_time_changes_the_groups(groups):
    rooks = nx.cartesian_product(nx.complete_graph(5), nx.complete_graph(5))
    for axis in 0, 1:
        for a, b in rooks.edges:
            rooks.edges[a, b]["weight"] = 1 if a[axis] == b[axis] else 1 / 16
        lines = {frozenset(id for id in rooks if id[axis] == line) for line in range(5)}
        assert groups(rooks) == lines


def test_people_at_higher_risk_get_smaller_groups(groups):
    ring = nx.watts_strogatz_graph(240, 6, 0)
    for frail in range(120), range(120, 240):
        nx.set_node_attributes(ring, {id: 1 if id in frail else 1 / 6 for id in ring}, "risk")
        size = {id: len(group) for group in groups(ring) for id in group}
        others = set(ring).difference(frail)
        assert 1.1 * fmean(map(size.get, frail)) < fmean(map(size.get, others))


def test_a_higher_resolution_gives_more_groups(groups):
    grid = nx.grid_2d_graph(12, 12)
    assert len(groups(grid, resolution=0.5)) < len(groups(grid, resolution=2))


@settings(max_examples=20)
@given(graphs, st.integers(1, 8))
def test_a_largest_size_always_holds(groups, graph, most):
    assert max(map(len, groups(graph, max_size=most))) <= most


@settings(max_examples=20)
@given(graphs, st.integers(2, 40))
def test_a_smallest_size_holds_wherever_the_component_allows(groups, graph, least):
    for group in groups(graph, min_size=least):
        assert len(group) >= min(least, len(nx.node_connected_component(graph, min(group))))


def test_a_clique_is_cut_evenly_to_the_largest_size(groups):
    assert sorted(map(len, groups(nx.complete_graph(21), max_size=8))) == [7, 7, 7]


def test_both_sizes_on_a_real_graph(labelled, groups):
    office = labelled["office"].to_graph()
    office.remove_nodes_from(list(nx.isolates(office)))
    sizes = [len(group) for group in groups(office, min_size=15, max_size=30)]
    assert 15 <= min(sizes) <= max(sizes) <= 30


def test_sizes_that_cannot_be_met_fail_the_check():
    params = {"min_size": 2, "max_size": 3}
    run = simulate(nx.star_graph(6), "spectral", params=params, strict=False)
    assert (run.status, run.ok) == ("ok", False)
    assert "Lower min_size or raise max_size" in run.describe()
