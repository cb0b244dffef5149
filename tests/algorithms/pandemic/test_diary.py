import networkx as nx
import numpy as np
import pytest

from algorithms.pandemic.diary import diary_of
from algorithms.pandemic.params import Params
from netsim import InputError, Network
from netsim.topology import load_network

ROWS = [(5, 0, 1, 10), (5, 1, 0, 20), (6, 0, 2, 3), (8, 0, 3, 300)]


def met(diary, day):
    _, others, hours = diary.meetings(day, np.array([0]))
    return dict(zip(others.tolist(), (60 * hours).round(6).tolist(), strict=True))


@pytest.mark.parametrize(
    ("repeat", "days"),
    [("cycle", "2-312-312"), ("weekly", "2-3---12-"), ("never", "2-3------")],
)
def test_a_short_file_repeats_as_told(recording, repeat, days):
    diary = diary_of(recording(4, ROWS), Params(repeat=repeat))
    expected = {"1": {1: 30}, "2": {2: 3}, "3": {3: 300}, "-": {}}
    assert [met(diary, day) for day in range(9)] == [expected[day] for day in days]


def test_groups_see_only_the_remembered_past(recording):
    diary = diary_of(recording(4, ROWS), Params(repeat="never", memory=3))
    seen = [diary.seen_before(day).to_graph()[0] for day in range(4)]
    assert [list(links) for links in seen] == [[1], [1, 2], [1, 2], [2, 3]]
    assert [link["weight"] for link in seen[3].values()] == [1 / 16, 1]


def test_tracing_takes_long_and_recent_contacts(recording):
    diary = diary_of(recording(4, ROWS), Params(repeat="never", tracing={"days": 2}))
    traced = [diary.traced(day, np.array([0]))[1].tolist() for day in range(6)]
    assert traced == [[1], [1], [], [3], [3], []]


@pytest.mark.parametrize(
    ("weight", "unit", "minutes"),
    [
        (1 / 8, None, 10),
        (1 / 8, "hours", 7.5),
        (3, None, 180),
        (3, "minutes", 3),
        (6, "seconds", 0.1),
    ],
)
def test_weights_become_time(weight, unit, minutes):
    network = Network.from_links([0, 1], [0], [1], [weight])
    assert met(diary_of(network, Params(weight_unit=unit)), 100) == {1: minutes}


def test_other_weights_are_not_taken_for_table_3():
    with pytest.raises(InputError, match="has the weight 4"):
        diary_of(Network.from_graph(nx.karate_club_graph()), Params(weight_unit="table"))


def test_months_follow_each_other_and_the_last_stays():
    network = load_network(population={"people": 50, "movers": 1, "months": 2, "communities": 3})
    diary = diary_of(network, Params())
    first, second = (set(month.to_graph()[0]) for month in network.periods)
    assert first != second
    assert [set(met(diary, day)) for day in (28, 29, 200)] == [first, second, second]
    assert [diary.seen_before(day) for day in (29, 30)] == list(network.periods)
