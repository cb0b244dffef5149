from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from algorithms.ddbc.data.keys import canonical
from netsim import InputError
from netsim.sites import Site


def key(cell):
    return canonical(Site("a", {"k": [cell]}).read().column("k"))[0].as_py()


@pytest.mark.parametrize(
    "cells",
    [
        [1, 1.0, "1", "1.0", "1,00", " 1 ", Decimal("1.000")],
        [0.5, "0.50", "0,5", ".5", Decimal("0.5")],
        ["12345678901234567890", "12345678901234567890.0"],
        ["2013-01-01T06:00:00Z", "2013-01-01 06:00", datetime(2013, 1, 1, 6, tzinfo=UTC)],
        ["2013-01-01 06:00:00+00:00", datetime(2013, 1, 1, 6)],
        [date(2013, 1, 1), datetime(2013, 1, 1), "2013-01-01"],
        ["2013-07-01T07:00+01:00", "2013-07-01 06:00:00.000000000Z", "2013-07-01 01:00-05"],
        [100_000, "1e+05", "1.000000e+05", "100,000.0"],
        [True, "TRUE", "True"],
        [None, "", "NA", float("nan")],
    ],
)
def test_spellings_of_one_key(cells):
    assert len(set(map(key, cells))) == 1


def test_different_keys_stay_different():
    cells = [
        "007",
        "7",
        "a",
        "A",
        2**53,
        2**53 + 1,
        "008.45",
        "8.45",
        "12e3",
        "12000",
        "2013-02-30 10:00",
        "ward#3",
        "2013-01-01T06:00+01:00",
        "2013-01-01T06:00",
    ]
    assert len(set(map(key, cells))) == len(cells)


def test_a_key_matches_itself_whatever_else_its_column_holds(ddbc):
    a = {"k": ["250.10", "401.90", "008.45"], "x": [1, 2, 4]}
    b = {"k": ["250.10", "401.90", "008.45", "V58.61"], "y": [1, 2, 4, 8]}
    assert ddbc({"a": a, "b": b}).table["b_row"] == [1, 2, 3]


@pytest.mark.parametrize("exchange", ["broker", "parallel"])
def test_codes_that_are_equal_as_numbers_need_a_decision(ddbc, exchange):
    versions = ["1.1", "1.2", "1.10"]
    tables = {"a": {"k": versions, "x": [1, 2, 4]}, "b": {"k": versions, "y": [1, 2, 4]}}
    with pytest.raises(InputError, match=r"'1\.10' in column k is the same number as '1\.1'"):
        ddbc(tables, exchange=exchange)
    assert ddbc(tables, exchange=exchange, exact_keys=True).table["b_row"] == [1, 2, 3]
    assert ddbc(tables, exchange=exchange, exact_keys=False).table["b_row"] == [1, 3, 2, 1, 3]


@pytest.mark.parametrize("exchange", ["broker", "parallel"])
def test_null_keys_match_nothing(ddbc, exchange):
    tables = {"a": {"k": [1, None], "x": [1, 2]}, "b": {"k": [1, None, None], "y": [3, 4, 5]}}
    run = ddbc(tables, exchange=exchange)
    assert (run.table["a_row"], run.table["b_row"], run.table["cluster"]) == ([1], [1], [0])
