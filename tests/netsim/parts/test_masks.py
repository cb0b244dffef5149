from hashlib import shake_128

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import Actor, Simulation, simulate
from netsim.parts import FixedPoint, share_masks, span

NUMBERS = FixedPoint(64, 0)
graphs = st.builds(nx.gnp_random_graph, st.integers(1, 14), st.floats(0, 0.6), st.integers(0, 99))


def secret(id):
    return 1000 + 37 * id


class Adds(Actor):
    async def run(self):
        masks = await share_masks(await span(self))
        began = self.round
        first = await masks.sum([secret(self.id)], numbers=NUMBERS)
        return masks, began, first[0], await masks.sum([-0.25, 1e-30], tuple)


def overheard(graph, seed):
    """The results, each seed by the pair that shares it, and each member's first masked term."""
    simulation, seeds, sent_up = Simulation(graph, Adds, seed=seed), {}, {}
    while not simulation.done:
        simulation.step()
        for sender, receiver, payload in simulation.pending:
            if type(payload).__name__ == "Seed":
                seeds[sender, receiver] = payload.seed
            elif type(payload).__name__ == "Up":
                sent_up.setdefault(sender, int.from_bytes(payload.value))
    return simulation.finish().results, seeds, sent_up


@given(graphs, st.integers(0, 99))
def test_masks_cancel_in_each_component(graph, seed):
    results = simulate(graph, Adds, seed=seed).results
    for members in nx.connected_components(graph):
        for id in members:
            assert results[id][2] == sum(map(secret, members))
            assert results[id][3] == pytest.approx((-0.25 * len(members), 1e-30 * len(members)))


@given(graphs, st.integers(0, 99))
def test_a_parent_can_unmask_exactly_the_members_that_have_no_other_neighbour(graph, seed):
    results, seeds, sent_up = overheard(graph, seed)
    for id, seen in sent_up.items():
        masks, began, *_ = results[id]
        parent = masks.tree.parent
        subtree = [id]
        for member in subtree:
            subtree += results[member][0].tree.children
        # The parent takes off every mask that it knows and that this subtree has put on.
        for (adder, subtracter), shared in seeds.items():
            if parent in (adder, subtracter):
                mask = int.from_bytes(shake_128(shared + began.to_bytes(8)).digest(16))
                seen -= mask * ((adder in subtree) - (subtracter in subtree))
        unmasked = (seen % 2**128) >> 64
        assert (unmasked == secret(id)) == masks.exposed == (graph.degree[id] == 1)
        if masks.covered:
            assert unmasked != sum(map(secret, subtree))
        if not masks.exposed:
            assert any(id in pair and parent not in pair for pair in seeds)


def test_a_lost_seed_is_noticed():
    class Forgets(Actor):
        async def run(self):
            masks = await share_masks(await span(self))
            if self.id == 0:
                masks.added = ()
            return await masks.sum([1])

    assert "do not cancel" in simulate(nx.cycle_graph(5), Forgets, strict=False).describe()


@pytest.mark.parametrize("value", [1e19, np.nan, -np.inf])
def test_a_term_that_does_not_fit_is_never_summed(value):
    class Overflows(Actor):
        async def run(self):
            return await (await share_masks(await span(self))).sum([value], numbers=NUMBERS)

    assert "may not fit" in simulate(nx.path_graph(2), Overflows, strict=False).describe()
