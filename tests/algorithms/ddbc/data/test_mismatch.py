import numpy as np
import pytest

from netsim import InputError

PLANES = {"tail": list("abcdefgh"), "year": [2013, *range(1990, 1997)], "seats": [9, 50] * 4}
FLIGHTS = {"tail": list("abcdefgh") * 3, "year": [2013] * 24, "delay": np.arange(24) / 7}
exchanges = pytest.mark.parametrize("exchange", ["broker", "parallel"])


@exchanges
def test_an_accidental_shared_column_is_named(ddbc, exchange):
    tables = {"flights": FLIGHTS, "planes": PLANES}
    with pytest.raises(InputError, match=r"only 12.5% of flights .* Without year, 100.0% does"):
        ddbc(tables, exchange=exchange)
    assert ddbc(tables, exchange=exchange, keys=["tail"]).measures["joined_rows"] == 24
    assert ddbc(tables, exchange=exchange, keys=["tail", "year"]).measures["joined_rows"] == 3


def test_a_sample_of_a_two_column_key_is_no_accident(ddbc):
    visits = {"who": np.arange(60) % 10, "day": np.arange(60) // 10, "x": np.arange(60) / 7}
    sample = {"who": [1, 1, 2, 2, 5], "day": [0, 1, 0, 3, 3], "y": [1.5, 2, 3, 4, 5]}
    assert ddbc({"visits": visits, "sample": sample}).measures["joined_rows"] == 5


@exchanges
def test_an_empty_join_names_its_columns(ddbc, exchange):
    tables = {"a": {"code": ["007", "008"], "x": [1, 2]}, "b": {"code": [7, 8], "y": [1, 2]}}
    with pytest.raises(InputError, match="no row of a matches one of b on code"):
        ddbc(tables, exchange=exchange)


@exchanges
def test_sites_that_were_meant_to_be_stacked_are_not_joined_by_chance(ddbc, exchange):
    tables = {
        "a": {"x": np.arange(30) / 2},
        "b": {"x": np.arange(28, 60) / 2, "extra": [1, 5] * 16},
    }
    with pytest.raises(InputError, match=r"(?s)columns x gives only 2 rows.*the same columns"):
        ddbc(tables, exchange=exchange)
    assert ddbc(tables, exchange=exchange, keys="x").measures["joined_rows"] == 2


@exchanges
def test_a_join_past_the_limit_names_its_columns(ddbc, exchange):
    with pytest.raises(InputError, match="on tail gives 24 rows, more than the limit of 23"):
        ddbc({"flights": FLIGHTS, "planes": PLANES}, exchange=exchange, keys="tail", max_join=23)
