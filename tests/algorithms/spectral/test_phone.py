import re

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from algorithms.spectral import Phone, Spectral
from netsim import Check, Message, Simulation, simulate, transitions

MODES = {
    "communities": {"mean_of": "value", "min_size": 3},
    "accelerated": {"depth": 2, "mean_of": "value"},
    "power": {"solver": "power"},
}


def small_graph():
    graph = nx.ring_of_cliques(3, 4)
    graph.add_edges_from([(0, 12), (12, 5), (1, 13)])
    for id in graph:
        graph.nodes[id].update(value=id / 7, risk=1 / (1 + id % 6))
    return graph


def with_rules(**methods):
    return type("Mine", (Spectral,), {"actor": type("MyPhone", (Phone,), methods)})


def test_the_stop_rule_can_be_replaced(four_blocks, partition):
    halves = with_rules(separates=lambda self, border: min(border.sizes) > 20)
    assert sorted(map(len, partition(simulate(four_blocks, Spectral)))) == [15] * 4
    assert min(map(len, partition(simulate(four_blocks, halves)))) > 20


def test_the_cut_rule_can_be_replaced(partition):
    off_center = with_rules(cut=lambda self, entries: int(abs(entries[0]) > 0.35))
    run = simulate(nx.path_graph(8), off_center, params={"depth": 1}, strict=False)
    assert partition(run) == {frozenset({0, 1, 6, 7}), frozenset({2, 3, 4, 5})}
    assert not run.checks[0].holds


def test_a_cell_out_of_range_is_explained(four_blocks):
    run = simulate(four_blocks, with_rules(cut=lambda self, entries: 99), strict=False)
    assert "cut must return a cell from 0 to" in run.describe()


def test_the_check_can_be_replaced(four_blocks):
    class Fussy(Spectral):
        def check(self, run):
            yield Check("five groups", self.measures(run)["groups"] == 5)

    assert simulate(four_blocks, Fussy, strict=False).checks == [Check("five groups", False)]


def test_runs_follow_the_diagram():
    diagram = transitions(Phone)
    for params in *MODES.values(), {"max_size": 2}:
        for _, before, after in simulate(small_graph(), Spectral, params=params).transitions:
            assert before == "run" or after in diagram[before]


def test_labels_are_random_tokens(four_blocks):
    first, second = (
        {member.group for member in simulate(four_blocks, Spectral, seed=seed).results.values()}
        for seed in (1, 2)
    )
    assert all(re.fullmatch("g[0-9a-f]{12}", label) for label in first)
    assert not first & second


def numbers_in(payload):
    if isinstance(payload, Message):
        payload = astuple(payload)
    if isinstance(payload, tuple):
        return [number for item in payload for number in numbers_in(item)]
    return np.ravel(payload).tolist() if isinstance(payload, float | np.ndarray) else []


def sent_numbers(graph, params, kinds=None):
    """The first 40 floats that each phone sends."""
    simulation, sent = Simulation(graph, Spectral, params=params), {id: [] for id in graph}
    while not simulation.done:
        simulation.step()
        for sender, payload in {m.sender: m.payload for m in simulation.pending}.items():
            if kinds is None or type(payload).__name__ in kinds:
                sent[sender] += numbers_in(payload)
    return {id: np.array(numbers[:40]) for id, numbers in sent.items()}


@pytest.mark.parametrize("params", [{}, {"depth": 1}, {"solver": "power"}, {"solver": "printed"}])
def test_only_the_printed_solver_sends_a_multiple_of_the_risk(params):
    graph = small_graph()
    before = sent_numbers(graph, params)[3]
    graph.nodes[3]["risk"] *= np.pi
    ratios = sent_numbers(graph, params)[3][before != 0] / before[before != 0]
    multiples = np.isclose(ratios[:, None], np.pi ** np.array([1, -1, 0.5, -0.5]), rtol=1e-9)
    assert multiples.any() == (params.get("solver") == "printed")


def test_the_vectors_that_communities_send_do_not_depend_on_risk():
    graph = small_graph()
    before = sent_numbers(graph, {}, {"Term"})
    nx.set_node_attributes(graph, 1, "risk")
    after = sent_numbers(graph, {}, {"Term"})
    assert all(len(before[id]) == 40 and (before[id] == after[id]).all() for id in graph)


@pytest.mark.parametrize("mode", MODES)
def test_retransmission_gives_the_result_of_a_perfect_network(mode):
    perfect = simulate(small_graph(), Spectral, params=MODES[mode])
    faults = {"loss": 0.2, "delay": [0, 2], "duplicate": 0.1}
    lossy = simulate(small_graph(), Spectral, params=MODES[mode], faults=faults, reliable=True)
    assert lossy.results == perfect.results
    assert lossy.faults["retries"] > 0


rates = st.sampled_from([0.0003, 0.002, 0.05])
rounds, phones, lapses = st.integers(0, 200), st.integers(0, 13), st.integers(1, 20)
one_late_send = st.builds(
    lambda round, id, lapse: [{"senders": [id], "rounds": [round, round], "delay": lapse}],
    rounds,
    phones,
    lapses,
)
crashes = st.builds(
    lambda round, id, lapse, restarts: [
        {"round": round, "crash": [id]},
        {"round": round + lapse, "restart": [id]},
    ][: 1 + restarts],
    rounds,
    phones,
    lapses,
    st.booleans(),
)
faults = st.one_of(
    st.fixed_dictionaries({"loss": rates}),
    st.fixed_dictionaries({"duplicate": rates}),
    st.fixed_dictionaries({"rules": one_late_send}),
    st.fixed_dictionaries({"schedule": crashes}),
)


@settings(max_examples=80)
@given(st.sampled_from(["communities", "accelerated"]), faults, st.integers(0, 999))
def test_on_a_faulty_network_phones_are_right_or_give_up(mode, faults, seed):
    options = {"params": MODES[mode], "seed": seed, "check": False}
    run = simulate(small_graph(), Spectral, faults=faults, strict=False, **options)
    assert run.status in ("ok", "gave up")
    if run.status != "ok":
        return
    if len(faults.get("schedule", ())) == 2 and len(run.results) == 14:
        # A phone that is back before anyone has missed it draws other random numbers.
        assert all(check.holds for check in run.protocol.check(run))
    else:
        assert run.results.items() <= simulate(small_graph(), Spectral, **options).results.items()
