import asyncio
import csv
import json
import sqlite3
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pyarrow import parquet
from sklearn.metrics import adjusted_rand_score

from netsim import InputError, run_scenario, simulate
from netsim.sites import Site

SHAPES = {
    "one table": ["a"],
    "pair": ["a", "a"],
    "two keys": ["ab", "ab"],
    "chain": ["a", "ab", "b"],
    "star": ["ab", "a", "b", "a"],
    "cycle": ["ab", "bc", "ca"],
}
cells = st.one_of(st.integers(-3, 3), st.integers(-3, 3), st.floats(-5, 5), st.just(1e12))


@st.composite
def stacks(draw):
    """Small tables full of ties, repeats and null keys, each with a coordinate of its own."""
    tables = []
    for number, keys in enumerate(SHAPES[draw(st.sampled_from(list(SHAPES)))]):
        key = st.sampled_from([0, 0, 1, 1, 2, None])
        rows = draw(st.lists(st.tuples(*[key] * len(keys), cells), min_size=2, max_size=7))
        tables.append(dict(zip([*keys, f"x{number}"], zip(*rows, strict=True), strict=True)))
    return tables


def explicit_join(tables):
    """By SQLite, which the protocol and its check know nothing of."""
    database = sqlite3.connect(":memory:")
    for number, table in enumerate(tables):
        database.execute(f"CREATE TABLE t{number} ({', '.join(table)})")
        marks = ", ".join("?" * len(table))
        database.executemany(
            f"INSERT INTO t{number} VALUES ({marks})", zip(*table.values(), strict=True)
        )
    numbers = range(len(tables))
    rows = database.execute(
        f"SELECT {', '.join(f'x{n}' for n in numbers)} "
        f"FROM {' NATURAL JOIN '.join(f't{n}' for n in numbers)}"
    ).fetchall()
    database.close()
    return rows


def labelled_points(run, tables):
    """Each result's coordinates, traced through its row numbers, with its labels."""
    points = [[] for _ in run.table["cluster"]]
    for site, table in tables.items():
        for name in filter(lambda name: name.startswith("x"), table):
            for point, row in zip(points, run.table[f"{site}_row"], strict=True):
                point += [] if row is None else [table[name][row - 1]]
    return Counter(zip(map(tuple, points), run.table["cluster"], run.table["outlier"], strict=True))


@settings(max_examples=80)
@given(
    stacks(),
    st.sampled_from(["broker", "broker", "broker", "parallel", "sequential", "mobile"]),
    st.sampled_from(["robust", "paper"]),
    st.sampled_from(["standard", "none"]),
    st.randoms(use_true_random=False),
)
def test_labels_are_those_of_the_explicit_join(ddbc, tables, exchange, method, scale, random):
    rows = explicit_join(tables)
    assume(0 < len(rows) <= 300)
    names = [f"x{number}" for number in range(len(tables))]
    params = {"method": method, "scale": scale, "coordinates": names}
    whole = {"whole": dict(zip(names, zip(*rows, strict=True), strict=True))}
    sites = {}
    for number, table in enumerate(tables):
        order = random.sample(range(len(table[names[number]])), len(table[names[number]]))
        parts = random.randint(1, 3) if exchange == "broker" else 1
        for part in range(parts):
            own = order[part::parts]
            sites[f"s{number}{part}"] = {name: [table[name][n] for n in own] for name in table}
    keys = sorted({name for table in tables for name in table} - set(names))
    run = ddbc(sites, {"seed": random.randrange(99)}, exchange=exchange, keys=keys, **params)
    assert labelled_points(run, sites) == labelled_points(ddbc(whole, **params), whole)


@pytest.mark.parametrize("clusters", [None, 2, 5])
def test_every_layout_and_seed_gives_the_same_labels(tmp_path, clusters):
    points = np.random.default_rng(1).integers(0, 12, (500, 3)) + 15 * (np.arange(500) % 2)[:, None]
    path = tmp_path / "points.csv"
    path.write_text(
        "id,x,y,z\n" + "".join(f"{n},{x},{y},{z}\n" for n, (x, y, z) in enumerate(points))
    )
    labels = []
    for seed, (columns, rows) in enumerate([(1, 1), (3, 1), (1, 7), (2, 3)]):
        split = {"split": path, "columns": columns, "rows": rows, "keys": ["id"]}
        run = simulate(split, "ddbc", params={"keys": "id", "clusters": clusters}, seed=seed)
        table = run.protocol.table(run)
        labels.append(dict(zip(table["id"].to_pylist(), table["cluster"].tolist(), strict=True)))
    assert all(each == labels[0] for each in labels)


def test_the_check_notices_a_wrong_label_and_a_wrong_row(blobs, cut):
    table = blobs()
    sites = [Site("a", cut(table, "id x")), Site("b", cut(table, "id y"))]
    for field, verdicts in ("clusters", [True, False]), ("rows", [False]):
        run = simulate(sites, "ddbc", check=False)
        getattr(run.results["b"], field)[0] += 1
        assert [check.holds for check in run.protocol.check(run)] == verdicts


def test_only_a_sites_own_actor_reads_its_table(blobs, cut, monkeypatch):
    readers, read = [], Site.read

    def spied(site):
        task = asyncio.current_task()
        readers.append((site.name, task.get_coro().cr_frame.f_locals["self"].id))
        return read(site)

    monkeypatch.setattr(Site, "read", spied)
    sites = [Site("a", cut(blobs(), "id x")), Site("b", cut(blobs(), "id y"))]
    assert simulate(sites, "ddbc", check=False).ok
    assert set(readers) == {("a", "a"), ("b", "b")}


@pytest.mark.parametrize(
    ("params", "problem"), [({"clusters": 20_001}, "distinct rows"), ({"k": 15_000}, "Lower k")]
)
def test_validate_refuses_settings_that_the_run_would(preview, params, problem):
    sites = [Site("a", {"x": np.arange(20_000) / 7})]
    with pytest.raises(InputError, match=problem):
        preview(sites, **params)
    assert problem in simulate(sites, "ddbc", params=params, strict=False).describe()


def test_a_site_cannot_be_called_broker():
    with pytest.raises(InputError, match="two actors are called broker"):
        simulate([Site("broker", {"x": [1]})], "ddbc")


def results(folder):
    with (folder.path / "results.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("vertical", [131, 99, 55]), ("horizontal", [150, 120, 90]), ("mixed", [150, 120, 90])],
)
def test_ready_scenarios_find_their_clusters(scenarios, tmp_path, name, sizes):
    folder = run_scenario(scenarios / f"ddbc-{name}.yaml", out=tmp_path / "run")
    assert folder.ok
    assert folder.summary["measures"]["cluster_sizes"] == pytest.approx(sizes, abs=2)


@pytest.mark.parametrize(("coordinates", "found"), [(["x", "y"], True), ("x", False), ("y", False)])
def test_no_site_of_figure_2_can_cluster_alone(scenarios, tmp_path, coordinates, found):
    overrides = {"protocol.coordinates": coordinates, "protocol.clusters": 2}
    folder = run_scenario(
        scenarios / "ddbc-figure2.yaml", out=tmp_path / "run", overrides=overrides
    )
    with (scenarios / "data" / "ddbc-bands.csv").open() as file:
        bands = [row["band"] for row in csv.DictReader(file)]
    score = adjusted_rand_score(bands, [row["cluster"] for row in results(folder)])
    assert score == 1 if found else score < 0.1


def test_a_run_folder_holds_no_value(tmp_path):
    values = np.random.default_rng(0).normal(5, 1, (200, 2)).round(7)
    rows = "".join(f"patient{n},{x},{y}\n" for n, (x, y) in enumerate(values))
    (tmp_path / "all.csv").write_text("id,x,y\n" + rows)
    for exchange in "broker", "mobile":
        sites = {"split": "all.csv", "columns": 2, "keys": ["id"]}
        protocol = {"name": "ddbc", "exchange": exchange, "clusters": 1}
        (tmp_path / "s.yaml").write_text(json.dumps({"sites": sites, "protocol": protocol}))
        folder = run_scenario(tmp_path / "s.yaml", out=tmp_path / exchange)
        for path in folder.path.iterdir():
            is_text = path.suffix != ".parquet"
            text = path.read_text() if is_text else str(parquet.read_table(path).to_pydict())
            assert not [value for value in values.flat if f"{value:.7f}" in text], path
            assert ("patient1" in text) == (path.stem == "results")


def flights(shared_data, **planes):
    tables = shared_data / "tables"
    return [
        Site("flights", tables / "flights.csv.zip"),
        Site("planes", tables / "planes.csv", **planes),
        Site("weather", tables / "weather.csv"),
    ]


def test_flights_planes_and_weather(shared_data, preview):
    sites = flights(shared_data, rename={"year": "built"})
    facts = preview(sites)
    assert facts["joined_rows"] == 282_830
    assert facts["columns"]["speed"]["role"] == "mostly missing"
    assert facts["columns"]["wind_gust"]["role"] == "mostly missing"
    with pytest.raises(InputError, match=r"(?s)only 230 of 282,830.*speed.*wind_gust"):
        preview(sites, coordinates=[*facts["coordinates"].split(", "), "speed", "wind_gust"])
    run = simulate(sites, "ddbc", params={"coordinates": ["distance", "seats"]})
    assert run.protocol.measures(run)["joined_rows"] == 282_830


def test_the_year_of_a_plane_is_not_that_of_its_flight(shared_data, preview):
    sites = flights(shared_data)[:2]
    assert "Without year" in simulate(sites, "ddbc", strict=False).describe()
    assert preview(sites, keys=["tailnum"])["joined_rows"] == 284_170
    assert preview(sites, keys=["tailnum", "year"])["joined_rows"] == 4630


def test_chinook(shared_data, preview):
    def sites(*tables):
        database = shared_data / "tables" / "Chinook_Sqlite.sqlite"
        return [Site(table, table, database=database) for table in tables]

    run = simulate(sites("InvoiceLine", "Track", "Invoice", "Customer"), "ddbc")
    measures = run.protocol.measures(run)
    assert measures["joined_rows"] == 2240
    roles = {
        name: measures["columns"][name]["role"]
        for name in ("InvoiceLineId", "Quantity", "PostalCode", "Total")
    }
    assert list(roles.values()) == ["row counter", "constant", "text", "coordinate"]
    with pytest.raises(InputError, match="Without Name"):
        preview(sites("Track", "Genre"))
