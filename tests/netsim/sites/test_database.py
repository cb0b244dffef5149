import json
import sqlite3
from contextlib import closing

import pytest
from pyarrow import parquet

from netsim import InputError
from netsim.cli import main
from netsim.sites import Site, database

SETUP = """
CREATE TABLE results (id integer PRIMARY KEY, "Dose %" numeric(6, 2), note text, x float);
INSERT INTO results VALUES (3, 1.5, '007', 0.25), (1, 2, NULL, NULL), (2, NULL, 'b', 1e-7);
"""
RESULTS = {
    "id": [1, 2, 3],
    "Dose %": [2.0, None, 1.5],
    "note": [None, "b", "007"],
    "x": [None, 1e-7, 0.25],
}


def content(site):
    return {column.name: column.values() for column in site.read().columns}


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "lab #1?.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(SETUP)
    return {"database": path}


@pytest.fixture(scope="session")
def lab(postgres):
    postgres.execute(SETUP)
    return {"database": postgres.url(), "password": postgres.password}


@pytest.fixture(params=["sqlite", "lab"])
def keys(request):
    return request.getfixturevalue(request.param)


def test_a_table_comes_in_the_order_of_its_key(keys):
    assert content(Site("a", "Results", **keys)) == RESULTS


def test_a_query_runs_as_typed(keys):
    query = "SELECT id, ':x' AS mark FROM results WHERE note LIKE '%0%';"
    assert content(Site("a", query=query, **keys)) == {"id": [3], "mark": [":x"]}


def test_a_table_name_stays_a_name(keys):
    with pytest.raises(InputError, match=r"(?s)there is no table.*The tables are: .*results"):
        Site("a", 'results"; DROP TABLE results; --', **keys).read()


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM results",
        "DELETE FROM results RETURNING id",
        "WITH gone AS (DELETE FROM results RETURNING id) SELECT * FROM gone",
        "SELECT 1; COMMIT; DROP TABLE results",
        "CREATE TABLE more AS SELECT 1 AS one",
    ],
)
def test_a_site_cannot_write(keys, query):
    with pytest.raises(InputError, match="can only read"):
        Site("a", query=query, **keys).read()
    assert content(Site("a", "results", **keys)) == RESULTS


def test_sqlite_makes_no_other_file(sqlite, tmp_path):
    with pytest.raises(InputError):
        Site("a", query=f"VACUUM INTO '{tmp_path / 'copy'}'", **sqlite).read()
    assert list(tmp_path.iterdir()) == [sqlite["database"]]


def test_a_file_that_is_no_database_is_named():
    with pytest.raises(InputError, match=r"test_database\.py: file is not a database"):
        Site("a", "t", database=__file__).read()


def test_an_endless_query_is_cut_off(keys, monkeypatch):
    monkeypatch.setattr(database, "MAX_ROWS", 1000)
    query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    with pytest.raises(InputError, match="limit of 1,000 rows"):
        Site("a", query=query, **keys).read()


def test_postgres_functions_cannot_write_either(postgres, lab):
    postgres.execute("CREATE SEQUENCE counter")
    with pytest.raises(InputError, match="read-only transaction"):
        Site("a", query="SELECT nextval('counter')", **lab).read()


def test_postgres_schemas_and_types(postgres, lab):
    postgres.execute(
        "CREATE SCHEMA study; CREATE VIEW study.kinds AS SELECT true AS b, '{1}'::int[] AS a, "
        "'2020-01-02 03:04:05Z'::timestamptz AS t, '2020-01-02'::date AS d, 1e3::numeric AS n"
    )
    assert content(Site("a", "study.kinds", **lab)) == {
        "b": [True],
        "a": ["[1]"],
        "t": ["2020-01-02 03:04:05+00:00"],
        "d": ["2020-01-02"],
        "n": [1000],
    }


def test_an_unset_variable_is_reported(postgres, monkeypatch):
    monkeypatch.delenv("LAB_PASSWORD", raising=False)
    with pytest.raises(InputError, match="`password_env` names is not set"):
        Site("a", "results", database=postgres.url(), password_env="LAB_PASSWORD").read()


@pytest.mark.parametrize(
    "way", ["address", "environment", "key", "wrong", "misspelt key", "as a name"]
)
def test_no_password_is_stored_or_shown(way, postgres, lab, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("LAB_PASSWORD", postgres.password)
    site, status = {
        "address": ({"database": postgres.url(postgres.password)}, 0),
        "environment": ({"database": postgres.url(), "password_env": "LAB_PASSWORD"}, 0),
        "key": (lab, 0),
        "wrong": ({"database": postgres.url(postgres.password + "!")}, 2),
        "as a name": ({"database": postgres.url(), "password_env": postgres.password}, 2),
        "misspelt key": ({"databse": postgres.url(postgres.password)}, 2),
    }[way]
    (tmp_path / "clinic.csv").write_text("id,age\n1,30\n2,41\n3,35\n")
    sites = [{"name": "clinic", "table": "clinic.csv"}, {"name": "lab", "table": "results", **site}]
    scenario = {"sites": sites, "protocol": {"name": "ddbc", "coordinates": ["age", "x"]}}
    (tmp_path / "s.yaml").write_text(json.dumps(scenario))
    assert main(["run", str(tmp_path / "s.yaml"), "--out", str(tmp_path / "run")]) == status
    stored = [
        str(parquet.read_table(path).to_pydict()) if path.suffix == ".parquet" else path.read_text()
        for path in tmp_path.glob("run/*")
    ]
    for text in *stored, *capsys.readouterr():
        assert "s3cr" not in text
        assert "w0rd" not in text
