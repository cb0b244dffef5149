"""The eight rules of the model."""

import asyncio
import os
import subprocess
import sys
import textwrap

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import Actor, Message, Observer, Protocol, Simulation, World, simulate, simulate_async

graphs = st.builds(nx.gnp_random_graph, st.integers(1, 9), st.floats(0, 1), st.integers(0, 99))


def test_rule_1_each_node_is_one_task_that_knows_only_its_own_place():
    class Look(Actor):
        async def run(self):
            task = asyncio.current_task()
            await self.next_round()
            assert asyncio.current_task() is task
            self.attrs["tags"].append(self.id)
            return task, self.neighbors, self.weights, self.attrs, dict(self.known)

    graph = nx.Graph([("a", "b", {"weight": 2.5}), ("b", "c")])
    shared = []
    nx.set_node_attributes(graph, dict.fromkeys(graph, shared), "tags")
    results = simulate(graph, Look).results
    assert len({result[0] for result in results.values()}) == 3
    assert all(isinstance(result[0], asyncio.Task) for result in results.values())
    assert results["b"][1:] == (("a", "c"), {"a": 2.5, "c": 1.0}, {"tags": ["b"]}, {})
    assert shared == []


@given(graphs)
def test_rule_1_granted_facts_equal_networkx(graph):
    class Tell(Actor):
        async def run(self):
            return dict(self.known)

    run = simulate(graph, Tell, knows=["n", "diameter", "links", "max_degree"])
    assert run.results[0] == {
        "n": len(graph),
        "diameter": max(nx.diameter(graph.subgraph(c)) for c in nx.connected_components(graph)),
        "links": graph.size(),
        "max_degree": max(degree for _, degree in graph.degree),
    }


@given(graphs, st.integers(0, 99), st.booleans())
def test_rules_2_and_3_mail_and_counts_equal_a_plain_model(recorder, graph, seed, steady):
    """Steady senders repeat their pattern, which takes the cached way of delivery and counting."""

    class Chatter(Actor):
        async def run(self):
            sent, got = [], []
            for _ in range(5):
                rng = self.stream("same") if steady else self.rng
                for number in range(rng.randrange(3) if self.neighbors else 0):
                    to = rng.sample(self.neighbors, rng.randint(1, len(self.neighbors)))
                    payload = (self.round, number, "x" * rng.randrange(40))
                    self.send(to[0], payload) if len(to) == 1 else self.broadcast(payload, to=to)
                    sent += [(self.round + 1, other, self.id, payload) for other in to]
                inbox = await self.next_round()
                got += [(self.round, self.id, m.sender, m.payload) for m in inbox]
            return sent, got

    run = simulate(graph, Chatter, seed=seed)
    sent = sorted(message for result in run.results.values() for message in result[0])
    for id, (_, got) in run.results.items():
        assert got == [message for message in sent if message[1] == id]

    def count(messages):
        return len(messages), sum(3 + len(p[2]) + 1 + (len(p[2]) > 31) for *_, p in messages)

    assert (run.messages, run.bytes) == count(sent)
    assert run.traffic.by_actor == {id: count([m for m in sent if m[2] == id]) for id in graph}
    assert run.traffic.by_round == {
        due - 1: count([m for m in sent if m[0] == due]) for due, *_ in sent
    }
    assert run.traffic.received.tolist() == [len(run.results[id][1]) for id in graph]
    assert run.rounds == 5


def test_rule_3_traffic_is_counted_by_state_and_type():
    class Ping(Message):
        number: int

    class Two(Actor):
        async def run(self):
            self.broadcast(1.5)
            self.state = "later"
            self.broadcast(Ping(1))
            self.send(self.neighbors[0], 2.5)

    traffic = simulate(nx.complete_graph(4), Two).traffic
    assert traffic.by_state == {"run": (12, 108), "later": (16, 12 * 2 + 4 * 9)}
    assert traffic.by_type == {"float": (16, 144), "Ping": (12, 24)}


def test_rule_4_changing_a_payload_affects_nobody_else():
    class Vandal(Actor):
        async def run(self):
            if self.id == 0:
                for _ in range(3):
                    payload = ({"list": [1]}, np.ones(2))
                    self.broadcast(payload)
                    payload[0]["list"].append("sender")
                    payload[1][:] = 7
                    await self.next_round()
                return None
            seen = []
            for _ in range(3):
                ((mapping, array),) = (await self.next_round()).payloads
                seen.append((list(mapping["list"]), array.tolist()))
                mapping["list"].append("receiver")
                with pytest.raises(ValueError, match="WRITEABLE"):
                    array.flags.writeable = True
            return seen

    results = simulate(nx.star_graph(2), Vandal).results
    assert results[1] == results[2] == [([1], [1.0, 1.0])] * 3


def test_rule_5_neither_the_hash_seed_nor_the_order_of_nodes_matters():
    program = """
        import networkx as nx
        from netsim import Actor, simulate

        class Gossip(Actor):
            async def run(self):
                heard = []
                for _ in range(5):
                    self.broadcast(self.rng.random(), to=set(self.neighbors))
                    heard += await self.next_round()
                return heard

        graph = nx.complete_graph({"ann", "bo", "cy", "di", 5})
        faults = {"loss": 0.2, "asynchronous": True}
        print(simulate(graph, Gossip, seed=3, faults=faults).results)
    """
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", textwrap.dedent(program)],
            env={**os.environ, "PYTHONHASHSEED": hash_seed},
        )
        for hash_seed in ("1", "2")
    }
    assert len(outputs) == 1
    assert b"Envelope" in outputs.pop()


def test_rule_5_an_actors_numbers_depend_on_the_seed_and_its_id_alone():
    class Draw(Actor):
        async def run(self):
            return self.rng.random()

    small = simulate(nx.path_graph([4, 7]), Draw, seed=1).results
    assert small[7] == simulate(nx.path_graph(9), Draw, seed=1).results[7]
    assert small[7] not in (small[4], simulate(nx.path_graph([4, 7]), Draw, seed=2).results[7])


def test_rule_5_mail_that_piles_up_is_in_sender_order():
    class Stagger(Actor):
        async def run(self):
            if self.id == 0:
                return list(await self.sleep(10))
            await self.sleep(4 - self.id)
            self.send(0, "first")
            await self.next_round()
            self.send(0, "second")
            return None

    got = simulate(nx.star_graph(3), Stagger).results[0]
    assert got == [(id, word) for id in (1, 2, 3) for word in ("first", "second")]


def test_rule_6_waiting_and_sleeping_cost_nothing():
    class Pair(Actor):
        async def run(self):
            if self.id > 1:
                self.publish(None)
                await (self.receive() if self.id % 2 else self.sleep(10**6))
                return
            for _ in range(20):
                self.broadcast("ball")
                await self.next_round()

    def calls_in_ten_rounds(idle):
        graph = nx.empty_graph(idle)
        graph.add_edge(0, 1)
        simulation = Simulation(graph, Pair)
        simulation.step(5)
        lines = []

        def trace(frame, event, argument):
            lines.append(event)
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        simulation.step(10)
        sys.settrace(before)
        assert simulation.finish().rounds == 10**6
        return len(lines)

    assert calls_in_ten_rounds(1000) == calls_in_ten_rounds(10)


def test_rule_7_published_actors_may_wait_when_the_run_ends():
    class Serve(Actor):
        async def run(self):
            if self.id == 0:
                self.send(1, "late")
                return "returned"
            while True:
                self.publish(self.round)
                await self.receive()

    run = simulate(nx.path_graph(3), Serve)
    assert (run.status, run.results, run.rounds) == ("ok", {0: "returned", 1: 1, 2: 0}, 1)


def test_rule_7_undecided_actors_are_marked():
    class Hang(Actor):
        async def run(self):
            return await self.receive() if self.id else 1

    faults = {"schedule": [{"round": 0, "crash": 2}]}
    run = simulate(nx.path_graph(3), Hang, strict=False, faults=faults)
    assert (run.status, run.results, run.undecided, run.crashed) == ("deadlock", {0: 1}, [1], [2])


def test_rule_8_the_world_changes_links_gives_inputs_and_reads_results():
    seen = []

    class Phone(Actor):
        async def run(self):
            while True:
                (message,) = await self.receive()
                self.publish((self.round, message, self.weights))

    class Weather(World):
        async def run(self):
            await self.sleep(3)
            self.link(0, 2, 0.5)
            self.unlink(0, 1)
            self.tell_all("rain")
            await self.quiet()
            seen.append(dict(self.published))
            self.rewire(self.network)
            self.tell(0, "sun")

    class Forecast(Protocol):
        actor = Phone

        def world(self):
            return Weather()

    class Overhearer(Observer):
        def told(self, *what):
            told.append(what)

    told = []
    run = simulate(nx.path_graph(3), Forecast, observers=[Overhearer()])
    assert told == [(3, None, "rain"), (4, 0, "sun")]
    rain = (None, "rain")
    assert seen == [{0: (3, rain, {2: 0.5}), 1: (3, rain, {2: 1}), 2: (3, rain, {0: 0.5, 1: 1})}]
    assert run.results[0] == (4, (None, "sun"), {1: 1})
    assert run.messages == 0


class Echo(Actor):
    async def run(self):
        self.broadcast(self.id)
        return (await self.next_round()).payloads


async def test_both_calls_work_inside_a_running_loop():
    task = asyncio.current_task()
    assert simulate(nx.path_graph(2), Echo).results == {0: [1], 1: [0]}
    both = await asyncio.gather(*(simulate_async(nx.path_graph(n), Echo) for n in (2, 3)))
    assert [run.messages for run in both] == [2, 4]
    assert asyncio.current_task() is task
