from fractions import Fraction
from math import floor

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from netsim.parts import FixedPoint

vectors = st.lists(st.lists(st.floats(-1e12, 1e12), min_size=3, max_size=3), min_size=1, max_size=9)


@given(vectors, st.sampled_from([(48, 16), (48, 80), (80, 176), (64, 0)]))
@example([[0.0, 1.0, -2e-313]], (80, 176))
def test_integer_sums_equal_exact_rational_sums(vectors, bits):
    numbers, unit = FixedPoint(*bits), 2 ** bits[1]
    total = sum(numbers.encode(np.array(vector)) for vector in vectors) % 256 ** (3 * numbers.width)
    columns = zip(*vectors, strict=True)
    exact = [sum(floor(Fraction(x) * unit) for x in column) / unit for column in columns]
    assert numbers.decode(total, 3).tolist() == exact


def test_a_width_that_is_not_whole_limbs_is_refused():
    with pytest.raises(ValueError, match="multiple of 32"):
        FixedPoint(10, 10)
