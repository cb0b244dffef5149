import gzip
import xml.etree.ElementTree as ET
from contextlib import suppress

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import InputError
from netsim.topology import load_network

WRITERS = {"graphml": nx.generate_graphml, "gexf": nx.generate_gexf, "gml": nx.generate_gml}


def saved(form, weight=1.5):
    graph = nx.DiGraph()
    graph.add_edge("Ana María", "007", weight=weight, minutes=30)
    graph.add_edge("007", "7", weight=2.0, minutes=10)
    graph.add_edge("7", "7", weight=1.0, minutes=5)
    graph.nodes["7"]["Score"] = 4
    return "\n".join(WRITERS[form](graph))


@pytest.mark.parametrize("form", WRITERS)
def test_each_format(write, links, form):
    path = write(saved(form), f"graph.{form}")
    network = load_network(graph=path)
    assert links(network) == {("007", "7"): 2, ("007", "Ana María"): 1.5}
    assert network.attrs["score"] == [None, 4, None]
    assert network.notes == {
        "self_loops": 1,
        "unused_link_attributes": ["minutes"],
        "ids_that_look_alike": ["007", "7"],
    }
    assert list(links(load_network(graph=path, weight="minutes")).values()) == [10, 30]
    with pytest.raises(InputError, match="minutes, weight"):
        load_network(graph=path, weight="hours")


@pytest.mark.parametrize("form", WRITERS)
def test_a_negative_weight_names_file_and_link(write, form):
    with pytest.raises(
        InputError, match=r"graph\.txt: -2\.0, the weight of the link Ana María-007"
    ):
        load_network(graph=write(saved(form, -2.0), "graph.txt"))


def test_gml_with_a_repeated_link_and_no_labels(write, links):
    text = "graph [ node [id 1] node [id 2] edge [source 1 target 2] edge [source 2 target 1] ]"
    assert links(load_network(graph=write(text, "graph.gml"))) == {(1, 2): 1}


def test_graphml_defaults(write, links):
    graph = nx.path_graph(3)
    graph.graph |= {"edge_default": {"weight": 4.0}, "node_default": {"team": "x"}}
    graph.edges[0, 1]["weight"] = 2.0
    graph.nodes[0]["team"] = "y"
    network = load_network(graph=write("\n".join(nx.generate_graphml(graph)), "graph.graphml"))
    assert links(network) == {(0, 1): 2, (1, 2): 4}
    assert network.attrs["team"] == ["y", "x", "x"]


def test_deep_nesting_and_swelling_entities_are_refused(write):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for text in (
        "graph [" + " a [" * 100_000,
        f'<!DOCTYPE g [<!ENTITY e0 "abc">{entities}]><graphml>&e9;</graphml>',
    ):
        with pytest.raises(InputError, match="isn't valid"):
            load_network(graph=write(text, "graph.txt"))


@given(st.sampled_from(sorted(WRITERS)), st.integers(0, 1500), st.integers(1, 60))
def test_a_damaged_file_gives_a_network_or_an_input_error(write, form, start, length):
    text = saved(form)
    with suppress(InputError):
        assert len(load_network(graph=write(text[:start] + text[start + length :], "graph.txt")))


def test_the_school_gexf_matches_its_xml(shared_data, links):
    path = shared_data / "contacts" / "sp_school_day1.gexf.gz"
    expected = {
        tuple(sorted(int(edge.get(end)) for end in ("source", "target"))): int(
            edge.find(".//{*}attvalue[@for='2']").get("value")
        )
        for edge in ET.fromstring(gzip.decompress(path.read_bytes())).iterfind(".//{*}edge")
    }
    network = load_network(graph=path, weight="duration")
    assert links(network) == expected
    assert (len(network), len(expected), len(set(network.attrs["classname"]))) == (236, 5899, 11)
