"""Linear iteration against the loop that defines it, written by hand."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netsim import Actor, Outcome, Protocol, Term, World, simulate


class Tuned(Actor):
    class Params(Actor.Params):
        width: int
        odd: float
        """The chance that an actor departs from the others, in each of several ways."""

    async def run(self):
        rng, outcomes = self.rng, []

        def odd():
            return rng.random() < self.params.odd

        def number():
            if self.params.width:
                return np.array([rng.uniform(-1, 1) for _ in range(self.params.width)])
            return rng.uniform(-1, 1)

        self.other = []
        self.other += await self.sleep(odd())
        if odd():
            self.other += await self.sleep(3)
            return None, self.other
        weights = {other: rng.uniform(-1, 1) for other in self.neighbors if not odd()}
        self.prepare(rng.uniform(-1, 1), weights)
        for self.state in "plain", "fixed", "varying":
            rounds = 3 + odd()
            extras = {
                "plain": {},
                "fixed": {"coefficients": (0.5, 0.25, rng.random()), "source": number()},
                "varying": {
                    "coefficients": [(rng.random(), 0.5, step / 4) for step in range(rounds)],
                    "previous": number(),
                },
            }[self.state]
            self.broadcast("other mail")
            outcomes.append(await self.loop(number(), rounds, **extras))
        self.other += await self.sleep(0)
        return outcomes, sorted(self.other, key=lambda m: m.sender)

    def prepare(self, own, weights):
        self.my_row = self.row(own, weights)

    async def loop(self, x, rounds, **extras):
        return await self.iterate(self.my_row, x, rounds, **extras)


class ByHand(Tuned):
    def prepare(self, own, weights):
        self.own, self.theirs = own, weights

    async def loop(self, x, rounds, coefficients=(1, 0, 0), previous=0, source=0):
        clean = True
        for a, b, c in np.broadcast_to(coefficients, (rounds, 3)).tolist():
            self.broadcast(Term(x), to=[other for other in self.theirs if other in self.neighbors])
            inbox = await self.next_round()
            self.other += [m for m in inbox if not isinstance(m.payload, Term)]
            terms = [m for m in inbox if isinstance(m.payload, Term)]
            clean &= sorted(m.sender for m in terms) == list(self.theirs)
            total = sum(self.theirs.get(m.sender, 0) * m.payload.value for m in terms)
            x, previous = a * (total + self.own * x + source) + b * x + c * previous, x
        return Outcome(x, previous, clean)


FAULTS = [
    {},
    {},
    {"loss": 0.2, "duplicate": 0.2},
    {"delay": [0, 2]},
    {"asynchronous": True},
    {"schedule": [{"round": 2, "crash": 0, "midway": True}, {"round": 4, "restart": 0}]},
    {"schedule": [{"round": 2, "unlink": [0, 1]}, {"round": 5, "link": [0, 1]}]},
]


def described(payload):
    return np.round(payload.value, 9).tolist() if isinstance(payload, Term) else payload


@settings(max_examples=150)
@given(
    st.builds(nx.gnp_random_graph, st.integers(2, 8), st.floats(0.3, 1), st.integers(0, 99)),
    st.sampled_from([0, 1, 3]),
    st.sampled_from([0, 0.05, 0.3]),
    st.sampled_from(FAULTS),
    st.integers(0, 999),
)
def test_iteration_equals_the_hand_written_loop(recorder, graph, width, odd, faults, seed):
    def attempt(role):
        watch = recorder()
        params = {"width": width, "odd": odd}
        return simulate(
            graph, role, params=params, seed=seed, faults=faults, observers=[watch]
        ), watch

    (tuned, tuned_log), (plain, plain_log) = attempt(Tuned), attempt(ByHand)
    assert tuned.rounds == plain.rounds
    for view in "by_round", "by_actor", "by_state", "by_type":
        assert getattr(tuned.traffic, view) == getattr(plain.traffic, view)
    assert tuned.traffic.received.tolist() == plain.traffic.received.tolist()
    assert tuned_log.copies == plain_log.copies
    assert [(*row[:-1], described(row[-1])) for row in tuned_log.sends] == [
        (*row[:-1], described(row[-1])) for row in plain_log.sends
    ]
    for id, (outcomes, other) in plain.results.items():
        their_outcomes, their_other = tuned.results[id]
        assert sorted(repr((s, described(p))) for s, p in their_other) == sorted(
            repr((s, described(p))) for s, p in other
        )
        for got, expected in zip(their_outcomes or [], outcomes or [], strict=True):
            np.testing.assert_allclose(got[:2], expected[:2], rtol=1e-12, atol=1e-12)
            # The loop can't see that a term is late when it stands in for a missing one.
            assert got.clean <= expected.clean
            assert got.clean == expected.clean or odd or faults
    if not odd and not faults and graph.size():
        assert tuned_log.products == 9


class Halve(Actor):
    async def run(self):
        row = self.row(0.5, dict.fromkeys(self.neighbors, 0.5))
        first = await self.iterate(row, float(self.id), 2)
        return first, await self.iterate(row, first.value, 1)


def test_a_late_term_is_noticed_even_when_it_stands_in_for_a_missing_one():
    rules = [{"rounds": 1, "delay": 1}, {"rounds": 2, "loss": 1}]
    first, second = simulate(nx.path_graph(2), Halve, faults={"rules": rules}).results[0]
    assert (first.value, first.clean, second.value, second.clean) == (0.25, False, 0.375, False)


def test_the_values_are_the_same_to_the_bit_whether_terms_go_by_post_or_by_product():
    graph = nx.gnp_random_graph(30, 0.5, seed=1)
    nx.set_node_attributes(graph, {id: id**0.5 for id in graph}, "value")
    posted = simulate(graph, "average", faults={"max_bytes": 100})
    assert posted.results == simulate(graph, "average").results


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"value": "one"}, "real number or a vector"),
        ({"value": np.eye(2)}, "real number or a vector"),
        ({"source": np.ones(2)}, "source has shape"),
        ({"coefficients": [(1, 0, 0)] * 3}, "2 such triples"),
        ({"coefficients": (0, "a", 0)}, "triples of numbers"),
        ({"row": {1: 0.5}}, "self.row"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    class Wrong(Actor):
        async def run(self):
            await self.iterate(**{"row": self.row(1, {}), "value": 1, "rounds": 2} | arguments)

    run = simulate(nx.path_graph(2), Wrong, strict=False)
    assert run.status == "broken rule"
    assert words in run.describe()


def test_a_worlds_input_waits_for_the_end_of_an_iteration():
    class Nudge(World):
        async def run(self):
            await self.sleep(1)
            self.tell(0, "news")

    class Busy(Halve):
        async def run(self):
            return (await super().run())[1], list(await self.sleep(0))

    class Nudged(Protocol):
        actor = Busy

        def world(self):
            return Nudge()

    assert simulate(nx.path_graph(2), Nudged).results[0] == ((0.5, 0.5, True), [(None, "news")])
