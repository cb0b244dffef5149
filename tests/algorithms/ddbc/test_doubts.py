import re

import numpy as np
import pytest


def test_a_clean_join_has_no_warning(ddbc, blobs, cut):
    run = ddbc({"a": cut(blobs(), "id x"), "b": cut(blobs(), "id y", slice(80))})
    assert "warning" not in run.measures


def test_a_join_that_loses_most_rows_names_its_key(ddbc, blobs, cut):
    run = ddbc({"a": cut(blobs(), "id x"), "b": cut(blobs(), "id y", slice(30))})
    assert run.measures["warning"] == "Most rows of a found no match on id."


@pytest.mark.parametrize("misspelt", ["P1", "00p1"])
def test_keys_that_nearly_match_are_counted_but_not_quoted(ddbc, misspelt):
    a = {"k": ["p1", "p2", "p3", misspelt, misspelt], "x": [1, 2, 4, 8, 16]}
    run = ddbc({"a": a, "b": {"k": ["p1", "p2", "p3"], "y": [1, 2, 4]}})
    assert run.measures["warning"].startswith("In 2 of the rows of a, k differs from a key of b")
    assert misspelt not in run.measures["warning"]


def test_a_coordinate_named_like_an_id_is_pointed_out(ddbc):
    tables = {"a": {"GenreId": [1, 1, 2, 2], "x": [1, 2, 4, 8]}}
    assert "GenreId" in ddbc(tables).measures["warning"]
    assert "warning" not in ddbc(tables, coordinates=["GenreId", "x"]).measures


def test_clusters_that_a_one_to_many_join_breaks_up_get_a_k_that_mends_them(ddbc):
    rng = np.random.default_rng(0)
    people, visits = np.arange(150), np.repeat(np.arange(150), 12)
    tables = {
        "people": {"id": people, "x": rng.normal(people % 3 * 9), "w": rng.normal(size=150)},
        "visits": {"id": visits, "y": rng.normal(visits % 3 * 9)},
    }
    advice = re.search(r"people about 12 times.*`k: (\d+)`", ddbc(tables).measures["warning"])
    mended = ddbc(tables, k=int(advice[1])).measures
    assert mended["cluster_sizes"] == pytest.approx([600, 600, 600], rel=0.05)
    assert "warning" not in mended
