import gc
from typing import NamedTuple

import networkx as nx
import pytest

from netsim import Actor, Breach, Check, InputError, RunFailed, Simulation, simulate


class Relay(Actor):
    class Params(Actor.Params):
        token: str = "token"

    holds = False

    async def run(self):
        if self.id:
            await self.receive()
        self.holds = True
        await self.next_round()
        self.broadcast(self.params.token, to=[n for n in self.neighbors if n > self.id])
        return self.round


def test_stepping_shows_actors_and_pending_messages():
    simulation = Simulation(nx.path_graph(3), Relay)
    simulation.step(2)
    assert simulation.round == 2
    assert simulation.pending == [(0, 1, "token")]
    assert [actor.holds for actor in simulation.actors.values()] == [True, False, False]
    assert dict(simulation.results) == {0: 1}
    simulation.step()
    assert (simulation.pending, simulation.actors[1].holds, simulation.done) == ([], True, False)
    assert simulation.finish().results == simulate(nx.path_graph(3), Relay).results


def test_pending_messages_include_those_of_an_iteration():
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: 1.0, 1: 3.0}, "value")
    simulation = Simulation(graph, "average")
    simulation.step(2)
    assert [(s, r, term.value) for s, r, term in simulation.pending] == [(0, 1, 1.0), (1, 0, 3.0)]


def test_a_breach_gives_round_actors_and_values():
    class Exclusive(Relay):
        @classmethod
        def invariant(cls, simulation):
            holders = {id: "holds" for id, actor in simulation.actors.items() if actor.holds}
            if len(holders) > 1:
                yield Breach("one holder at a time", holders)

    assert simulate(nx.path_graph(3), Exclusive, strict=False).describe() == (
        "broken invariant: round 2: one holder at a time\n  actor 0: 'holds'\n  actor 1: 'holds'"
    )


@pytest.mark.parametrize(
    ("verdict", "words"),
    [
        (lambda run: False, "check failed: check"),
        (lambda run: Check("late", False, "by far"), "check failed: late: by far"),
        (lambda run: [Check.for_all("odd", {0: 1, 1: 0})], "false for 1 of 2: 1"),
        (lambda run: run.results[7], "KeyError: 7"),
    ],
)
def test_a_check_that_does_not_hold_fails_the_run(verdict, words):
    class Checked(Relay):
        @classmethod
        def check(cls, run):
            return verdict(run)

    with pytest.raises(RunFailed, match=words) as caught:
        simulate(nx.path_graph(2), Checked)
    assert caught.value.run.status == "ok"
    assert simulate(nx.path_graph(2), Checked, check=False).checks == []


def test_a_check_without_classmethod_is_not_silently_skipped():
    class Careless(Relay):
        def check(self, run):
            return False

    with pytest.raises(InputError, match="@classmethod"):
        simulate(nx.path_graph(2), Careless)


def test_results_with_fields_become_columns():
    class Pair(NamedTuple):
        low: int
        high: int

    class Fields(Actor):
        async def run(self):
            return Pair(1, 2) if self.id else {"low": 0}

    run = simulate(nx.path_graph(2), Fields)
    assert run.protocol.table(run) == {"id": [0, 1], "low": [0, 1], "high": [None, 2]}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"params": {"tokn": 1}}, "params.tokn = 1.*\n.*token"),
        ({"faults": {"loss": 2}}, "faults.loss = 2"),
        ({"seed": None}, "seed = None.*\n.*whole number"),
        ({"knows": ["size"]}, "'size' is no fact"),
        ({"protocol": "spektral"}, "Did you mean spectral"),
        ({"protocol": Relay()}, "not an instance"),
        ({"graph": [(0, 1)]}, "runs on a networkx graph"),
        ({"graph": nx.Graph()}, "no nodes"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(InputError, match=words):
        simulate(**{"graph": nx.path_graph(2), "protocol": Relay} | arguments)


def test_a_run_can_be_dropped_before_its_first_step(recwarn):
    Simulation(nx.path_graph(3), Relay)
    gc.collect()
    assert not recwarn.list
