import numpy as np
import pytest


def test_every_joined_row_leads_back_to_its_rows(ddbc):
    a = {"k": [1, 1, 2, 9], "x": [0.5, 0.5, 3.0, 4.0]}
    b = {"k": [2.0, 1.0, 1.0], "y": [1.5, 2.5, 2.5]}
    run = ddbc({"a": a, "b": b})
    assert list(run.table) == ["k", "a_row", "b_row", "cluster", "outlier"]
    rows = zip(run.table["k"], run.table["a_row"], run.table["b_row"], strict=True)
    assert list(rows) == [("1", 1, 2), ("1", 1, 3), ("1", 2, 2), ("1", 2, 3), ("2", 3, 1)]
    assert run.measures["distinct_points"] == 2
    assert run.measures["rows_joined"] == {"a": "3 of 4", "b": "3 of 3"}


def test_a_key_cannot_displace_a_result(ddbc):
    run = ddbc({"a": {"cluster": ["p", "q"], "x": [1, 5]}, "b": {"cluster": ["p", "q"]}})
    assert (run.table["key_cluster"], run.table["cluster"]) == (["p", "q"], [0, 0])


def test_clusters_are_described_in_original_units(ddbc, blobs, cut):
    table = blobs()
    table["x"] = 5000 + 300 * table["x"]
    run = ddbc({"a": cut(table, "id x"), "b": cut(table, "id y z")})
    assert len(run.measures["cluster_descriptions"]) == 3
    for about in run.measures["cluster_descriptions"]:
        own = table["x"][np.array(run.table["cluster"]) == about["cluster"]]
        assert about["rows"] == len(own) == 30
        figures = [own.mean(), *np.percentile(own, [25, 50, 75])]
        assert list(about["coordinates"]["x"].values()) == pytest.approx(figures)


def test_the_summary_says_which_sites_were_stacked(ddbc, blobs, cut):
    tables = {"a": cut(blobs(), "id x"), "b": cut(blobs(), "id y"), "c": cut(blobs(), "x id")}
    assert ddbc(tables).measures["stacked"] == "a + c"


def test_the_picture_looks_along_what_parts_the_clusters(ddbc):
    rng = np.random.default_rng(0)
    first, second, third = rng.normal(size=(3, 400))
    # Two pairs of columns that move together would take both principal components.
    table = {"a": first, "b": first, "c": second, "d": second, "e": third + np.arange(400) % 2 * 20}
    run = ddbc({"a": table}, clusters=2)
    picture = next(run.protocol.figures(run))
    one, other = (picture.x[picture.groups == cluster] for cluster in range(2))
    assert one.max() < other.min() or other.max() < one.min()


@pytest.mark.parametrize("names", ["x", "x y", "x y z"])
def test_the_picture_shows_each_cluster_apart(ddbc, blobs, cut, names):
    table = blobs()
    table["x"] = table["x"] + 2 * table["y"].round()
    run = ddbc({"a": cut(table, names)})
    picture, summary = run.protocol.figures(run)
    points = np.column_stack([picture.x, picture.y])
    centres = np.array([points[picture.groups == cluster].mean(axis=0) for cluster in range(3)])
    nearest = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
    assert (nearest == picture.groups).all()
    assert summary.columns["rows"] == [30, 30, 30]
