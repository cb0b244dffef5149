"""Each classic against networkx, and its rounds and messages against the textbook bounds."""

from math import log2

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import InputError, simulate
from netsim.testing.cases import connected_graphs

connected = connected_graphs(12)
any_graph = st.builds(nx.gnp_random_graph, st.integers(1, 12), st.floats(0, 1), st.integers(0, 99))
seeds = st.integers(0, 999)


@given(connected)
def test_flooding(graph):
    run = simulate(graph, "flooding")
    assert run.results == nx.shortest_path_length(graph, 0)
    assert graph.size() <= run.messages <= 2 * graph.size() - (len(graph) - 1)
    assert run.rounds == nx.eccentricity(graph, 0)


@given(connected)
def test_breadth_first_tree(graph):
    run = simulate(graph, "breadth_first")
    tree = nx.Graph((id, child) for id, place in run.results.items() for child in place.children)
    tree.add_node(0)
    assert nx.is_tree(tree)
    assert nx.shortest_path_length(tree, 0) == nx.shortest_path_length(graph, 0)
    assert run.messages == 2 * graph.size()
    assert run.rounds <= nx.eccentricity(graph, 0) + 1


@given(connected)
def test_leader_election(graph):
    run = simulate(graph, "leader_election", knows=["diameter"])
    assert set(run.results.values()) == {max(graph)}
    assert run.rounds == nx.diameter(graph)
    assert run.messages <= 2 * graph.size() * nx.diameter(graph)


@pytest.mark.parametrize("size", [16, 128])
def test_push_sum_needs_logarithmic_rounds_on_a_complete_graph(size):
    graph = nx.complete_graph(size)
    nx.set_node_attributes(graph, {id: id for id in graph}, "value")
    rounds = round(3 * (log2(size) + log2(1e6)))
    run = simulate(graph, "push_sum", params={"rounds": rounds})
    assert list(run.results.values()) == pytest.approx([(size - 1) / 2] * size, rel=1e-6)
    assert run.messages == size * rounds
    lossy = simulate(graph, "push_sum", faults={"loss": 0.05}, strict=False)
    assert lossy.status == "broken invariant"


@given(any_graph, seeds)
def test_luby_finds_a_maximal_independent_set(graph, seed):
    members = {id for id, joined in simulate(graph, "luby", seed=seed).results.items() if joined}
    assert graph.subgraph(members).size() == 0
    assert nx.is_dominating_set(graph, members)


@pytest.mark.parametrize("size", [30, 3000])
def test_luby_needs_logarithmic_phases_and_linear_messages(size):
    graph = nx.random_regular_graph(6, size, seed=1)
    run = simulate(graph, "luby")
    assert run.rounds <= 2 * log2(size)
    assert run.messages <= 8 * graph.size()


@given(connected, st.randoms(), st.booleans())
def test_bellman_ford(graph, random, asynchronous):
    nx.set_edge_attributes(graph, {link: random.randint(1, 20) for link in graph.edges}, "weight")
    run = simulate(graph, "bellman_ford", faults={"asynchronous": asynchronous})
    distances = {id: route.distance for id, route in run.results.items()}
    assert distances == nx.single_source_dijkstra_path_length(graph, 0)
    if not asynchronous:
        assert run.rounds <= len(graph)
        assert run.messages <= 2 * graph.size() * (len(graph) - 1)


@given(st.lists(st.integers(0, 4), max_size=3), seeds)
def test_consensus_survives_its_crashes(crash_rounds, seed):
    steps = [{"round": r, "crash": id, "midway": True} for id, r in enumerate(crash_rounds)]
    options = {"params": {"crashes": len(steps)}, "faults": {"schedule": steps}, "seed": seed}
    run = simulate(nx.complete_graph(5), "crash_consensus", **options)
    assert len(set(run.results.values())) == 1
    assert run.rounds == len(steps) + 1
    assert run.messages <= (len(steps) + 1) * 5 * 4


@pytest.mark.parametrize("name", ["flooding", "breadth_first", "leader_election", "bellman_ford"])
def test_each_component_is_by_itself_and_loss_fails_the_run(name):
    graph = nx.disjoint_union(nx.path_graph(3), nx.path_graph(2))
    assert simulate(graph, name, knows=["diameter"]).checks[0].holds
    assert not simulate(graph, name, knows=["diameter"], faults={"loss": 1}, strict=False).ok


def test_input_that_a_classic_cannot_use_is_refused():
    with pytest.raises(InputError, match="source 9 is not a node"):
        simulate(nx.path_graph(3), "flooding", params={"source": 9})
    with pytest.raises(InputError, match="complete_graph"):
        simulate(nx.path_graph(3), "crash_consensus")
