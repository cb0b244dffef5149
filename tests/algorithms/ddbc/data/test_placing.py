import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from algorithms.ddbc.data.arrays import Pool, at_once
from algorithms.ddbc.data.placing import place
from algorithms.ddbc.data.plan import make_plan
from algorithms.ddbc.params import Params
from netsim import InputError

scales = pytest.mark.parametrize("scale", ["standard", "none"])


def placed(values, scale):
    names, params = [f"x{n}" for n in range(len(values))], Params(scale=scale)
    size, plan = len(values[0]), make_plan({"a": names}, params)
    return at_once(
        place(names, np.array(values, float), np.arange(size), size, plan, params, Pool())
    )


def test_standard_scale_is_the_standard_deviation():
    values = np.random.default_rng(0).normal(
        [[0], [1.7e9], [-3e-9]], [[1], [100], [1e-12]], (3, 500)
    )
    placement = placed(values, "standard")
    assert (placement.cells * placement.step).std(axis=1) == pytest.approx(1, abs=1e-3)


@given(st.lists(st.tuples(*[st.integers(-500, 500)] * 2), min_size=1))
def test_whole_numbers_keep_their_exact_distances(rows):
    values = np.array(rows).T
    placement = placed(values, "none")
    cells = placement.cells * placement.step
    assert (cells - cells[:, :1] == values - values[:, :1])[
        :, ~placement.extreme
    ].all() or placement.extreme[0]


@scales
@given(st.lists(st.tuples(*[st.floats(-1e300, 1e300)] * 2), min_size=1))
def test_any_numbers_fit_the_grid_and_equal_cells_have_equal_ties(scale, rows):
    placement = placed(np.array(rows).T + 0.0, scale)
    assert np.abs(placement.cells).max() <= 2**21
    cells = list(map(tuple, placement.cells.T))
    assert (
        len(set(cells))
        == len(set(placement.ties))
        == len(set(zip(cells, placement.ties, strict=True)))
    )


@scales
@pytest.mark.parametrize("count", [5, 12, 300])
@pytest.mark.parametrize("value", [1e12, -1e6, 1.7e308])
def test_one_extreme_value_leaves_the_others_as_they_were(ddbc, blobs, cut, scale, count, value):
    table = blobs(count + 1)
    table["x"][-1] = value

    def run(rows):
        sites = {"a": cut(table, "id x", rows[::2]), "b": cut(table, "id x", rows[1::2])}
        result = ddbc(sites | {"c": cut(table, "id y z")}, scale=scale)
        labels = zip(result.table["cluster"], result.table["outlier"], strict=True)
        return dict(zip(result.table["id"], labels, strict=True)), result.measures["extreme_rows"]

    (spoilt, extreme), (clean, _) = run(np.arange(count + 1)), run(np.arange(count))
    assert extreme == 1
    assert spoilt.pop(f"p{count}")[1]
    assert [flag for _, flag in spoilt.values()] == [flag for _, flag in clean.values()]
    assert (
        adjusted_rand_score(*([label for label, _ in each.values()] for each in (spoilt, clean)))
        == 1
    )


@scales
@pytest.mark.parametrize("value", [5, 50, 500])
def test_a_merely_large_value_does_no_harm_either(ddbc, blobs, cut, scale, value):
    table = blobs()
    table["x"][-1] = value
    labels = ddbc({"a": cut(table, "x y")}, scale=scale).table["cluster"]
    assert adjusted_rand_score(labels[:-1], np.arange(89) % 3) == 1


def test_one_value_among_equal_ones_can_be_extreme():
    assert placed([[1, 1, 1, 1e12], [0, 0, 1, 0]], "standard").extreme.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("exchange", ["broker", "parallel"])
def test_a_row_with_a_gap_stays_without_a_cluster(ddbc, tmp_path, exchange):
    cells = ["1", "", "2", "nan", "3", "inf", "4", "4.5"]
    (tmp_path / "a.csv").write_text("k,x\n" + "".join(f"{k},{x}\n" for k, x in enumerate(cells)))
    run = ddbc(
        {"a": tmp_path / "a.csv", "b": {"k": range(8), "y": [0.5, 2] * 4}}, exchange=exchange
    )
    assert [row for row, label in enumerate(run.table["cluster"]) if label is None] == [1, 3, 5]
    assert (run.measures["unclustered_rows"], run.measures["rows_lost_to_gaps"]) == (3, {"x": 3})


def test_gaps_that_cost_most_rows_are_refused(ddbc):
    a = {"k": range(6), "x": [None, None, 1, 2, 3, 4]}
    b = {"k": range(6), "y": [1, 2, 3, None, None, None]}
    with pytest.raises(InputError, match=r"only 1 of 6 .* y \(3 rows\), x \(2 rows\)"):
        ddbc({"a": a, "b": b})


@pytest.mark.parametrize("method", ["robust", "paper"])
def test_equal_rows_share_a_cluster(ddbc, method):
    run = ddbc({"a": {"x": [2, 2, 8, 9, 9], "y": [2, 2, 1, 4, 5]}}, k=2, method=method)
    assert run.table["cluster"][0] == run.table["cluster"][1]


def test_repeated_rows_do_not_throw_it(ddbc, blobs, cut):
    rows = np.concatenate([np.arange(90), np.zeros(2000, int), np.arange(200) % 7])
    labels = ddbc({"a": cut(blobs(), "x y z", rows)}).table["cluster"]
    assert adjusted_rand_score(labels, rows % 3) == 1
