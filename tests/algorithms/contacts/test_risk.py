from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import InputError
from netsim.topology import load_network


@pytest.fixture
def load(tmp_path):
    def load(column, cells, **keys):
        rows = "".join(f"{id};{cell}\n" for id, cell in enumerate(cells))
        (tmp_path / "people.csv").write_text(f"id;{column}\n{rows}", encoding="utf-8")
        return load_network(edges=[[0, 1]], nodes=tmp_path / "people.csv", **keys)

    return load


def test_table_2(load):
    ages = [18, 29, 30, 39, 40, 49, 50, 59, 60, "69,5", 70, 120]
    assert load("Age", ages).attrs["risk"] == [1 / n for n in (6, 5, 4, 3, 2, 1) for _ in range(2)]


@pytest.mark.parametrize("column", ["Age (years)", "age_group", "AgeBand"])
def test_other_names_of_the_age(load, column):
    assert load(column, [20, 75]).attrs["risk"] == [1 / 6, 1]


def test_bands_children_and_unknown_ages(load):
    ages = ["18-29", "70-120", "Under 1", "12", "NA"]
    network = load("age", ages)
    assert network.attrs["risk"] == [1 / 6, 1, 1 / 6, 1 / 6, 1 / 4]
    stated = {"children": 2, "risk_of_children": 1 / 6, "unknown_ages": 1}
    assert network.notes.items() >= (stated | {"risk_of_unknown_ages": 1 / 4}).items()
    risk = {"child": "1/10", "unknown": 0.9}
    assert load("age", ages, risk=risk).attrs["risk"] == [1 / 6, 1, 0.1, 0.1, 0.9]


def test_other_ways_to_write_an_age(load):
    ages = ["70+", "30 – 39", "40 to 49 years", "[50,60)", "<18", "65 yrs", "Unknown", "35-54"]
    network = load("age", ages, risk={"child": 0.1, "unknown": 0.9})
    assert network.attrs["risk"] == [1, 1 / 5, 1 / 4, 1 / 3, 0.1, 1 / 2, 0.9, 1 / 4]
    assert network.notes["risks_from_middle_of_age_band"] == 1


def test_a_given_risk_comes_before_the_age(load):
    assert load("risk;age", ["1/8;80", "2,5;20", ";80"]).attrs["risk"] == [1 / 8, 2.5, 1]


def test_no_risk_without_an_age(load):
    assert "risk" not in load("team", ["a", "b"]).attrs


@pytest.mark.parametrize(
    ("column", "cell"),
    [("risk", cell) for cell in ("0", "-1", "inf", "high", "1/0")]
    + [("age", cell) for cell in ("-3", "1985", "05-Nov", "40-30")],
)
def test_a_bad_cell_is_refused_with_file_line_and_value(load, column, cell):
    with pytest.raises(InputError, match=rf"people\.csv, line 3: '{cell}' in column {column}"):
        load(column, [1, cell])


def test_a_bad_inline_risk_names_its_node():
    with pytest.raises(InputError, match="0, the risk of node b"):
        load_network(edges=[["a", "b"]], nodes={"b": {"risk": 0}})


@given(st.text("0123456789-+<>., [)under", max_size=8) | st.floats() | st.lists(st.integers()))
def test_any_age_gives_a_risk_or_an_input_error(age):
    with suppress(InputError):
        assert 0 < load_network(edges=[], nodes={1: {"age": age}}).attrs["risk"][0] <= 1
