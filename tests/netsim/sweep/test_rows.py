import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from netsim import Estimate, Rows


@given(st.lists(st.integers(-(10**6), 10**6), min_size=2, max_size=30, unique=True))
def test_the_interval_of_numbers_is_students(values):
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    estimate = Estimate.of([*values, None, "text"])
    assert (estimate.low, estimate.high) == pytest.approx(expected, abs=1e-6)
    assert estimate.runs == len(values)


@given(st.lists(st.booleans(), min_size=2, max_size=30))
def test_the_interval_of_a_share_is_wilsons(values):
    expected = stats.binomtest(sum(values), len(values)).proportion_ci(method="wilson")
    assert Estimate.of(values)[1:3] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ([], ""),
        ([7], "7"),
        ([0.1] * 3, "0.1"),
        ([1, math.inf], "inf"),
        ([1000, 1002, 1004], "1,002.0 ± 5.0"),
        ([0.123456, 0.2, 0.31], "0.21 ± 0.23"),
        ([1e-9, 2e-9, 3e-9], "2e-09 ± 2.484e-09"),
        ([True] * 4, "1.00 (0.51 to 1.00)"),
    ],
)
def test_an_estimate_says_no_more_than_is_known(values, text):
    assert str(Estimate.of(values)) == text


def rows_of(values, **keys):
    return Rows(
        {"repetition": n, "status": "ok" if y else "deadlock", "ok": bool(y), "y": y, **keys}
        for n, y in enumerate(values)
    )


def test_failed_runs_count_only_towards_ok():
    rows = rows_of([4, 0, 8, 0])
    assert (rows.mean("y").mean, rows.mean("y").runs) == (6, 2)
    assert (rows.mean("ok").mean, rows.mean("ok").runs) == (0.5, 4)


def test_differences_are_paired_by_repetition():
    difference = rows_of([11, 0, 103, 1002]).minus(rows_of([10, 50, 100, 1000]), "y")
    expected = stats.ttest_rel([11, 103, 1002], [10, 100, 1000]).confidence_interval()
    assert difference == pytest.approx((2, *expected, 3))


def test_a_series_is_in_order_of_x():
    series = Rows(rows_of([5, 7], x=2) + rows_of([1, 3], x=1) + rows_of([9])).series("s", "x", "y")
    assert (series.x, series.y) == ([1, 2], [2, 6])
    assert series.low[0] < 2 < series.high[0]
