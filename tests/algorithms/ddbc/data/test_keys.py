from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from algorithms.ddbc.data.keys import canonical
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
        "ward#3",
        "2013-01-01T06:00+01:00",
        "2013-01-01T06:00",
    ]
    assert len(set(map(key, cells))) == len(cells)


@pytest.mark.parametrize("exchange", ["broker", "parallel"])
def test_null_keys_match_nothing(ddbc, exchange):
    tables = {"a": {"k": [1, None], "x": [1, 2]}, "b": {"k": [1, None, None], "y": [3, 4, 5]}}
    run = ddbc(tables, exchange=exchange)
    assert (run.table["a_row"], run.table["b_row"], run.table["cluster"]) == ([1], [1], [0])
