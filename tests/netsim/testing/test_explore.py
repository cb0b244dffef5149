import networkx as nx
import pytest
from hypothesis import strategies as st

from netsim import Actor, Check, load_scenario
from netsim.testing import CounterexampleError, explore


class Hasty(Actor):
    """Looks only two hops away for the largest value."""

    async def run(self):
        best = self.attrs["value"]
        for _ in range(2):
            self.broadcast(best)
            best = max([best, *(await self.next_round()).payloads])
        return best

    @classmethod
    def check(cls, run):
        yield Check("agree", len(set(run.results.values())) == 1)


def counterexample(protocol, tmp_path, **options):
    with pytest.raises(CounterexampleError) as caught:
        explore(protocol, out=tmp_path / "found.yaml", **options)
    found = caught.value
    again = load_scenario(found.path).simulation().finish()
    assert (again.ok, again.results, again.messages) == (
        False,
        found.run.results,
        found.run.messages,
    )
    return found


def test_a_failure_shrinks_to_the_smallest_graph_and_its_file_repeats_it(tmp_path):
    found = counterexample(Hasty, tmp_path, attrs={"value": st.integers(0, 9)})
    assert nx.is_isomorphic(found.run.network.to_graph(), nx.path_graph(4))


def test_only_the_faults_that_matter_are_kept_and_no_file_is_overwritten(tmp_path):
    (tmp_path / "found.yaml").write_text("mine")
    found = counterexample("flooding", tmp_path, faults={"loss": 0.5, "duplicate": 0.5, "delay": 2})
    assert load_scenario(found.path).settings.faults.given() == {"loss": 0.5}
    assert len(found.run.network) <= 3
    assert (tmp_path / "found.yaml").read_text() == "mine"


def test_it_finds_that_consensus_needs_a_round_more_than_there_are_crashes(tmp_path):
    options = {"graphs": [nx.complete_graph(3)], "faults": {"crashes": 1}}
    counterexample("crash_consensus", tmp_path, params={"crashes": 0}, tries=2000, **options)
    explore("crash_consensus", params={"crashes": 1}, out=tmp_path / "none.yaml", **options)
    assert not (tmp_path / "none.yaml").exists()
