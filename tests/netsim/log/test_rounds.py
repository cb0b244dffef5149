from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import InputError
from netsim.log.rounds import parse_rounds


@pytest.mark.parametrize("given", ["3-9", " 3 – 9 ", "3..9", "3:9", [3, 9], range(3, 10)])
def test_a_range_includes_both_ends(given):
    assert parse_rounds(given) == (3, 9)


def test_single_rounds_and_open_ends():
    parsed = [parse_rounds(given) for given in (0, "0", "1_000-", "-5", "0-0")]
    assert parsed == [(0, 0), (0, 0), (1000, None), (0, 5), (0, 0)]


@pytest.mark.parametrize("given", ["", "a", "9-3", "1,5", "9" * 30, -1, True, 1.5, [1], [None, 2]])
def test_anything_else_is_refused(given):
    with pytest.raises(InputError):
        parse_rounds(given)


@given(st.text("0123456789-_.: x", max_size=8))
def test_any_text_is_a_range_or_an_input_error(text):
    with suppress(InputError):
        first, last = parse_rounds(text)
        assert 0 <= first <= (first if last is None else last)
