import duckdb
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import InputError
from netsim.sites import load_sites


@given(st.integers(2, 5), st.integers(0, 6), st.integers(0, 20))
def test_the_tables_have_the_sizes_asked_for_and_a_linear_join(sites, more_keys, more_rows):
    shared = sites + more_keys
    rows = shared + more_rows
    made = load_sites({"generate": {"sites": sites, "shared": shared, "rows": rows}})
    with duckdb.connect() as database:
        for site in made:
            keys = site.read().column("key").values()
            assert (len(keys), set(keys)) == (rows, set(range(shared)))
            database.register(site.name, pa.table({"key": keys}))
        joined = " natural join ".join(site.name for site in made)
        [(size,)] = database.sql(f"select count(*) from {joined}").fetchall()
    assert size == shared + sites * more_rows


def test_the_seed_fixes_the_coordinates():
    first, again, other = (
        load_sites({"generate": {}}, seed)[0].read().column("x1").values() for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("sizes", [{"shared": 200}, {"sites": 5, "shared": 4}, {"rows": 10**9}])
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(InputError, match=r"must lie between|limit"):
        load_sites({"generate": sizes})
