import random

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import fixed_point

from netsim import InputError, Network


@pytest.fixture(scope="module")
def regular():
    return Network.from_graph(nx.random_regular_graph(6, 20_000, seed=1))


@pytest.mark.parametrize(("r0", "infectious_days"), [(1.8, 6), (2.5, 1), (3, 12)])
def test_final_size_follows_the_formula_for_random_graphs(pandemic, regular, r0, infectious_days):
    disease = {"r0": r0, "infectious_days": infectious_days}
    measures = pandemic(regular, policy="nothing", disease=disease, days=250).measures
    passes = r0 / 6
    spared = fixed_point(lambda u: 1 - passes + passes * u**5 * (1 - 1 / 400), 0.1)
    assert measures["infected_at_end"] == 0
    assert measures["share_infected"] == pytest.approx(1 - spared**6, abs=0.015)
    # A case other than the first can't infect the contact that infected it.
    assert measures["reproduction_number"] == pytest.approx(5 * passes, rel=0.1)


def coin_by_coin(graph, rate, remaining, days, rng):
    """A plain SEIR model in which everyone restricts: a coin for each contact and day."""
    poisson = np.random.default_rng(rng.getrandbits(32)).poisson
    spells, caught = {}, rng.sample(list(graph), 3)
    for day in range(days):
        for case, spell in spells.items():
            for other, link in graph[case].items() if day in spell else ():
                at_home = graph.nodes[case]["household"] == graph.nodes[other]["household"]
                if rng.random() > np.exp(-rate * link["weight"] * (1 if at_home else remaining)):
                    caught.append(other)
        for case in sorted(set(caught) - set(spells)):
            onset = day + 1 + poisson(2)
            spells[case] = range(onset, onset + 1 + poisson(5))
    return len(spells)


def test_course_on_a_weighted_network_matches_a_plain_model(pandemic):
    rng = random.Random(1)
    graph = nx.watts_strogatz_graph(60, 6, 0.3, seed=1)
    nx.set_edge_attributes(graph, {link: rng.expovariate(1) for link in graph.edges}, "weight")
    nx.set_node_attributes(graph, {node: node // 3 for node in graph}, "household")
    network = Network.from_graph(graph)
    params = {"policy": "everyone", "threshold": 0, "remaining": 0.4, "days": 20}
    params["disease"] = {"transmission": 0.2, "first_cases": 3}
    ours = [pandemic(network, seed, **params).measures["infections"] for seed in range(200)]
    plain = [coin_by_coin(graph, 0.2, 0.4, 20, rng) for _ in range(400)]
    error = np.hypot(np.std(ours) / 200**0.5, np.std(plain) / 400**0.5)
    assert abs(np.mean(ours) - np.mean(plain)) < 3 * error < 0.1 * np.mean(plain)


def test_transmission_follows_time_and_not_the_weights_of_table_3(pandemic, recording):
    """Pairs that meet for 10 minutes weigh a quarter of those of 150, and pass on far less."""
    pairs = 6000
    network = recording(
        2 * pairs, [(0, 2 * n, 2 * n + 1, 150 if n % 2 else 10) for n in range(pairs)]
    )
    disease = {"transmission": 0.4, "first_cases": pairs, "infectious_days": 1}
    days = pandemic(network, policy="nothing", disease=disease, days=20).table["infected_on"]
    days = days.filled(-1).reshape(-1, 2)
    for minutes, alike in (10, days[::2]), (150, days[1::2]):
        with_one_case = alike[(alike == 0).sum(axis=1) == 1]
        expected = 1 - np.exp(-0.4 * minutes / 60)
        assert np.mean(with_one_case.min(axis=1) == 0) == pytest.approx(expected, abs=0.03)


def test_tests_find_their_share_after_the_delay(pandemic, regular):
    params = {"disease": {"latent_days": 1}, "testing": {"found": 0.3, "delay": 4}}
    table = pandemic(regular, policy="nothing", **params).table
    assert table["found_on"].count() / table["infected_on"].count() == pytest.approx(0.3, abs=0.02)
    assert set((table["found_on"] - table["infected_on"]).compressed()) == {5}


def test_imports_arrive_at_their_rate(pandemic, regular):
    disease = {"r0": 0, "first_cases": 0, "imports": 5}
    measures = pandemic(regular, policy="nothing", disease=disease, days=100).measures
    assert measures["infections"] == pytest.approx(500, rel=0.12)


def test_policies_meet_the_same_luck(pandemic, town):
    params = {"days": 80, "disease": {"first_cases": 5}}
    free = pandemic(town, policy="nothing", **params).table["infected_on"].filled(999)
    for policy in "everyone", "districts", "tracing":
        run = pandemic(town, policy=policy, decided_by="authority", **params)
        curbed = run.table["infected_on"].filled(999)
        first = np.flatnonzero(run.measures["daily"]["restricted"])[0]
        assert np.array_equal(np.minimum(curbed, first), np.minimum(free, first))
        assert not np.array_equal(curbed, free)


def test_vaccination_goes_by_risk_and_lowers_severe_cases(pandemic, town):
    params = {"policy": "nothing", "days": 80, "disease": {"first_cases": 5}}
    before = pandemic(town, **params).measures
    run = pandemic(town, vaccination={"per_day": 0.02, "start": 5}, **params)
    on, risk = run.table["vaccinated_on"], np.array(town.attrs["risk"])
    assert np.bincount(on).tolist() == [0] * 5 + [3] * 50
    assert on[risk == 1].max() <= on[risk < 1].min()
    protected = (on <= run.table["infected_on"]).filled(False)
    assert run.measures["infections"] == before["infections"]
    spared = before["severe_cases"] - run.measures["severe_cases"]
    assert spared == pytest.approx(0.9 * risk[protected].sum())
    blocked = pandemic(town, vaccination={"per_day": 1, "blocking": 1}, **params)
    assert blocked.measures["infections"] == 5
    assert blocked.measures["died_out"]


def test_a_reproduction_number_beyond_the_contacts_is_refused(pandemic):
    with pytest.raises(InputError, match=r"nobody can infect 2\.5 others"):
        pandemic(nx.cycle_graph(10))
