import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import Actor, simulate
from netsim.parts import Stamped, exchange, span, wait_until

graphs = st.builds(nx.gnp_random_graph, st.integers(1, 25), st.floats(0, 0.5), st.integers(0, 99))


class Spans(Actor):
    async def run(self):
        tree = await span(self)
        spanned = self.round
        total = await tree.sum(np.array([1, self.id]))
        root = await tree.broadcast(self.id)
        largest = await tree.collect(lambda below: max([self.id, *below]), str)
        return tree, (spanned, self.round, tuple(total.tolist()), root, largest)


@given(graphs, st.integers(0, 99))
def test_each_component_gets_a_breadth_first_tree_and_sums_over_it(graph, seed):
    results = simulate(graph, Spans, seed=seed).results
    labels = set()
    for members in nx.connected_components(graph):
        ((*_, total, root, largest),) = {results[id][1] for id in members}
        assert (total, largest) == ((len(members), sum(members)), str(max(members)))
        depth = nx.shortest_path_length(graph, root)
        for id in members:
            tree = results[id][0]
            assert (tree.size, tree.height) == (len(members), max(depth.values()))
            assert tree.is_root if id == root else depth[tree.parent] == depth[id] - 1
            assert set(tree.children) == {c for c in graph[id] if results[c][0].parent == id}
            labels.add(tree.label)
    assert len(labels) == nx.number_connected_components(graph)


def test_a_tree_keeps_to_the_links_it_is_given():
    class ByParity(Actor):
        async def run(self):
            tree = await span(self, [n for n in self.neighbors if n % 2 == self.id % 2])
            return await tree.sum(self.id)

    assert simulate(nx.complete_graph(5), ByParity).results == {0: 6, 1: 4, 2: 6, 3: 4, 4: 6}


@pytest.mark.parametrize("raised", [None, 3])
def test_a_barrier_releases_everyone_together_after_the_last(raised):
    class Dawdles(Actor):
        async def run(self):
            tree = await span(self)
            await wait_until(self, 100 + 7 * self.id)
            return await tree.barrier(self.id == raised), self.round

    ((flag, round),) = set(simulate(nx.path_graph(6), Dawdles).results.values())
    assert flag is (raised is not None)
    assert 135 <= round <= 145


class Number(Stamped):
    value: int


class Swaps(Actor):
    async def run(self):
        for _ in range(8):
            heard = await exchange(self, Number(self.round, self.id), self.neighbors)
        return sum(number.value for number in heard.values())


@pytest.mark.parametrize(
    ("faults", "reason"), [({"loss": 0.5}, "is missing"), ({"duplicate": 0.5}, "is stale")]
)
def test_an_exchange_names_what_went_wrong(faults, reason):
    assert simulate(nx.path_graph(3), Swaps).results == {0: 1, 1: 2, 2: 1}
    run = simulate(nx.path_graph(3), Swaps, faults=faults, strict=False)
    assert run.status == "gave up"
    assert reason in run.describe()


def test_a_silent_neighbour_ends_the_flood_after_the_patience():
    class Impatient(Actor):
        async def run(self):
            return 0 if self.id == 2 else await span(self, patience=50)

    run = simulate(nx.path_graph(3), Impatient, strict=False)
    assert "the tree can't be built" in run.describe()
    assert run.rounds < 80
