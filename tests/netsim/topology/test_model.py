import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from netsim import InputError
from netsim.topology import Topology, load_network

RING = {"generator": "cycle_graph", "args": [2000]}


@pytest.mark.parametrize(
    ("given", "reference"),
    [
        ({"uniform": [1, 3]}, stats.uniform(1, 2)),
        ({"normal": [10, 2]}, stats.norm(10, 2)),
        ({"lognormal": [1, 0.5]}, stats.lognorm(0.5, scale=np.e)),
        ({"exponential": 4}, stats.expon(scale=4)),
    ],
)
def test_distributions_match_scipy(given, reference):
    network = load_network(1, **RING, weight=given, attributes={"value": given})
    for drawn in (network.links()[2], network.attrs["value"]):
        assert stats.kstest(drawn, reference.cdf).pvalue > 0.001
    adjacency = network.adjacency()
    assert (adjacency != adjacency.T).nnz == 0


def test_discrete_distributions():
    attributes = {"die": {"integers": [1, 6]}, "team": {"choice": ["a", "b"], "shares": [9, 1]}}
    attrs = load_network(**RING, attributes=attributes).attrs
    assert set(attrs["die"]) == {1, 2, 3, 4, 5, 6}
    assert attrs["team"].count("a") == pytest.approx(1800, abs=60)


def test_draws_depend_on_the_seed_and_on_nothing_else(links):
    def drawn(seed, edges, **more):
        spread = {"uniform": [0, 1]}
        network = load_network(seed, edges=edges, weight=spread, attributes=more | {"x": spread})
        return links(network), network.attrs["x"]

    edges = [["a", "b"], ["b", "c"]]
    assert drawn(1, edges) == drawn(1, [["c", "b"], ["b", "a"]], y={"normal": [0, 1]})
    assert drawn(1, edges) != drawn(2, edges)


def test_constants(links):
    network = load_network(
        edges=[[1, 2, 5]], nodes={1: {"value": 9}}, weight="1/16", attributes={"value": 0}
    )
    assert (links(network), network.attrs["value"]) == ({(1, 2): 1 / 16}, [9, 0])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "give one of generator, edges, graph"),
        ({**RING, "edges": [[1, 2]]}, "not generator and edges"),
        ({"edges": [[1, 2]], "args": [3]}, "goes with `generator`"),
        ({**RING, "weight": 0}, "greater than 0"),
        ({**RING, "weight": "minutes"}, "a column only"),
        ({**RING, "weight": {"normal": [0, 1]}}, "all above 0"),
        ({**RING, "weight": {"uniform": [2, 1]}}, "lowest value first"),
        ({**RING, "weight": {}}, "exactly one"),
        ({**RING, "weight": {"choice": [1], "shares": [1, 2]}}, "`shares`"),
        ({"edges": "absent.csv"}, "no file"),
    ],
)
def test_bad_keys(keys, message):
    with pytest.raises(InputError, match=message):
        load_network(**keys)


def test_the_model_survives_json_and_pickle(write):
    path = write("20 1 2 7\n")
    for keys in (
        {"edges": [[1, "b"], ["b", "c", 2]], "nodes": ["z"], "weight": {"uniform": [0, 1]}},
        {"edges": path, "weight": "minutes", "nodes": path, "attributes": {"a": 1}},
        {"contacts": {"file": path, "where": {4: {"max": 9}}, "period": "1d"}},
        {"survey": {"participants": path, "contacts": path}, "risk": {"child": 1}},
    ):
        topology = Topology.model_validate(keys)
        assert Topology.model_validate(topology.model_dump(mode="json")) == topology
        assert pickle.loads(pickle.dumps(topology)) == topology
    assert {"contacts", "survey", "risk"} < set(Topology.model_json_schema()["properties"])


PLUG_IN = """
import numpy as np
from netsim.topology import AttributeRule, Nodes, Source, Wiring, merge_pairs

class Line(Source):
    size: int

    def wire(self, seed):
        nodes, first = Nodes(range(self.size)), np.arange(self.size - 1)
        return Wiring(nodes, merge_pairs(nodes, first, first + 1, None))

class Double(AttributeRule):
    def apply(self, nodes):
        nodes.attrs["double"] = [2 * id for id in nodes.ids]
"""
USE = """
import pytest
from netsim.topology import load_network
network = load_network(line={"size": 3})
assert (len(network.targets), network.attrs) == (4, {"double": [0, 2, 4]})
with pytest.raises(ValueError, match="No module named 'absent'"):
    load_network(broken=1)
"""


def test_another_package_adds_a_source_and_a_rule(tmp_path):
    (tmp_path / "lines.py").write_text(PLUG_IN)
    about = tmp_path / "lines-1.dist-info"
    about.mkdir()
    (about / "METADATA").write_text("Name: lines\nVersion: 1\n")
    (about / "entry_points.txt").write_text(
        "[netsim.topologies]\nline = lines:Line\nbroken = absent:Thing\n"
        "[netsim.attributes]\ndouble = lines:Double\n"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", USE], env=environment, check=True)
