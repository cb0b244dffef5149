import asyncio
import gc
import signal
import sys
import warnings
from collections import defaultdict
from contextlib import contextmanager, suppress
from itertools import count

import networkx as nx
import pytest

from netsim import Actor, Observer, Protocol, Simulation, simulate


def test_ctrl_c_stops_an_actor_that_never_waits():
    class Spin(Actor):
        async def run(self):
            signal.raise_signal(signal.SIGINT)
            while True:
                pass

    run = Simulation(nx.path_graph(2), Spin).finish()
    assert (run.status, run.failure.actor) == ("interrupted", 0)
    with pytest.raises(KeyboardInterrupt):
        simulate(nx.path_graph(2), Spin, strict=False)


def test_ctrl_c_lets_an_observer_finish_its_round():
    finished = []

    class Writer(Observer):
        def round_ended(self, traffic):
            if traffic.round == 3:
                signal.raise_signal(signal.SIGINT)
            finished.append(traffic.round)

    class Endless(Actor):
        async def run(self):
            while True:
                await self.next_round()

    run = Simulation(nx.path_graph(2), Endless, observers=[Writer()]).finish()
    assert (run.status, finished) == ("interrupted", [0, 1, 2, 3])


class Varied(Actor):
    """Waits in each way that there is."""

    async def run(self):
        self.broadcast(1)
        await self.next_round()
        await self.iterate(self.row(0.5, dict.fromkeys(self.neighbors, 0.5)), 1.0, rounds=1)
        await self.sleep(1)
        self.broadcast(2)
        await self.receive()
        return 0


@contextmanager
def ctrl_c_at(moment):
    """Python takes signals around calls, so each call during the rounds is a moment."""
    passed, sent = 0, []

    def watch(frame, event, argument):
        nonlocal passed
        if not asyncio._get_running_loop():
            if passed:
                sys.setprofile(None)  # The rounds are over.
        elif event in ("call", "c_return"):
            passed += 1
            if passed == moment:
                sent.append(frame.f_code.co_name)
                signal.raise_signal(signal.SIGINT)

    sys.setprofile(watch)
    try:
        yield sent
    finally:
        sys.setprofile(None)


def test_ctrl_c_at_any_moment_is_an_interruption():
    assert simulate(nx.path_graph(2), Varied).ok
    endings = defaultdict(set)
    for moment in count(1):
        simulation = Simulation(nx.path_graph(2), Varied)
        with ctrl_c_at(moment) as sent:
            run = simulation.finish()
        if not sent:
            break
        endings[run.status].update(sent)
    assert {"run", "call_soon", "run_round"} <= endings.pop("interrupted")
    assert not endings


def test_ctrl_c_at_any_moment_of_a_step_reaches_the_caller():
    for moment in count(1):
        simulation = Simulation(nx.path_graph(2), Varied)
        with ctrl_c_at(moment) as sent, suppress(KeyboardInterrupt):
            simulation.step(100)
            break
        assert simulation.finish().status == "interrupted", sent
    assert (sent, simulation.finish().status) == ([], "ok")
    assert moment > 100


def test_an_actor_cannot_swallow_ctrl_c():
    class Deaf(Actor):
        async def run(self):
            with suppress(BaseException):
                signal.raise_signal(signal.SIGINT)
            return 0

    assert Simulation(nx.path_graph(2), Deaf).finish().status == "interrupted"


def test_a_second_ctrl_c_stops_a_stuck_observer():
    class Stuck(Observer):
        def round_ended(self, traffic):
            for _ in range(2):
                signal.raise_signal(signal.SIGINT)
            pytest.fail("still running")

    simulation = Simulation(nx.path_graph(2), Varied, observers=[Stuck()])
    with pytest.raises(KeyboardInterrupt):
        simulation.step()
    assert (simulation.done, simulation.finish().status) == (True, "interrupted")


def test_ctrl_c_while_the_actors_start_draws_no_warning():
    class Third(Varied):
        def __new__(cls):
            raise KeyboardInterrupt

    class Mixed(Protocol):
        def role(self, id):
            return Third if id == 2 else Varied

    with warnings.catch_warnings(record=True) as drawn:
        warnings.simplefilter("always")
        with suppress(KeyboardInterrupt):
            Simulation(nx.path_graph(4), Mixed)
            pytest.fail("it started")
        gc.collect()
        gc.collect()
    assert not [warning for warning in drawn if "Varied.run" in str(warning.message)]
