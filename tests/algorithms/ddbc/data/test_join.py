from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algorithms.ddbc.data.join import Join, Relation
from netsim import InputError


@st.composite
def relations(draw):
    size = draw(st.integers(0, 5))
    codes = st.lists(st.sampled_from([0, 0, 0, 1, 1, -1]), min_size=size, max_size=size)
    links = draw(st.sets(st.sampled_from("abcd"), min_size=1, max_size=2))
    return Relation("r", {(link,): np.array(draw(codes), int) for link in sorted(links)}, size)


def agree(tables, rows):
    for link in {link for table in tables for link in table.codes}:
        held = [t.codes[link][row] for t, row in zip(tables, rows, strict=True) if link in t.codes]
        if len(held) > 1 and (len(set(held)) > 1 or held[0] < 0):
            return False
    return True


@settings(max_examples=300)
@given(st.lists(relations(), min_size=1, max_size=5))
def test_the_join_is_the_filtered_cross_product(tables):
    expected = [rows for rows in product(*(range(t.size) for t in tables)) if agree(tables, rows)]
    join = Join(tables, limit=10**6)
    assert join.size == len(expected)
    assert sorted(zip(*join.rows(), strict=True)) == expected


def test_a_huge_join_is_sized_and_refused_without_being_built():
    tables = [Relation(name, {("sex",): np.arange(100_000) % 2}, 100_000) for name in "abc"]
    with pytest.raises(InputError, match="joining a, b, c on sex gives 250,000,000,000,000 rows"):
        Join(tables, limit=5_000_000)
