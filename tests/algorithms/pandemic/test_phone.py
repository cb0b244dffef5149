from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algorithms.pandemic import Pandemic, Policy
from algorithms.pandemic.counting import DailyCount, Subtotal
from netsim import InputError, simulate
from netsim.topology import load_network

BRISK = {"days": 25, "disease": {"first_cases": 6}, "threshold": 0.03, "regroup_every": None}


def outcome(run):
    return {name: np.ma.array(column).tolist() for name, column in run.table.items()}


@pytest.mark.parametrize(
    "params",
    [
        {"policy": "groups"},
        {"policy": "tracing"},
        {"policy": "groups_and_tracing"},
        {"groups": {"depth": 2}},
        {"groups": {"solver": "printed"}},
    ],
    ids=str,
)
def test_phones_decide_as_an_authority_would(pandemic, town, params):
    phones = pandemic(town, **BRISK, **params)
    authority = pandemic(town, decided_by="authority", **BRISK, **params)
    assert outcome(phones) == outcome(authority)
    assert 0 < phones.measures["days_restricted"] < 25
    assert phones.checks
    assert phones.measures["messages_per_phone_day"] == phones.messages / (150 * 25) > 0
    assert "messages_per_phone_day" not in authority.measures


@pytest.mark.parametrize("policy", ["groups", "districts"])
def test_restrictions_follow_from_the_results_table(pandemic, town, policy):
    table = pandemic(town, policy=policy, hold=2, **BRISK).table
    labels = np.array(table.get("group", town.attrs["district"]))
    found = table["found_on"].filled(999)
    for label in set(labels):
        own = found[labels == label]
        alarms = [d for d in range(25) if np.mean((d - 7 < own) & (own <= d)) >= 0.03]
        days = {day for alarm in alarms for day in (alarm, alarm + 1) if day < 25}
        assert set(table["days_restricted"][labels == label]) == {len(days)}
    assert table["days_restricted"].any()


def test_random_groups_have_the_sizes_of_the_real_ones(pandemic, town):
    real, drawn = (pandemic(town, policy=p, **BRISK).table for p in ("groups", "random_groups"))
    assert sorted(real["group"]) == sorted(drawn["group"])
    assert np.mean(np.equal(real["group"], drawn["group"])) < 0.5


def test_subtotals_look_random_and_cost_two_messages_a_day(pandemic, town, recorder):
    seen = recorder()
    run = pandemic(town, options={"observers": [seen]}, **BRISK | {"days": 70})
    values = [send[-1].masked for send in seen.sends if send[4] is Subtotal]
    assert len(set(values)) == len(values) == 70 * (150 - run.measures["groups"])
    bits = np.unpackbits(np.array(values, np.uint64).view(np.uint8)).reshape(-1, 64)
    assert np.abs(bits.mean(axis=0) - 0.5).max() < 0.03
    assert run.traffic.by_state["watch"].messages == 2 * len(values)


@settings(max_examples=25)
@given(size=st.integers(2, 10), extra=st.integers(0, 3), seed=st.integers(0, 999))
def test_only_phones_on_or_between_cycles_give_their_results(size, extra, seed):
    graph = nx.random_labeled_tree(size, seed=seed)
    graph.update(nx.gnm_random_graph(size, extra, seed=seed))
    disease = {"r0": 0, "first_cases": size, "latent_days": 1}
    params = {"days": 2, "disease": disease, "testing": {"found": 1, "delay": 0}}
    run = simulate(graph, "pandemic", params=params, seed=seed)
    core = nx.k_core(graph, 2)
    assert all(run.results[id].cases == len(core) + (id not in core) for id in graph)


def test_the_check_notices_a_wrong_count(pandemic, town, monkeypatch):
    count = DailyCount.of

    async def forgetful(self, flag, day):
        return await count(self, flag and day != 15, day)

    monkeypatch.setattr(DailyCount, "of", forgetful)
    (check,) = pandemic(town, options={"strict": False}, **BRISK).checks
    assert not check.holds
    assert "on day 15" in check.detail


def test_the_check_notices_a_lost_warning(pandemic, town):
    options = {"strict": False, "faults": {"loss": 0.5}}
    (check,) = pandemic(town, options=options, policy="tracing", **BRISK).checks
    assert "had False for True" in check.detail


def test_reliable_links_change_nothing(pandemic, town):
    params = BRISK | {"policy": "groups_and_tracing", "regroup_every": 15}
    options = {"faults": {"loss": 0.2}, "reliable": True}
    assert outcome(pandemic(town, options=options, **params)) == outcome(pandemic(town, **params))


def test_a_crash_ends_the_count_and_gives_no_outcome(pandemic, town):
    last = pandemic(town, **BRISK).rounds
    options = {"strict": False, "faults": {"schedule": [{"round": last - 40, "crash": [7]}]}}
    run = pandemic(town, options=options, **BRISK)
    assert run.status == "gave up"
    assert list(run.measures) == ["days_simulated"]


@settings(max_examples=30)
@given(
    rows=st.lists(
        st.tuples(st.integers(0, 5), st.integers(0, 11), st.integers(1, 11), st.integers(1, 600)),
        min_size=1,
        max_size=60,
    ),
    regroup_every=st.integers(1, 5),
    memory=st.integers(1, 4),
    groups=st.sampled_from([{}, {"min_size": 1}, {"max_size": 4}, {"depth": 1}, {"moves": 0}]),
    repeat=st.sampled_from(["cycle", "weekly", "never"]),
)
def test_counts_and_warnings_are_right_on_any_recording(pandemic, recording, rows, **params):
    network = recording(12, [(day, a, (a + step) % 12, time) for day, a, step, time in rows])
    params |= {"disease": {"transmission": 1, "first_cases": 3}, "vaccination": {"per_day": 0.1}}
    run = pandemic(network, policy="groups_and_tracing", days=12, testing={"delay": 0}, **params)
    assert [check.holds for check in run.checks] == [True, True]


def test_a_school_replayed(pandemic, shared_data):
    (file,) = (f for f in (shared_data / "contacts").glob("primaryschool*") if "meta" not in f.name)
    network = load_network(contacts=str(file))
    run = pandemic(network, days=12, repeat="weekly", disease={"first_cases": 40})
    assert run.measures["contact_time"] == "2 recorded days, repeated every 7"
    assert set(run.table["infected_on"].compressed()) == {0, 6, 7}
    assert run.measures["groups"] >= 5


def shield(view, params):
    return 1 if view.risk >= params.from_risk and view.day >= 10 else 0


class Shielding(Pandemic):
    class Params(Pandemic.Params):
        policies = Pandemic.Params.policies | {"shield": Policy(shield, counts="alone")}
        from_risk: float = 0.5


def test_a_policy_of_ones_own_sees_the_day_and_the_vaccinated_risk(town):
    params = {"policy": "shield", "days": 20, "vaccination": {"start": 16, "per_day": 1}}
    run = simulate(town, Shielding, params=params)
    days = defaultdict(set)
    for risk, own in zip(
        town.attrs["risk"], run.protocol.table(run)["days_restricted"], strict=True
    ):
        days[risk >= 0.5].add(own)
    assert days == {True: {6}, False: {0}}


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"policy": "group"}, "give one of nothing, everyone"),
        ({"policy": "districts", "column": "ward"}, "no node has an attribute 'ward'"),
        ({"household": "family"}, "no node has an attribute 'family'"),
        ({"disease": {"r0": 2, "transmission": 1}}, "not both"),
        ({"disease": {"first_cases": 151}}, "there are 150 people"),
        ({"groups": {"compare": "district"}}, "leave them out"),
        ({"threshold": 5}, "threshold"),
    ],
)
def test_bad_input(pandemic, town, params, message):
    with pytest.raises(InputError, match=message):
        pandemic(town, **params)
