import re
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import InputError
from netsim.topology import load_network


@pytest.fixture(params=["inline", "table"])
def load(request, write):
    """A network from rows, given in each of the two ways."""

    def load(*rows):
        text = "".join(",".join(map(str, row)) + "\n" for row in rows)
        return load_network(edges=list(rows) if request.param == "inline" else write(text))

    return load


def test_a_zero_weight_is_no_contact(load):
    network = load(["a", "b", 1], ["b", "c", 0], ["c", "d", 1])
    assert list(nx.connected_components(network.to_graph())) == [{"a", "b"}, {"c", "d"}]
    assert network.notes["zero_weights"] == 1


def test_a_self_loop_is_ignored_and_counted(load, links):
    network = load(["a", "b"], ["b", "b"])
    assert links(network) == {("a", "b"): 1}
    assert network.notes["self_loops"] == 1


@pytest.mark.parametrize("weight", ["-2", "nan", "inf", "", "heavy"])
def test_a_bad_weight_is_refused_with_file_line_and_value(write, weight):
    path = write(f"source,target,weight\na,b,1\n\nb,c,{weight}\n")
    with pytest.raises(InputError, match=weight or "empty") as caught:
        load_network(edges=path)
    assert (caught.value.path, caught.value.line) == (path, 4)


@pytest.mark.parametrize("link", [["a", "b", -2], ["a", "b", float("nan")], ["a"], [1.5, 2], "ab"])
def test_a_bad_inline_link_is_refused(link):
    with pytest.raises(InputError, match=r"edges\.1"):
        load_network(edges=[["a", "b"], link])


@pytest.mark.parametrize(
    ("rows", "weights"),
    [
        ([[1, 2], [2, 1], [1, 2]], [1]),
        ([[1, 2, 2], [1, 2, 3], [2, 1, 1]], [6]),
        ([[1, 2, 2], [2, 1, 2], [2, 3, 5], [3, 2, 5]], [2, 5]),
        ([[1, 2, 2], [2, 1, 2], [2, 3, 5]], [4, 5]),
    ],
    ids=["unweighted", "added", "symmetric matrix", "not symmetric"],
)
def test_a_pair_on_several_rows_is_one_link(load, links, rows, weights):
    network = load(*rows)
    assert list(links(network).values()) == weights
    assert network.notes["merged_rows"] == len(rows) - len(weights)


@pytest.mark.parametrize(("repeats", "weight"), [("mean", 3), ("max", 6), ("min", 1)])
def test_other_rules_for_repeats(write, links, repeats, weight):
    edges = {"file": write("1 2 1\n2 1 2\n1 2 6\n"), "repeats": repeats}
    assert links(load_network(edges=edges)) == {(1, 2): weight}


def test_ids_are_kept_as_typed(load):
    network = load(["007", "7"], ["NA", "ward#3"], ["Ana María", "7"])
    assert network.ids == ["007", "7", "Ana María", "NA", "ward#3"]


def test_ids_that_differ_only_in_case_are_pointed_out(load):
    network = load(["Ana", "Ben"], ["Ben", "ANA"])
    assert network.notes["ids_that_look_alike"] == ["ANA", "Ana"]


@pytest.mark.parametrize(
    ("text", "keys", "weight", "unused"),
    [
        ("Weight;Note;To;From\n0,5;x;2;1\n", {}, 0.5, ["Note"]),
        ("who,whom\n1,2\n", {}, 1, None),
        ("source,target,minutes\n1,2,7\n", {}, 1, ["minutes"]),
        ("source,target,minutes\n1,2,7\n", {"weight": "minutes"}, 7, None),
        ("9 1 2 7\n", {"source": 2, "target": 3, "weight": 4}, 7, ["1"]),
        ("1 2 7\n", {"weight": False}, 1, ["3"]),
        ("1 2 {}\n", {}, 1, None),
    ],
)
def test_choosing_the_columns(write, links, text, keys, weight, unused):
    network = load_network(edges={"file": write(text), **keys})
    assert links(network) == {(1, 2): weight}
    assert network.notes.get("unused_columns") == unused


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("day,who,whom\n1,2,3\n", "`source` and `target`"),
        ("20 1 2 5\n", "`weight`"),
        ("1\n2\n", "`separator`"),
        ("source,target\n", "no rows"),
        ("source,target\n1,\n", "line 2: the empty cell in column target"),
    ],
)
def test_columns_are_never_guessed(write, text, message):
    with pytest.raises(InputError, match=message):
        load_network(edges=write(text))


@pytest.mark.parametrize("delimiter", " ,")
def test_what_networkx_writes_by_default(tmp_path, links, delimiter):
    graph = nx.Graph(
        [(1, 2), (2, 3, {"weight": 4}), (3, 4, {"by": "a b", "weight": np.float64(0.5)})]
    )
    nx.write_edgelist(graph, tmp_path / "links", delimiter=delimiter)
    assert links(load_network(edges=tmp_path / "links")) == {(1, 2): 1, (2, 3): 4, (3, 4): 0.5}


@pytest.mark.parametrize("id", ["1.23457E+11", "1e+05", "#REF!"])
def test_an_id_that_a_program_has_mangled_is_refused(write, id):
    with pytest.raises(InputError, match=f"line 3: '{re.escape(id)}'"):
        load_network(edges=write(f"source,target\n1,2\n2,{id}\n"))


def test_a_few_texts_among_numbers_are_pointed_out(load):
    network = load([1, 2], [2, "NA"], [3, "NA"], [4, 5])
    assert network.notes["ids_that_are_not_numbers"] == ["NA"]


@given(st.lists(st.tuples(*[st.integers(0, 6)] * 2, st.integers(0, 9)), min_size=1, max_size=25))
def test_weights_add_up_as_in_a_dictionary(write, links, rows):
    rows = [*rows, (7, 8, 1)]  # One way only, so the table is no symmetric matrix.
    expected = defaultdict(int)
    for a, b, weight in rows:
        if a != b and weight:
            expected[min(a, b), max(a, b)] += weight
    text = "".join(f"{a} {b} {weight}\n" for a, b, weight in rows)
    assert links(load_network(edges=write(text))) == expected


@pytest.mark.parametrize(
    ("name", "size"),
    [("Email-Enron.txt", (36_692, 183_831)), ("email-Eu-core.txt", (1005, 16_064))],
)
def test_snap_files_match_networkx(shared_data, links, name, size):
    path = shared_data / "contacts" / name
    graph = nx.read_edgelist(path, nodetype=int)
    network = load_network(edges=path)
    assert network.ids == sorted(graph)
    assert set(links(network)) == {
        (min(edge), max(edge)) for edge in graph.edges if len({*edge}) > 1
    }
    assert (len(network), len(network.targets) // 2) == size
    assert network.notes.get("self_loops", 0) == nx.number_of_selfloops(graph)
    assert np.all(network.weights == 1)
