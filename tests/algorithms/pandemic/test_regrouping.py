from itertools import combinations

import networkx as nx
import pytest
from sklearn.metrics import adjusted_rand_score

from netsim.topology import load_network

QUIET = {"decided_by": "authority", "disease": {"r0": 0}}


def test_groups_follow_movers_in_fewer_rounds(pandemic):
    keys = {"people": 400, "communities": 4, "districts": 4, "movers": 0.1, "months": 3}
    network = load_network(1, population=keys)
    warm, cold = (pandemic(network, days=90, regroup_from=f, **QUIET) for f in ("last", "scratch"))
    once = pandemic(network, days=90, regroup_every=None, **QUIET)
    found = nx.community.louvain_communities(network.periods[-1].to_graph(), seed=1)
    reference = [next(n for n, group in enumerate(found) if id in group) for id in network.ids]
    assert adjusted_rand_score(reference, warm.table["group"]) > 0.95
    assert adjusted_rand_score(reference, once.table["group"]) < 0.85
    rounds = warm.measures["rounds_per_regrouping"]
    assert rounds < 0.8 * cold.measures["rounds_per_regrouping"]
    saved = warm.measures["rounds_saved_per_regrouping"]
    assert saved == warm.measures["rounds_of_first_grouping"] - rounds


def classes(day, *bounds):
    """Rows for classes that all meet within, and a brief contact from each to the next."""
    rows = [(day, a, b, 60) for s in bounds for a, b in combinations(range(*s), 2)]
    return rows + [(day, start - 1, start, 1) for start, _ in bounds if start]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([(0, 15), (15, 30), (30, 45)], [(0, 30), (30, 45)]),
        ([(0, 30), (30, 45)], [(0, 15), (15, 30), (30, 45)]),
    ],
    ids=["merge", "split"],
)
def test_groups_merge_and_split(pandemic, recording, before, after):
    network = recording(45, classes(0, *before) + classes(1, *after))
    run = pandemic(network, days=2, regroup_every=1, memory=1, **QUIET)
    truth = [start for start, end in after for _ in range(start, end)]
    assert adjusted_rand_score(truth, run.table["group"]) == 1


def test_vaccination_alone_has_groups_cut_anew(pandemic, town):
    """One community holds the old, and vaccinating them turns the order of risks round."""
    graph = town.to_graph()
    for _, attrs in graph.nodes(data=True):
        attrs["risk"] = 1 if attrs["community"] == 0 else 0.2

    def cuts(per_day):
        params = {"days": 2, "regroup_every": 1, "vaccination": {"per_day": per_day, "start": 1}}
        transitions = pandemic(graph, **params).transitions
        return sum(
            n for (_, a, b), n in transitions.items() if a == "review" and b in ("split", "elect")
        )

    assert cuts(0) == 0
    assert cuts(1 / 3) >= 40
