import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from algorithms.contacts import age_risk
from netsim import InputError
from netsim.topology import load_network


def shares(network, column):
    """Of the contacts outside the home, the share between people alike in this column."""
    first, second, _ = network.links()
    home, values = np.array(network.attrs["household"]), np.array(network.attrs[column])
    return np.mean((values[first] == values[second])[home[first] != home[second]])


@pytest.mark.parametrize("inside", [0.9, 0.5])
def test_contacts_lie_where_they_are_asked_to(inside):
    network = load_network(1, population={"in_community": inside})
    assert shares(network, "community") == pytest.approx(inside, abs=0.03)
    assert shares(network, "district") == pytest.approx(1 - inside, abs=0.04)
    assert np.diff(network.starts).mean() == pytest.approx(12 + 2.7, abs=1)


def test_distant_contacts_ignore_both():
    network = load_network(1, population={"in_community": 0, "anywhere": 1})
    assert max(shares(network, "community"), shares(network, "district")) < 0.05


def test_communities_cut_across_districts():
    attrs = load_network(1, population={}).attrs
    assert len(set(attrs["district"])) == len(set(attrs["community"])) == 32
    assert abs(adjusted_rand_score(attrs["district"], attrs["community"])) < 0.03
    assert attrs["risk"] == [age_risk(age) for age in attrs["age"]]
    assert len(set(attrs["risk"])) == 6


def test_movers_change_contacts_and_keep_their_number():
    network = load_network(1, population={"people": 2000, "communities": 8, "movers": 0.1})
    assert len(network.periods) == 8
    kept = [shares(month, "community") for month in network.periods]
    assert kept == sorted(kept, reverse=True)
    assert kept[1] == pytest.approx(0.9 * 0.9**2, abs=0.07)
    first, *_, last = (np.diff(month.starts) for month in network.periods)
    assert last.mean() == pytest.approx(first.mean(), rel=0.02)
    assert last.std() == pytest.approx(first.std(), rel=0.1)


@given(
    people=st.integers(1, 40),
    household_size=st.floats(1, 8),
    districts=st.integers(1, 50),
    communities=st.integers(1, 50),
    contacts=st.floats(0, 20),
    movers=st.sampled_from([0, 0.3, 1]),
)
def test_any_population_is_a_simple_graph_of_whole_households(**keys):
    network = load_network(3, population=keys)
    graph = network.to_graph()
    assert len(graph) == keys["people"]
    assert 2 * graph.size() == len(network.targets)
    assert not nx.number_of_selfloops(graph)
    for a, one in graph.nodes(data=True):
        for b, other in graph.nodes(data=True):
            if a < b and one["household"] == other["household"]:
                assert graph[a][b]["weight"] == 1
                assert (one["district"], one["community"]) == (
                    other["district"],
                    other["community"],
                )


@pytest.mark.parametrize(
    ("keys", "message"), [({"people": 10**9}, "links"), ({"anywhere": 0.5}, "add up to 1")]
)
def test_refusals(keys, message):
    with pytest.raises(InputError, match=message):
        load_network(population=keys)
