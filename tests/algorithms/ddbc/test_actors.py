"""The actors on a bad network."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netsim import run_scenario, transitions

EXCHANGES = "broker", "parallel", "sequential", "mobile"


@pytest.fixture(scope="module")
def layouts(ddbc, blobs, cut):
    """For each exchange, tables and their fault-free results."""
    table = blobs(36) | {"key": [n % 3 for n in range(36)]}
    vertical = {"a": cut(table, "key x"), "b": cut(table, "key y", slice(6))}
    mixed = {
        "a": cut(table, "id x", slice(20)),
        "b": cut(table, "id y z"),
        "c": cut(table, "id x", slice(20, None)),
    }
    tables = dict.fromkeys(EXCHANGES, vertical) | {"broker": mixed}
    return {name: (each, ddbc(each, exchange=name).table) for name, each in tables.items()}


def attempt(ddbc, layouts, exchange, **options):
    tables, expected = layouts[exchange]
    run = ddbc(tables, {"check": False, **options}, exchange=exchange)
    return run.status, str(run.table) == str(expected)


@settings(max_examples=25)
@given(st.sampled_from(EXCHANGES), st.integers(0, 10**6))
def test_delay_duplicates_and_disorder_change_nothing(ddbc, layouts, exchange, seed):
    faults = {"asynchronous": True, "duplicate": 0.3}
    assert attempt(ddbc, layouts, exchange, faults=faults, seed=seed) == ("ok", True)


@settings(max_examples=25)
@given(st.sampled_from(EXCHANGES), st.integers(0, 10**6), st.sampled_from([0.003, 0.02, 0.2]))
def test_under_loss_they_end_right_or_give_up(ddbc, layouts, exchange, seed, loss):
    faults = {"loss": loss, "delay": [0, 2], "duplicate": 0.1}
    status, right = attempt(ddbc, layouts, exchange, faults=faults, seed=seed)
    assert status == "gave up" or (status == "ok" and right)


@pytest.mark.parametrize("exchange", ["broker", "mobile"])
@pytest.mark.parametrize("restarts", [False, True])
def test_after_a_crash_they_end_right_or_give_up(ddbc, layouts, exchange, restarts):
    whole = ddbc(layouts[exchange][0], exchange=exchange)
    outcomes = set()
    for victim in whole.network.ids:
        for round in {
            *range(9),
            *range(9, whole.rounds, 13),
            *range(whole.rounds - 4, whole.rounds + 1),
        }:
            schedule = [{"round": round, "crash": [victim]}]
            schedule += [{"round": round + 1, "restart": [victim]}] * restarts
            status, right = attempt(ddbc, layouts, exchange, faults={"schedule": schedule})
            outcomes.add(status if status != "ok" else right)
    assert outcomes - {True} == {"gave up"}


@pytest.mark.parametrize("exchange", EXCHANGES)
def test_reliable_links_hide_a_fifth_lost(ddbc, layouts, exchange):
    options = {"faults": {"loss": 0.2}, "reliable": True}
    assert attempt(ddbc, layouts, exchange, **options) == ("ok", True)


def test_the_lossy_scenario(scenarios, tmp_path):
    lossy = run_scenario(scenarios / "ddbc-lossy.yaml", out=tmp_path / "lossy")
    clean = run_scenario(scenarios / "ddbc-vertical.yaml", out=tmp_path / "clean")
    assert lossy.ok
    assert lossy.results() == clean.results()
    bare = run_scenario(
        scenarios / "ddbc-lossy.yaml", out=tmp_path / "bare", overrides={"reliable": False}
    )
    assert bare.status == "gave up"


@pytest.mark.parametrize("exchange", ["broker", "parallel"])
def test_each_role_goes_through_the_states_of_its_diagram(ddbc, layouts, exchange):
    run = ddbc(layouts[exchange][0], exchange=exchange)
    for role in set(run.roles.values()):
        drawn = {(a, b) for a, ends in transitions(role).items() for b in ends if b != "finish"}
        assert drawn == {(a, b) for kind, a, b in run.transitions if kind is role and a != "run"}
