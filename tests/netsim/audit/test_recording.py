import gc
from types import FunctionType, ModuleType

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netsim import Actor, Auditor, Network, Protocol, Run, Simulation, World, simulate
from netsim.audit import recording


class Chatter(Actor):
    """Returns all that it received."""

    private = ("salary",)

    async def run(self):
        received = []
        for _ in range(8):
            self.send(self.rng.choice(self.neighbors), self.rng.random())
            self.broadcast(self.round)
            inbox = await self.next_round()
            received += [(self.round, *envelope) for envelope in inbox]
        return received


class Smoother(Actor):
    private = ("salary",)

    async def run(self):
        row = self.row(0.5, dict.fromkeys(self.neighbors, 0.25))
        start = np.array([self.attrs["salary"], 1.0])
        return (await self.iterate(row, start, 6)).value


def watched(graph, protocol, actors=None, **options):
    auditor = Auditor(actors)
    return auditor, simulate(graph, protocol, observers=[auditor], strict=False, **options)


@settings(max_examples=20)
@given(st.integers(0, 99), st.sampled_from([{}, {"loss": 0.3, "duplicate": 0.3, "delay": [0, 3]}]))
def test_a_view_holds_just_what_the_actor_received(seed, faults):
    graph = nx.connected_watts_strogatz_graph(8, 4, 0.5, seed=seed)
    nx.set_node_attributes(graph, 1, "salary")
    auditor, run = watched(graph, Chatter, seed=seed, faults=faults)
    for id in graph:
        (member,) = auditor.view(id).members
        assert sorted((r, s, p) for r, s, _, p in member.inbox) == sorted(run.results[id])
        assert len(member.outbox) == 8 * (1 + graph.degree[id])


def test_a_crashed_actor_hears_no_more(staff):
    auditor, _ = watched(staff, Chatter, faults={"schedule": [{"round": 3, "crash": [0]}]})
    assert max(letter.round for letter in auditor.view(0).members[0].inbox) == 2


@pytest.mark.parametrize("options", [{}, {"faults": {"loss": 0.2}, "reliable": True}])
def test_terms_are_those_of_the_iteration(staff, options):
    auditor, _ = watched(staff, Smoother, **options)
    step = 0.5 * np.eye(12) + 0.25 * nx.to_numpy_array(staff)
    salaries = [staff.nodes[id]["salary"] for id in staff]
    expected = np.array([np.linalg.matrix_power(step, n) @ salaries for n in range(6)])
    terms = auditor.view(0).members[0].terms
    assert sorted(series.sender for series in terms) == [0, 1, 11]
    for sender, rounds, values in terms:
        assert rounds.tolist() == [n + (sender != 0) for n in range(6)]
        np.testing.assert_allclose(values[:, 0], expected[:, sender])


def test_terms_past_the_limit_are_left_out_with_a_note(staff, monkeypatch):
    monkeypatch.setattr(recording, "MOST_TERM_BYTES", 500)
    auditor, _ = watched(staff, Smoother)
    assert len(auditor.view(0).members[0].terms[0].rounds) == 2
    assert "from round 2 on" in auditor.audit().notes[0]


def test_nothing_in_a_view_leads_to_the_truth(staff):
    auditor, _ = watched(staff, Smoother, [0, 1], seed=987_654_321)
    reached, waiting = {}, [auditor.view(0, 1)]
    while waiting:
        each = waiting.pop()
        if id(each) not in reached and not isinstance(each, type | ModuleType | FunctionType):
            reached[id(each)] = each
            waiting += [each.base] if isinstance(each, np.ndarray) else gc.get_referents(each)
    things = list(reached.values())
    assert not [x for x in things if isinstance(x, Actor | Network | Run | Simulation | Protocol)]
    numbers = {x for x in things if isinstance(x, int | float)}
    numbers.update(*(x.ravel().tolist() for x in things if isinstance(x, np.ndarray)))
    assert {id for id in staff if staff.nodes[id]["salary"] in numbers} == {11, 0, 1, 2}
    assert 987_654_321 not in numbers


def test_a_view_has_the_worlds_inputs_and_the_changes_of_links(staff):
    class Waiter(Actor):
        async def run(self):
            await self.sleep(5)

    class Post(World):
        async def run(self):
            self.tell(0, "for 0")
            self.tell(1, "for 1")
            await self.sleep(2)
            self.tell_all("for all")
            self.link(0, 6, 2.5)

    class Town(Protocol):
        actor, private = Waiter, ("salary",)

        def world(self):
            return Post()

    auditor, _ = watched(staff, Town, knows=["n"])
    view = auditor.view(0)
    (member,) = view.members
    assert member.inbox == [(0, None, 0, "for 0"), (2, None, 0, "for all")]
    assert member.weights(1) == {1: 1, 11: 1}
    assert member.weights() == {1: 1, 6: 2.5, 11: 1}
    assert view.known == {"n": 12}
