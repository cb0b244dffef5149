import asyncio
import sys

import networkx as nx
import numpy as np
import pytest

from netsim import Actor, RunFailed, StateMachine, simulate, state

ring = []
ring.append(ring)


async def foreign_future(self):
    loop = asyncio.new_event_loop()
    future = loop.create_future()
    loop.close()
    await future


async def forgot_to_await(self):
    waiting = self.next_round()
    waiting.close()
    return waiting.payloads


MISTAKES = [
    (lambda self: self.send(2, "x"), "broken rule", "2 is not a neighbour of 0"),
    (lambda self: self.send([1], "x"), "broken rule", "[1] is not a neighbour"),
    (lambda self: self.broadcast("x", to=[1, 9]), "broken rule", "9 is not a neighbour"),
    (lambda self: self.row(1, {2: 1}), "broken rule", "2 is not a neighbour"),
    (lambda self: self.send(1, ({1},)), "broken rule", "type set can't be sent"),
    (lambda self: self.broadcast([self]), "broken rule", "type Culprit can't be sent"),
    (lambda self: self.broadcast(np.array([None])), "broken rule", "dtype object"),
    (lambda self: self.broadcast(ring), "broken rule", "contains itself"),
    (lambda self: self.known["n"], "broken rule", "knows: [n]"),
    (lambda self: self.sleep(0.5), "broken rule", "whole number"),
    (lambda self: asyncio.sleep(1), "broken rule", "right: await self.sleep"),
    (lambda self: asyncio.sleep(0), "broken rule", "right: await self.sleep"),
    (lambda self: asyncio.Event().wait(), "broken rule", "only through the simulator"),
    (lambda self: asyncio.gather(self.next_round()), "broken rule", "only through the simulator"),
    (foreign_future, "broken rule", "only through the simulator"),
    (forgot_to_await, "exception", "right: inbox = await"),
    (lambda self: self.attrs["age"], "exception", "no attribute 'age'"),
    (lambda self: 1 / 0, "exception", "ZeroDivisionError"),
    (lambda self: sys.exit(3), "exception", "SystemExit"),
    (lambda self: self.fail("no quorum"), "gave up", "no quorum"),
]


@pytest.mark.parametrize(("mistake", "status", "words"), MISTAKES)
def test_a_mistake_names_actor_round_and_state_with_the_users_frames(mistake, status, words):
    class Culprit(Actor):
        async def run(self):
            await self.sleep(2)
            self.state = "erring"
            if self.id == 0:
                await mistake(self)

    with pytest.raises(RunFailed) as caught:
        simulate(nx.path_graph(3), Culprit)
    text = str(caught.value)
    assert text.startswith(f"{status}: actor 0, round 2, state erring: ")
    assert words in text
    files = {line.split('"')[1] for line in text.splitlines() if line.startswith('  File "')}
    assert files == (set() if status == "gave up" else {__file__})
    assert 0 in caught.value.run.undecided


def test_a_deadlock_says_who_waits_for_what():
    class Stuck(Actor):
        async def run(self):
            self.broadcast("hello")
            await self.receive(int, senders=self.neighbors)

    text = simulate(nx.path_graph(12), Stuck, strict=False).describe()
    assert "actor 1 in state run waits for int from 0, 2; unread: 2 str" in text
    assert "4 more in state run" in text


def test_the_round_limit_ends_a_run():
    class Restless(Actor):
        async def run(self):
            while True:
                await self.next_round()

    run = simulate(nx.path_graph(2), Restless, max_rounds=30, strict=False)
    assert (run.status, run.rounds) == ("round limit", 30)
    assert "max_rounds" in run.describe()


def test_a_run_method_that_is_not_async_is_named():
    class Plain(Actor):
        def run(self):
            return 1

    assert "must be `async def`" in simulate(nx.path_graph(2), Plain, strict=False).describe()


@pytest.mark.parametrize(
    ("step", "words"),
    [(lambda self: self.first(), "right: return self.first"), (lambda self: 5, "returned 5")],
)
def test_a_state_must_return_a_state(step, words):
    class Machine(StateMachine):
        @state
        async def first(self):
            return step(self)

    assert words in simulate(nx.path_graph(2), Machine, strict=False).describe()


async def in_a_task_group(actor):
    async with asyncio.TaskGroup() as group:
        group.create_task(actor.receive())


async def sums_envelopes(actor):
    actor.broadcast(1)
    sum(await actor.next_round())


async def looks_in_the_inbox(actor):
    return "a" in await actor.next_round()


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        (lambda actor: actor.broadcast(1, to="ab"), "right: ['ab']"),
        (lambda actor: actor.receive(senders=7), "right: [7]"),
        (lambda actor: actor.broadcast(1), "right: self.send(to, payload)"),
        (lambda actor: actor.receive(int | str), "waits for int or str"),
        (lambda actor: setattr(actor.params, "rounds", 1), "All actors share self.params"),
        (in_a_task_group, "only through the simulator"),
        (sums_envelopes, "Use inbox.payloads"),
        (looks_in_the_inbox, "x in inbox.senders"),
    ],
)
def test_the_usual_slips_get_advice(slip, advice):
    class Slips(Actor):
        async def run(self):
            await slip(self)

    assert advice in simulate(nx.complete_graph(["a", "b", "ab"]), Slips, strict=False).describe()
