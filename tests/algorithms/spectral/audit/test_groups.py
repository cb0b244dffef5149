import networkx as nx
import pytest


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"moves": 0},
        {"min_size": 5},
        {"grouping": "bisection"},
        {"depth": 2},
        {"solver": "power"},
        {"solver": "printed"},
    ],
    ids=str,
)
def test_a_phone_knows_which_neighbours_share_its_group(watched, params):
    graph = nx.planted_partition_graph(4, 12, 0.7, 0.08, seed=1)
    findings = {f.about: f for f in watched(graph, **params).audit().findings}
    inside = findings["whether a neighbour is in its group"]
    assert (inside.score, inside.cases) == (pytest.approx(1), 2 * len(graph.edges))
    assert 0.5 <= inside.chance < 0.95
    others = findings["whether two others share a group"]
    assert others.score >= others.chance >= 0.5
