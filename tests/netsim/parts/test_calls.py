import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import Actor, simulate
from netsim.parts import Reply, Request, notify, request, serve


class Multiply(Request):
    number: int


class Product(Reply):
    number: int


class Stop(Request):
    pass


class Caller(Actor):
    """The hub of a star asks its leaves three questions, and they count those that they get."""

    async def run(self):
        if self.id == 0:
            answers = [await request(self, [3, 1, 2], Multiply(n), timeout=50) for n in (2, 3, 5)]
            notify(self, self.neighbors, Stop())
            return [[reply.number for reply in replies] for replies in answers]
        served = 0
        async for call in serve(self, timeout=200):
            if isinstance(call.question, Stop):
                break
            served += 1
            call.reply(Product(self.id * call.question.number))
        return served


RIGHT = {0: [[6, 2, 4], [9, 3, 6], [15, 5, 10]], 1: 3, 2: 3, 3: 3}


def test_a_call_takes_two_rounds_and_counts_under_its_own_types():
    run = simulate(nx.star_graph(3), Caller)
    assert run.results == RIGHT
    assert run.rounds == 7
    counts = {name: count.messages for name, count in run.traffic.by_type.items()}
    assert counts == {"Multiply": 9, "Product": 9, "Stop": 3}


@given(st.integers(0, 10**6))
def test_late_and_repeated_messages_change_nothing(seed):
    faults = {"duplicate": 0.6, "delay": [0, 9], "fifo": False, "reorder": True}
    assert simulate(nx.star_graph(3), Caller, faults=faults, seed=seed).results == RIGHT


def test_a_silent_server_is_named():
    faults = {"schedule": [{"round": 3, "crash": [2]}]}
    run = simulate(nx.star_graph(3), Caller, faults=faults, strict=False)
    assert run.status == "gave up"
    assert "no reply to Multiply came from 2 within 50 rounds" in run.describe()


class Adder(Actor):
    async def run(self):
        if self.id == 0:
            calls = await serve(self, timeout=20).gather(Multiply, self.neighbors)
            for call in calls:
                call.reply(Product(sum(each.question.number for each in calls)))
            return None
        await self.sleep(5 - self.id)
        return (await request(self, [0], Multiply(self.id)))[0].number


def test_a_server_can_gather_requests_before_it_replies():
    assert simulate(nx.star_graph(3), Adder).results == {0: None, 1: 6, 2: 6, 3: 6}


@pytest.mark.parametrize("silent", [1, 3])
def test_a_silent_client_is_named(silent):
    faults = {"schedule": [{"round": 1, "crash": [silent]}]}
    run = simulate(nx.star_graph(3), Adder, faults=faults, strict=False)
    assert f"no Multiply came from {silent} within 20 rounds" in run.describe()
