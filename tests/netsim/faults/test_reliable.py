import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import simulate


@given(st.floats(0, 0.7), st.floats(0, 1), st.integers(0, 3), st.integers(0, 99))
def test_actors_see_exactly_the_run_without_faults(beacon, loss, duplicate, delay, seed):
    graph = nx.gnp_random_graph(6, 0.6, seed)
    faults = {"loss": loss, "duplicate": duplicate, "delay": [0, delay], "reorder": True}
    run, plain = (
        simulate(graph, beacon, faults=faults, reliable=True, seed=seed),
        simulate(graph, beacon),
    )
    assert run.results == plain.results
    assert (run.rounds, run.messages, run.bytes) == (plain.rounds, plain.messages, plain.bytes)


def test_retries_and_acknowledgements_follow_the_geometric_law(beacon):
    options = {"params": {"rounds": 100}, "faults": {"loss": 0.2}, "reliable": True}
    run = simulate(nx.complete_graph(12), beacon, **options)
    assert 1 + run.faults["retries"] / run.messages == pytest.approx(1 / 0.8**2, rel=0.02)
    assert run.faults["acknowledgements"] / run.messages == pytest.approx(1 / 0.8, rel=0.02)


def test_a_round_lasts_until_its_acknowledgements_are_in(beacon):
    run = simulate(nx.path_graph(2), beacon, faults={"delay": 2}, reliable=True)
    assert (run.faults["ticks"], run.faults.get("retries", 0)) == (10 * 5, 0)


def test_a_partition_is_waited_out_if_it_is_repaired(beacon):
    schedule = [{"round": 3, "partition": [[0]], "one_way": True}, {"round": 30, "repair": True}]
    run = simulate(nx.path_graph(2), beacon, faults={"schedule": schedule}, reliable=True)
    assert run.results == simulate(nx.path_graph(2), beacon).results
    assert (run.faults["ticks"], run.faults["retries"]) == (37, 2 * 27)


@pytest.mark.parametrize(
    "faults",
    [
        {"schedule": [{"round": 3, "partition": [[0, 1]]}]},
        {"rules": [{"links": [[1, 2]], "rounds": [3, 10**9], "loss": 1}]},
    ],
)
def test_a_link_that_stays_dead_ends_the_run(beacon, faults):
    run = simulate(nx.path_graph(3), beacon, faults=faults, reliable=True, strict=False)
    assert run.describe().startswith("dead link: actor 1, round 3, state run: the link to 2")


def test_crashes_are_not_masked(beacon):
    crash = {"schedule": [{"round": 3, "crash": 1}]}
    run = simulate(nx.path_graph(2), beacon, faults={"loss": 0.3, **crash}, reliable=True)
    assert run.results == simulate(nx.path_graph(2), beacon, faults=crash).results
    assert run.crashed == [1]
