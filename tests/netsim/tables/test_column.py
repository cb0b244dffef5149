from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import InputError
from netsim.tables import Table, factorize


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1", "2.0", "NA"], [1, 2, None]),
        (["1", "2.5", ""], [1.0, 2.5, None]),
        (["007", "7"], ["007", "7"]),
        (["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        (["1A", "2", "n/a"], ["1A", "2", None]),
        (["1e3", "+2"], [1000, 2]),
    ],
)
def test_values_have_one_type_and_lose_nothing(read, texts, values):
    found = read("key,x\n" + "".join(f"1,{text}\n" for text in texts)).column("x").values()
    assert found == values
    assert list(map(type, found)) == list(map(type, values))


@pytest.mark.parametrize(("cell", "decimal"), [("1.234", ","), ("1,234", ".")])
def test_a_mark_that_may_group_thousands_is_not_guessed(read, cell, decimal):
    text = f"id;x\n1;5\n2;{cell}\n"
    with pytest.raises(InputError, match="`decimal") as caught:
        read(text).column("x").numbers()
    assert caught.value.line == 3
    assert read(text, decimal=decimal).column("x").values() == [5, 1234]
    assert read(text, decimal=cell[1]).column("x").values() == [5, 1.234]


def test_other_columns_settle_the_decimal_mark(read):
    assert read("x;y\n1.234;0,5\n").column("x").values() == [1234]
    assert read("x;y\n1.234;0.5\n").column("x").values() == [1.234]
    assert read("x\ty\n1.234\t5\n").column("x").values() == [1.234]


def test_a_typo_is_named_with_its_line(read):
    column = read("id;x\n1;0,5\n2;1,5\n\n3;2,5x\n4;3\n").column("x")
    assert not column.is_numeric
    assert column.number_share == 0.75
    with pytest.raises(InputError, match=r"line 5: '2,5x' in column x is not a number"):
        column.numbers()


def test_the_marks_for_a_missing_value_can_be_set(read):
    assert read("id,x\n1,-99\n2,?\n3,4\n", missing=[-99, "?"]).column("x").values() == [
        None,
        None,
        4,
    ]
    assert read("id,x\n1,NA\n2,DE\n", missing=[]).column("x").values() == ["NA", "DE"]


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=20), st.sampled_from(".,"))
def test_floats_come_back_exactly(read, numbers, mark):
    text = "x;y\n" + "".join(f"{number!r};0.5\n" for number in numbers)
    assert read(text.replace(".", mark)).column("x").numbers().tolist() == numbers


def test_typed_cells_read_as_a_person_would_have_typed_them():
    typed = {
        "float": [7.0, 0.5, None],
        "decimal": [Decimal("7.00"), Decimal("0.50"), None],
        "category": pa.array(["7", " 0.5", None]).dictionary_encode(),
    }
    for column in Table.from_arrow(pa.table(typed), "query").columns:
        assert column.text.to_pylist() == ["7", "0.5", ""]
        np.testing.assert_array_equal(column.numbers(), [7, 0.5, np.nan])
        assert "row 2: '0.5'" in str(column.error(1, "is odd"))


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ({"team": "a"}, [1, 3]),
        ({"Team": ["a", "b"], "metres": {"max": 10}}, [1, 2]),
        ({3: {"min": 10}}, [2, 3]),
        ({"metres": 10.0}, [2]),
        ({"home": True}, [1, 4]),
    ],
)
def test_where(read, where, ids):
    text = "id,team,metres,home\n1,a,5,TRUE\n2,b,10,FALSE\n3,a,50,FALSE\n4,c,NA,TRUE\n"
    assert read(text, where=where).column("id").values() == ids


def test_a_filter_that_keeps_nothing_shows_the_values(read):
    with pytest.raises(InputError, match="values like a, b"):
        read("id,team\n1,a\n2,b\n", where={"team": "z"})


def test_columns_by_name_and_position(read):
    table = read("Part ID,x,x\n1,2,3\n")
    assert table.column("part_id") is table.column(1)
    with pytest.raises(InputError, match="2 columns are called x"):
        table.column("x")
    with pytest.raises(InputError, match="the columns are Part ID, x, x"):
        table.column("y")


IDS = (
    st.integers(-5, 30) | st.integers(0, 2**70) | st.sampled_from(["007", "-0", "0x1F", "+1", "NA"])
)


@given(st.lists(st.tuples(IDS, IDS), min_size=1, max_size=6))
def test_ids_are_sorted_and_spelt_as_typed(read, pairs):
    table = read("a,b\n" + "".join(f"{a},{b}\n" for a, b in pairs), header=True)
    ids, codes = factorize(*table.columns)
    assert ids == sorted(set(ids))
    found = [(str(ids[a]), str(ids[b])) for a, b in zip(*codes, strict=True)]
    assert found == [(str(a), str(b)) for a, b in pairs]


def test_a_column_of_ids_exported_as_floats(read):
    text = "a,b,c\n1,2.0,1.000000000000000000e+01\n2,3.0,3.000000000000000000e+00\n"
    assert factorize(*read(text).columns)[0] == [1, 2, 3, 10]
    with pytest.raises(InputError, match=r"line 3: '2\.0' in column b is written 2 elsewhere"):
        factorize(*read("a,b\n1,2\n3,2.0\n").columns)
