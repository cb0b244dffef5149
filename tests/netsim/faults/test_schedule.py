import dataclasses

import networkx as nx
import numpy as np
import pytest

from netsim import Actor, InputError, Network, Timeline, simulate


def following(*steps):
    return {"schedule": list(steps)}


def sent_rounds(heard, sender):
    return [sent for _, by, sent in heard if by == sender]


class Census(Actor):
    async def run(self):
        seen = {}
        while self.round < 6:
            seen[self.round] = self.weights
            await self.next_round()
        return seen


def test_a_crashed_actor_neither_sends_nor_receives_until_its_restart(beacon, recorder):
    watch = recorder()
    faults = following({"round": 3, "crash": 1}, {"round": 6, "restart": 1})
    run = simulate(nx.path_graph(2), beacon, faults=faults, observers=[watch])
    assert sent_rounds(run.results[0], 1) == [0, 1, 2, 6, 7, 8, 9]
    assert sent_rounds(run.results[1], 0) == [5, 6, 7, 8, 9]
    assert (run.crashed, run.faults["crashed"]) == ([], 3)
    assert [(e.round, e.actor, e.name) for e in watch.events] == [
        (3, 1, "crash"),
        (6, 1, "restart"),
    ]


def test_only_storage_survives_a_restart_and_finally_blocks_have_no_effect():
    class Phoenix(Actor):
        memory = 0

        async def run(self):
            if self.id:
                return len(await self.sleep(20))
            self.memory += 1
            self.storage.setdefault("draws", []).append(self.rng.random())
            try:
                await self.sleep(10)
            finally:
                self.broadcast("farewell")
            return self.memory, len(set(self.storage["draws"]))

    faults = following({"round": 2, "crash": 0}, {"round": 5, "restart": 0})
    assert simulate(nx.path_graph(2), Phoenix, faults=faults).results == {0: (1, 2), 1: 1}


def test_a_restart_keeps_a_run_going_but_a_later_crash_does_not(beacon):
    faults = following(
        {"round": 1, "crash": [0, 1]}, {"round": 50, "restart": 0}, {"round": 90, "crash": 0}
    )
    run = simulate(nx.path_graph(2), beacon, faults=faults)
    assert (run.rounds, run.results, run.crashed) == (50, {0: []}, [1])


def test_a_crash_midway_reaches_only_some(beacon):
    run = simulate(
        nx.star_graph(40), beacon, faults=following({"round": 2, "crash": 0, "midway": True})
    )
    assert {tuple(sent_rounds(heard, 0)) for heard in run.results.values()} == {(0,), (0, 1)}


def test_random_choices_follow_the_seed_and_take_only_those_that_can(beacon):
    def crashed(seed):
        steps = [{"round": round, "crash": {"random": 4}} for round in (1, 2)]
        faults = following(*steps, {"round": 3, "restart": {"random": 3}})
        return simulate(nx.path_graph(10), beacon, faults=faults, seed=seed).crashed

    assert len(crashed(1)) == 5
    assert crashed(1) == crashed(1) != crashed(2)


@pytest.mark.parametrize("one_way", [False, True])
def test_a_partition_cuts_until_its_repair(beacon, one_way):
    faults = following(
        {"round": 2, "partition": [[0, 1]], "one_way": one_way}, {"round": 8, "repair": True}
    )
    results = simulate(nx.complete_graph(3), beacon, faults=faults).results
    assert sent_rounds(results[2], 0) == [0, 1, 8, 9]
    assert sent_rounds(results[0], 2) == (list(range(10)) if one_way else [0, 1, 8, 9])
    assert sent_rounds(results[0], 1) == list(range(10))


def test_links_and_actors_come_and_go():
    faults = following(
        {"round": 1, "link": [0, 2], "weight": 5},
        {"round": 2, "leave": 1},
        {"round": 3, "join": 3},
        {"round": 3, "unlink": [0, 1]},
        {"round": 4, "join": 1},
    )
    results = simulate(nx.path_graph(4), Census, faults=faults).results
    assert list(results[2].values()) == [
        {1: 1},
        {0: 5, 1: 1},
        {0: 5},
        {0: 5, 3: 1},
        {0: 5, 1: 1, 3: 1},
        {0: 5, 1: 1, 3: 1},
    ]
    assert results[1] == {4: {2: 1}, 5: {2: 1}}
    assert min(results[3]) == 3


def test_links_follow_timed_contacts():
    rows = [(100, 0, 1, 20), (120, 1, 0, 20), (120, 1, 2, 70), (260, 0, 1, 20)]
    timeline = Timeline(*map(np.array, zip(*rows, strict=True)))
    network = Network.from_links([0, 1, 2], [0, 1], [1, 2], [0.5, 2])
    faults = {"replay_contacts": {"seconds_per_round": 40}}
    run = simulate(dataclasses.replace(network, timeline=timeline), Census, faults=faults)
    assert list(run.results[1].values()) == [{0: 0.5, 2: 2}, {2: 2}, {2: 2}, {}, {0: 0.5}, {}]


def test_byzantine_actors_run_another_class_and_need_not_finish(beacon):
    class Liar(Actor):
        async def run(self):
            while True:
                self.broadcast(-1)
                await self.next_round()

    faults = {"byzantine": [{"actors": [1], "runs": Liar}]}
    run = simulate(nx.path_graph(2), beacon, faults=faults)
    assert (run.byzantine, run.roles[1], run.rounds) == ([1], Liar, 18)
    assert sent_rounds(run.results[0], 1) == [-1] * 18


@pytest.mark.parametrize(
    ("faults", "words"),
    [
        (following({"round": 1, "crash": 9}), "faults.schedule.0.crash: there is no actor 9"),
        (following({"round": 1, "restart": 0}), "actor 0 has not crashed in round 1"),
        (following({"round": 2, "crash": 0}, {"round": 1, "leave": 0}), "0.crash: actor 0 is down"),
        (following({"round": 1, "crash": {"random": 4}}), "only 3 actors"),
        (following({"round": 1, "crash": {"where": {"age": 3}}}), "no attribute age"),
        (following({"round": 1, "partition": [[0], [0, 1]]}), "on two sides"),
        (following({"round": 1, "crash": 0, "leave": 1}), "exactly one of"),
        (following({"round": 1, "crash": 0, "one_way": True}), "goes with partition"),
        ({"delay": [3, 1]}, "smaller number first"),
        ({"rules": [{"actors": 1}]}, "sets none of"),
        ({"replay_contacts": {"seconds_per_round": 20}}, "no timed contacts"),
        ({"byzantine": [{"actors": 1, "runs": "Liar"}]}, "my_file.py:MyActor"),
    ],
)
def test_bad_faults_are_named(beacon, faults, words):
    with pytest.raises(InputError, match=words):
        simulate(nx.path_graph(3), beacon, faults=faults)
