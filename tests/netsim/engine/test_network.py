import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import InputError, Network

names = st.sampled_from(["b", "a", "10", "9", "Ana María"])


@given(st.lists(st.tuples(names, names, st.sampled_from([0, 0.5, 3]))))
def test_a_graph_survives_without_its_loops_and_empty_links(links):
    graph = nx.Graph()
    graph.add_node("a", age=3)
    graph.add_weighted_edges_from(links)
    network = Network.from_graph(graph)
    graph.remove_edges_from([(a, b) for a, b, w in graph.edges(data="weight") if a == b or not w])
    assert network.ids == sorted(graph)
    assert nx.utils.graphs_equal(network.to_graph(), graph)
    assert (network.adjacency() != nx.to_scipy_sparse_array(graph, network.ids)).nnz == 0


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        (nx.DiGraph([(0, 1)]), "DiGraph"),
        (nx.Graph([(0, 1, {"weight": -2})]), "0-1 has weight -2"),
        (nx.Graph([(0, 1, {"weight": float("nan")})]), "weight nan"),
        (nx.Graph([(0, 1, {"weight": "heavy"})]), "weight 'heavy'"),
        (nx.Graph([(1, "1")]), "both written 1"),
    ],
)
def test_a_graph_outside_the_model_is_refused(graph, words):
    with pytest.raises(InputError, match=words):
        Network.from_graph(graph)
