import pytest

from netsim import InputError
from netsim.topology import load_network

EDGES = [[1, 2], [2, 10]]


def test_columns_become_attributes(write):
    network = load_network(
        edges=EDGES, nodes=write("Team Name,ID,VALUE\nx,10,1.5\ny,1,NA\nz,5,2\n")
    )
    assert network.ids == [1, 2, 5, 10]
    assert network.attrs == {"team_name": ["y", None, "z", "x"], "value": [None, None, 2, 1.5]}
    assert network.notes == {"node_rows": 3, "nodes_without_links": 1, "nodes_not_in_table": 1}


def test_false_is_not_read_as_a_text_that_counts_as_true(write):
    network = load_network(edges=EDGES, nodes=write("id,ill\n1,TRUE\n2,false\n10,\n"))
    assert network.attrs == {"ill": [True, False, None]}


def test_unlinked_rows_can_be_dropped(write):
    network = load_network(edges=EDGES, nodes={"file": write("id\n1\n5\n"), "unlinked": "drop"})
    assert network.ids == [1, 2, 10]
    assert network.notes["unlinked_nodes_dropped"] == 1


def test_one_text_id_makes_all_of_them_text(write, links):
    network = load_network(edges=EDGES, nodes=write("id,x\n2,5\nguest,6\n"))
    assert links(network) == {("1", "2"): 1, ("10", "2"): 1}
    assert network.attrs_at(network.index["2"]) == {"x": 5}


def test_inline_nodes():
    assert load_network(edges=[], nodes=["b", "a"]).ids == ["a", "b"]
    network = load_network(edges=EDGES, nodes={"2": {"value": 3}, 7: None})
    assert (network.ids, network.attrs) == ([1, 2, 7, 10], {"value": [None, 3, None, None]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x\n1,5\n2,6\n1,7\n", "line 4: '1' in column id is an id that line 2 has too"),
        ("id,x\n01,5\n02,6\n", "none of the 2 ids"),
        ("id,x,X\n1,5,6\n", "two columns are called x"),
    ],
)
def test_a_bad_table_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        load_network(edges=EDGES, nodes=write(text))


def test_a_column_that_a_typo_keeps_as_text_is_pointed_out(write):
    network = load_network(edges=EDGES, nodes=write("id,value\n1,5\n2,6o\n10,7\n"))
    assert "line 3: '6o'" in network.notes["value_kept_as_text"]


@pytest.mark.parametrize(
    ("source", "file", "table"),
    [
        ("contacts", "workplace_InVS15_tij.dat.gz", "workplace_InVS15_metadata.txt"),
        ("contacts", "primaryschool.csv.gz", "primaryschool_metadata.txt"),
        ("contacts", "HighSchool2013_proximity_net.csv.gz", "HighSchool2013_metadata.txt"),
        ("edges", "email-Eu-core.txt", "email-Eu-core-department-labels.txt"),
    ],
)
def test_published_labels(shared_data, source, file, table):
    folder = shared_data / "contacts"
    rows = map(str.split, (folder / table).read_text().splitlines())
    nodes = {"file": folder / table, "header": ["id", "label"]}
    network = load_network(**{source: folder / file}, nodes=nodes)
    found = dict(zip(network.ids, map(str, network.attrs["label"]), strict=True))
    assert found == {int(row[0]): row[1] for row in rows}
