import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from netsim.sweep.settings import MAX_SETTINGS, Range


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"from": 2, "to": 5}, [2, 3, 4, 5]),
        ({"from": 2, "to": 2}, [2]),
        ({"from": 5, "to": 0, "step": -2}, [5, 3, 1]),
        ({"from": 0, "to": 0.3, "step": 0.1}, [0.0, 0.1, 0.2, 0.3]),
        ({"from": -0.3, "to": 0.1, "step": 0.1}, [-0.3, -0.2, -0.1, 0.0, 0.1]),
        ({"from": 0, "to": 1, "step": 1 / 3}, [0.0, 0.333333333333333, 0.666666666666667, 1.0]),
        ({"from": 0, "to": 1, "count": 3}, [0.0, 0.5, 1.0]),
        ({"from": 10, "to": 30, "count": 3}, [10, 20, 30]),
        ({"from": 1, "to": 1000, "times": 10}, [1, 10, 100, 1000]),
        ({"from": 1e-3, "to": 1e-6, "times": 0.1}, [1e-3, 1e-4, 1e-5, 1e-6]),
    ],
)
def test_a_range_gives_the_numbers_that_one_would_type(keys, expected):
    assert repr(Range.model_validate(keys).values()) == repr(expected)


@given(st.integers(-50, 50), st.integers(0, 100), st.integers(1, 9))
def test_whole_ranges_are_pythons_with_the_end_included(first, length, step):
    values = Range.model_validate({"from": first, "to": first + length, "step": step}).values()
    assert values == list(range(first, first + length + 1, step))


numbers = st.integers() | st.floats() | st.sampled_from([0, 1, -1, 0.5, 1e308, 10**400])


@given(numbers, numbers, st.sampled_from(["step", "times", "count"]), numbers)
def test_any_range_is_refused_or_bounded(first, to, key, value):
    try:
        accepted = Range.model_validate({"from": first, "to": to, key: value})
    except ValidationError:
        return
    assert 1 <= len(accepted.values()) <= MAX_SETTINGS
