import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import InputError, simulate


@given(st.integers(1, 8), st.floats(0, 1), st.integers(0, 99))
def test_every_node_reaches_the_mean_of_its_component(size, density, seed):
    graph = nx.gnp_random_graph(size, density, seed)
    values = np.random.default_rng(seed).normal(size=size)
    nx.set_node_attributes(graph, dict(enumerate(values.tolist())), "value")
    run = simulate(graph, "average", params={"rounds": 500})
    for component in map(list, nx.connected_components(graph)):
        assert [run.results[id] for id in component] == pytest.approx(
            [values[component].mean()] * len(component), abs=1e-8
        )
    assert run.messages == 501 * 2 * graph.size()
    assert run.protocol.measures(run)["distance_from_mean"] < 1e-8


def test_the_check_notices_loss():
    graph = nx.cycle_graph(5)
    nx.set_node_attributes(graph, 1, "value")
    run = simulate(graph, "average", faults={"loss": 0.1}, strict=False)
    assert (run.status, run.ok) == ("ok", False)


def test_a_node_without_a_value_is_named():
    graph = nx.path_graph(2)
    graph.nodes[0]["value"] = 1
    with pytest.raises(InputError, match="node 1 has no value"):
        simulate(graph, "average")
