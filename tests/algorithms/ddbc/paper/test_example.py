"""The paper's Section V, with the errata that docs/ddbc.md lists."""

import pytest

from netsim import run_scenario


@pytest.fixture(scope="module")
def run(scenarios, tmp_path_factory):
    return run_scenario(scenarios / "ddbc-paper.yaml", out=tmp_path_factory.mktemp("paper") / "run")


@pytest.fixture(scope="module")
def tables(run):
    tables = run.summary["measures"]["paper_tables"]
    return {title.split()[1].rstrip("."): rows for title, rows in tables.items()}


def test_shared_relation(tables):
    assert [row["values"] for row in tables["II"]] == [["0"], ["3"], ["2"], ["5"]]


def test_distances(tables):
    rows = [
        ("".join(row["pair"]), row["index"], row["shared"], row["unshared"], round(row["total"], 2))
        for row in tables["III"]
    ]
    assert sorted(rows) == sorted(
        [
            ("BD", [1], 0, 1, 1),
            ("CE", [2], 0, 1, 1),
            ("AB", [0, 1], 9, 4, 3.61),
            ("AD", [0, 1], 9, 9, 4.24),
            ("AC", [0, 2], 4, 4, 2.83),
            ("AE", [0, 2], 4, 9, 3.61),
            ("AF", [0, 3], 25, 25, 7.07),
            ("BC", [1, 2], 1, 0, 1),
            ("BE", [1, 2], 1, 1, 1.41),
            ("DC", [1, 2], 1, 1, 1.41),
            ("DE", [1, 2], 1, 0, 1),
            ("BF", [1, 3], 4, 9, 3.61),
            ("DF", [1, 3], 4, 4, 2.83),
            ("CF", [2, 3], 9, 9, 4.24),
            ("EF", [2, 3], 9, 4, 3.61),
        ]
    )


def test_mutual_neighbours(tables):
    def rows(table):
        return {r["point"]: (r["k_p"], "".join(r["nearest"]), "".join(r["mutual"])) for r in table}

    square = {
        "B": (2, "CD", "CD"),
        "C": (2, "BE", "BE"),
        "D": (2, "BE", "BE"),
        "E": (2, "CD", "CD"),
    }
    first = rows(tables["IV"])
    # B and E tie for second place, and a hash decides.
    assert first.pop("A") in [(2, "CB", ""), (2, "CE", "")]
    assert first.pop("F") in [(2, "DB", ""), (2, "DE", "")]
    assert first == square
    assert rows(tables["V"]) == square | {"A": (5, "CBEDF", "F"), "F": (5, "DBECA", "A")}


def test_clusters(tables, run):
    radii = {row["point"]: (round(row["radius"], 2), row["cluster"]) for row in tables["VI"]}
    assert radii == dict.fromkeys("BCDE", (1, 1)) | dict.fromkeys("AF", (7.07, 2))
    assert [row["members"] for row in tables["VII"]] == [list("BCDE"), list("AF")]
    assert run.summary["measures"]["distinct_points"] == 6
    assert [row["connectivity"] for row in tables["VIII"]] == [0, 0]
    results = run.results().to_pylist()
    clusters = {"ABCDEF"[int(row["site1_row"]) - 1]: int(row["cluster"]) for row in results}
    assert clusters == dict.fromkeys("BCDE", 0) | dict.fromkeys("AF", 1)


@pytest.mark.parametrize(
    ("exchange", "count"), [("sequential", 38), ("parallel", 19), ("mobile", 6)]
)
def test_message_counts(scenarios, tmp_path, exchange, count):
    overrides = {"protocol.exchange": exchange}
    run = run_scenario(scenarios / "ddbc-paper.yaml", out=tmp_path / "run", overrides=overrides)
    assert run.ok
    assert run.summary["measures"]["paper_messages"] == count < run.summary["messages"]
