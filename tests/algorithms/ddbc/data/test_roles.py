import numpy as np
import pytest

from netsim import InputError

RANDOM = np.random.default_rng(0)
COLUMNS = {
    "x": (RANDOM.normal(size=40), "coordinate"),
    "income": (RANDOM.choice(10**5, 40, replace=False), "coordinate"),
    "rooms": (np.arange(40) % 7, "coordinate"),
    "half": (np.arange(40) % 2, "coordinate"),
    "n": (RANDOM.permutation(40) + 101, "row counter"),
    "customerId": (RANDOM.choice(10**5, 40, replace=False), "row counter"),
    "year": (np.full(40, 2013), "constant"),
    "zero": (np.array([0.0, -0.0, np.nan, 0.0] * 10), "constant"),
    "speed": (np.where(np.arange(40) < 19, RANDOM.normal(size=40), np.nan), "mostly missing"),
    "nothing": (np.full(40, np.nan), "mostly missing"),
    "name": (np.array(["a", "b"] * 20), "text"),
    "postcode": (np.array(["1010", "2020", "H2G 1A7", "3030"] * 10), "text"),
}


@pytest.mark.parametrize("sites", [1, 2, 5])
def test_roles_do_not_depend_on_how_rows_are_spread(ddbc, sites):
    tables = {
        f"s{site}": {name: cells[site::sites] for name, (cells, _) in COLUMNS.items()}
        for site in range(sites)
    }
    roles = {name: about["role"] for name, about in ddbc(tables).measures["columns"].items()}
    assert roles == {name: role for name, (_, role) in COLUMNS.items()}


def test_each_site_may_count_its_own_rows(ddbc):
    tables = {name: {"n": range(1, 13), "x": RANDOM.normal(size=12)} for name in "ab"}
    assert ddbc(tables).measures["ignored"] == "n (row counter)"


def test_an_unnamed_index_with_holes_is_a_counter(ddbc, tmp_path):
    (tmp_path / "a.csv").write_text(",x\n0,1.5\n2,2.5\n7,0.5\n")
    assert ddbc({"a": tmp_path / "a.csv"}).measures["coordinates"] == "x"


@pytest.mark.parametrize(
    "cells", [["1", "2.5", "3,o", "4"], ["1", "2", "?", "?", "5"], ["1", "2", "(3)", "4-", "<5"]]
)
def test_a_typo_does_not_turn_numbers_into_text(ddbc, tmp_path, cells):
    (tmp_path / "a.csv").write_text(
        "x;y\n" + "".join(f"{cell};{n}\n" for n, cell in enumerate(cells))
    )
    with pytest.raises(InputError, match=r"line 4: '.*' in column x is not a number"):
        ddbc({"a": tmp_path / "a.csv"})


def test_a_table_without_coordinates_is_refused(ddbc):
    with pytest.raises(InputError, match="none of the columns name, year can be a coordinate"):
        ddbc({"a": {"name": ["a", "b"], "year": [1, 1]}})
