import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from netsim.tables.arrays import from_values

KINDS = [st.booleans(), st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False), st.text()]


@given(st.one_of(st.lists(kind | st.none()) for kind in KINDS))
def test_a_list_becomes_what_pyarrow_makes_of_it(values):
    assert from_values(values).equals(pa.array(values))


@given(arrays(st.sampled_from(["?", "i1", "u4", "i8"]), 9), arrays(bool, 9))
def test_so_does_an_array_with_or_without_a_mask(values, mask):
    for array in values, values[::2], np.ma.masked_array(values, mask), np.ma.masked_array(values):
        assert from_values(array).equals(pa.array(array))
