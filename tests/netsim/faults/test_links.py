from collections import Counter

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, chisquare

from netsim import Actor, simulate
from netsim.engine.observer import Fate
from netsim.engine.transport import Transport
from netsim.faults import Faults
from netsim.faults.plan import plan

link_faults = st.fixed_dictionaries(
    {},
    optional={
        "loss": st.floats(0, 0.6),
        "duplicate": st.floats(0, 1),
        "delay": st.sampled_from([1, [0, 2], [1, 5]]),
        "fifo": st.booleans(),
        "reorder": st.booleans(),
    },
)


def test_loss_duplication_and_delay_have_their_stated_rates(beacon):
    faults = {"loss": 0.2, "duplicate": 0.1, "delay": [1, 3], "fifo": False}
    run = simulate(nx.complete_graph(12), beacon, params={"rounds": 100}, faults=faults)
    heard = [(id, *entry) for id, entries in run.results.items() for entry in entries]
    distinct = len({(id, sender, sent) for id, _, sender, sent in heard})
    assert binomtest(run.messages - distinct, run.messages, 0.2).pvalue > 0.001
    assert binomtest(len(heard) - distinct, distinct, 0.1).pvalue > 0.001
    delays = Counter(round - sent - 1 for _, round, _, sent in heard)
    assert sorted(delays) == [1, 2, 3]
    assert chisquare(list(delays.values())).pvalue > 0.001
    assert run.faults == {
        "delivered": distinct,
        "duplicate": len(heard) - distinct,
        "lost": run.messages - distinct,
        "delayed": len(heard),
    }


@given(link_faults, st.integers(0, 99))
def test_what_observers_are_told_is_what_arrives(beacon, recorder, faults, seed):
    watch = recorder()
    faults = {"max_bytes": 9, **faults}
    run = simulate(nx.complete_graph(4), beacon, faults=faults, seed=seed, observers=[watch])
    told = [
        (to, due, by, sent) for sent, by, to, fate, due in watch.copies if fate <= Fate.DUPLICATE
    ]
    assert sorted(told) == sorted((id, *e) for id, heard in run.results.items() for e in heard)
    if not faults.get("reorder"):
        for heard in run.results.values():
            assert heard == sorted(heard, key=lambda entry: entry[:2])
            for sender in range(4) if faults.get("fifo", True) else ():
                sent = [sent for _, by, sent in heard if by == sender]
                assert sent == sorted(sent)


@given(link_faults, st.integers(0, 99))
def test_a_links_fate_does_not_depend_on_other_traffic(beacon, faults, seed):
    alone = simulate(nx.path_graph([3, 5]), beacon, faults=faults, seed=seed).results[5]
    crowded = simulate(nx.complete_graph(7), beacon, faults=faults, seed=seed).results[5]
    assert sorted(alone) == sorted(entry for entry in crowded if entry[1] == 3)


def test_messages_on_one_link_in_one_round_are_lost_independently():
    class Burst(Actor):
        async def run(self):
            for number in range(1000):
                self.broadcast(number)
            return len(await self.next_round())

    assert 440 < simulate(nx.path_graph(2), Burst, faults={"loss": 0.5}).results[0] < 560


def test_an_asynchronous_network_overtakes_and_shuffles(beacon):
    heard = simulate(nx.complete_graph(6), beacon, faults={"asynchronous": True}).results[0]
    assert len(heard) == 50
    assert heard != sorted(heard, key=lambda entry: entry[:2])
    from_one = [sent for _, sender, sent in sorted(heard) if sender == 1]
    assert from_one != sorted(from_one)


@pytest.mark.parametrize(
    ("rule", "is_lost"),
    [
        ({"links": [[0, 1]]}, lambda by, to, sent: {by, to} == {0, 1}),
        ({"actors": 2}, lambda by, to, sent: 2 in (by, to)),
        ({"senders": [0, 1], "receivers": [1]}, lambda by, to, sent: (by, to) == (0, 1)),
        ({"senders": {"where": {"team": "b"}}}, lambda by, to, sent: by == 3),
        ({"rounds": [2, 4], "senders": "1"}, lambda by, to, sent: by == 1 and 2 <= sent <= 4),
    ],
)
def test_a_rule_covers_what_it_chooses(beacon, rule, is_lost):
    graph = nx.complete_graph(4)
    graph.nodes[3]["team"] = "b"
    run = simulate(graph, beacon, faults={"rules": [{"loss": 1, **rule}]})
    for to, heard in run.results.items():
        sends = [(by, sent) for sent in range(10) for by in graph[to]]
        assert [entry[1:] for entry in heard] == [s for s in sends if not is_lost(s[0], to, s[1])]


def test_a_later_rule_overrides(beacon):
    faults = {"loss": 1, "rules": [{"rounds": 3, "loss": 0}]}
    assert simulate(nx.path_graph(2), beacon, faults=faults).results[0] == [(4, 1, 3)]


def test_the_byte_cap_adds_up_a_links_round_and_names_the_offender():
    class Chatty(Actor):
        async def run(self):
            self.broadcast(1.0)
            await self.next_round()
            if self.id == 1:
                self.broadcast(1.0)
                self.send(2, 1.0)

    assert simulate(nx.path_graph(3), Chatty, faults={"max_bytes": 18}).ok
    run = simulate(nx.path_graph(3), Chatty, faults={"max_bytes": 17}, strict=False)
    assert run.describe().startswith("broken rule: actor 1, round 1, state run: sent 18 bytes to 2")


def test_links_without_faults_stay_perfect(beacon):
    network = simulate(nx.path_graph(2), beacon).network
    planned = plan(Faults(loss=0, delay=0), True, network, 0)
    assert type(planned.transport) is Transport
    assert planned.worlds == []
