"""A whole DDBC run over file sites, beside fast_hdbscan on the ready-joined table."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from measure import Row, Usage, in_child
from pyarrow import csv
from sklearn.metrics import adjusted_rand_score

TABLES = Path(__file__).resolve().parents[3] / "shared" / "data" / "tables"
BLOBS = 20
GIB = 2**30

# Only the clustering is timed: not the import, the loading or numba's compilation.
PEER = """
import sys, time, numpy, fast_hdbscan
points = numpy.load(sys.argv[1])
fast_hdbscan.HDBSCAN(min_cluster_size=10).fit(points[:2000])
wall, cpu = time.perf_counter(), time.process_time()
fast_hdbscan.HDBSCAN(min_samples=10, min_cluster_size=int(len(points) ** 0.5)).fit(points)
print(time.perf_counter() - wall, time.process_time() - cpu)
"""


def rows(quick: bool) -> Iterator[Row]:
    for count, dimensions in [(20_000, 3)] if quick else [(100_000, 8), (1_000_000, 3)]:
        with TemporaryDirectory() as folder:
            yield from beside_peer(Path(folder), count, dimensions, judged=not quick)
    if not quick and TABLES.is_dir():
        with TemporaryDirectory() as folder:
            yield flights(Path(folder))


def write_sites(folder: Path, count: int, dimensions: int) -> tuple[list[dict], np.ndarray]:
    """Three CSV files, each in an order of its own, their join as an array, and the true blobs."""
    rng = np.random.default_rng(count + dimensions)
    blobs = rng.integers(BLOBS, size=count)
    points = rng.uniform(-30, 30, (BLOBS, dimensions))[blobs] + rng.normal(size=(count, dimensions))
    points = points.round(6)
    np.save(folder / "joined.npy", points)
    sites = []
    for name, columns in zip("abc", np.array_split(range(dimensions), 3), strict=True):
        order = rng.permutation(count)
        table = pa.table(
            {"id": order} | {f"x{column}": points[order, column] for column in columns}
        )
        csv.write_csv(table, folder / f"{name}.csv")
        sites.append({"name": name, "table": f"{name}.csv"})
    return sites, blobs


def run(folder: Path, name: str, sites: list[dict], **params: object) -> Usage:
    scenario = {
        "sites": sites,
        "protocol": {"name": "ddbc", **params},
        "log": False,
        "check": False,
    }
    path = folder / f"{name}.yaml"
    path.write_text(json.dumps(scenario))
    return in_child([Path(sys.executable).with_name("netsim"), "run", path, "--out", folder / name])


def beside_peer(folder: Path, count: int, dimensions: int, judged: bool) -> Iterator[Row]:
    sites, blobs = write_sites(folder, count, dimensions)
    free, given = run(folder, "free", sites), run(folder, "given", sites, clusters=BLOBS)
    timings = in_child([sys.executable, "-c", PEER, folder / "joined.npy"]).stdout
    peer_wall, peer_cpu = map(float, timings.split())
    results = csv.read_csv(folder / "free" / "results.csv")
    score = adjusted_rand_score(blobs[results["id"].to_numpy()], results["cluster"].to_numpy())
    size, peak = f"{count:,} × {dimensions}", max(free.peak_bytes, given.peak_bytes)
    for clock, own, peer in ("elapsed", free.wall, peer_wall), ("CPU", free.cpu, peer_cpu):
        yield Row(
            f"{size}, whole run against fast_hdbscan, {clock} time",
            f"{own / peer:.2f}× ({own:.1f} s and {peer:.1f} s)",
            "0.5×" * judged,
            own <= peer / 2 if judged else None,
        )
    yield Row(f"{size}, ARI", f"{score:.3f}")
    yield Row(
        f"{size}, with `clusters` against without",
        f"{given.wall / free.wall:.2f}× ({given.wall:.1f} s)",
        "2×",
        given.wall <= 2 * free.wall,
    )
    yield Row(f"{size}, peak memory", f"{peak / GIB:.2f} GiB", "3 GiB", peak <= 3 * GIB)


def flights(folder: Path) -> Row:
    sites = [
        {"name": "flights", "table": str(TABLES / "flights.csv.zip")},
        {"name": "planes", "table": str(TABLES / "planes.csv"), "rename": {"year": "built"}},
        {"name": "weather", "table": str(TABLES / "weather.csv")},
    ]
    usage = run(folder, "flights", sites)
    measures = json.loads((folder / "flights" / "summary.json").read_text())["measures"]
    dimensions = len(measures["coordinates"].split(", "))
    return Row(
        f"flights, planes and weather: {measures['joined_rows']:,} × {dimensions}",
        f"{usage.wall:.1f} s ({usage.cpu:.1f} s of CPU), {usage.peak_bytes / GIB:.2f} GiB",
        "3 GiB",
        usage.peak_bytes <= 3 * GIB,
    )
