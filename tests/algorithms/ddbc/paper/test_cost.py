import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netsim import InputError
from netsim.sites import Site

rows = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), max_size=8)


@settings(max_examples=12)
@given(st.lists(rows, min_size=2, max_size=4))
def test_counts_follow_the_papers_formulas(ddbc, keys):
    keys = [[(0, 0), *own] for own in keys]
    tables = {
        f"s{number}": {
            "a": [a for a, _ in own],
            "b": [b for _, b in own],
            f"x{number}": range(len(own)),
        }
        for number, own in enumerate(keys)
    }
    sites, shared = len(keys), len(set.intersection(*map(set, keys)))
    preshared = np.prod([len({key[n] for own in keys for key in own}) for n in (0, 1)])
    batches = 1 + preshared + shared * (shared + 3) // 2
    for exchange, count in {
        "sequential": sites * batches,
        "parallel": batches,
        "mobile": 3 * sites,
    }.items():
        run = ddbc(tables, exchange=exchange, keys=["a", "b"], coordinates="x0")
        assert run.measures["paper_messages"] == count


def pair(count, keys):
    return {name: {**keys, name: np.arange(count) / 7} for name in "xy"}


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"a": {"x": [1.5]}, "b": {"x": [2.5]}}, r"can't stack .* a \+ b"),
        (pair(10_000, {"id": range(10_000)}), "100,030,000 questions for the 10,000 values of id"),
        (pair(200, {"a": range(200), "b": range(200)}), "40,000 combinations of a, b"),
        (pair(100, {"sex": np.arange(100) % 2}), "every two of the 5,000 joined rows"),
    ],
)
def test_what_is_too_much_is_refused_at_once(ddbc, preview, wiretap, tables, message):
    with pytest.raises(InputError, match=f"(?s){message}.*exchange: broker"):
        ddbc(tables, {"observers": [wiretap]}, exchange="sequential")
    assert sum(map(len, wiretap.received.values())) < 25
    with pytest.raises(InputError, match=message):
        preview([Site(*each) for each in tables.items()], exchange="mobile")
