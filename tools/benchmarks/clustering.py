"""Clustering quality through whole DDBC runs, beside scikit-learn's HDBSCAN."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import Row
from scipy.spatial import cKDTree
from sklearn import datasets
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

from netsim import simulate
from netsim.sites import Site

POINTS = Path(__file__).resolve().parents[3] / "shared" / "data" / "points"
HDBSCAN_SIZES = (5, 10, 15, 25, 50)

Labelled = tuple[np.ndarray, np.ndarray]
"""Points and their true clusters. Label 0 is noise, which no score counts."""


def rows(quick: bool) -> Iterator[Row]:
    if POINTS.is_dir():
        public = dict(public_sets())
        if quick:
            public = {name: found for name, found in public.items() if len(found[0]) < 500}
        yield from compare(f"{len(public)} public sets", list(public.values()), judged=not quick)
        for name in sorted(public.keys() & {"sipu_d31", "sipu_r15"}):
            yield Row(f"{name}, robust, K not given", f"{ddbc(public[name]):.3f}")
    other = list(other_sets(seeds=1 if quick else 3))
    yield from compare(f"{len(other)} other sets", other, judged=False)
    yield from large_sets(5000 if quick else 100_000)


def compare(title: str, sets: list[Labelled], judged: bool) -> Iterator[Row]:
    for method in ("robust", "paper"):
        for given, target in ((True, 0.80), (False, 0.76)):
            mean = np.mean([ddbc(found, method, given) for found in sets])
            goal = (f"{target:.2f}", bool(mean >= target)) if judged and method == "robust" else ()
            name = f"{title}, mean ARI, {method}, K {'given' if given else 'not given'}"
            yield Row(name, f"{mean:.3f}", *goal)
    means = {size: np.mean([hdbscan(found, size) for found in sets]) for size in HDBSCAN_SIZES}
    best = max(means, key=means.get)
    yield Row(f"{title}, mean ARI, HDBSCAN at its best size ({best})", f"{means[best]:.3f}")


def large_sets(count: int) -> Iterator[Row]:
    rng = np.random.default_rng(1)
    for name, draw in (("Gaussian", rng.normal), ("uniform", rng.uniform), ("skewed", rng.gumbel)):
        found = [len(set(labels_of(draw(size=(count, d))))) for d in (1, 2, 3, 8)]
        title = f"clusters in one {name} blob of {count:,} rows, in 1, 2, 3 and 8 dimensions"
        yield Row(title, ", ".join(map(str, found)), "1", max(found) == 1)
    lattice = 5 * np.mgrid[:5, :4].reshape(2, -1).T
    points, truth = datasets.make_blobs(count, centers=lattice, random_state=1)
    yield Row(f"20 touching blobs, {count:,} rows, ARI", f"{ddbc((points, truth + 1)):.3f}")


def labels_of(points: np.ndarray, **params: object) -> np.ndarray:
    table = {f"x{n}": column for n, column in enumerate(points.T)}
    params |= {"scale": "none", "coordinates": list(table)}
    run = simulate([Site("all", table)], "ddbc", params=params, check=False)
    results = run.protocol.table(run)
    return np.asarray(results["cluster"])[np.argsort(results["all_row"])]


def ddbc(found: Labelled, method: str = "robust", given: bool = False) -> float:
    points, truth = found
    clusters = len(set(truth) - {0}) if given else None
    return score(truth, labels_of(points, method=method, clusters=clusters))


def hdbscan(found: Labelled, size: int) -> float:
    """Its noise takes the nearest cluster's label, as DDBC's outliers do."""
    points, truth = found
    labels = HDBSCAN(min_cluster_size=size, copy=True).fit_predict(points)
    if (kept := labels >= 0).any():
        labels = labels[kept][cKDTree(points[kept]).query(points)[1]]
    return score(truth, labels)


def score(truth: np.ndarray, labels: np.ndarray) -> float:
    return adjusted_rand_score(truth[truth > 0], labels[truth > 0])


def public_sets() -> Iterator[tuple[str, Labelled]]:
    for path in sorted(POINTS.glob("*.data.gz")):
        name = path.name.removesuffix(".data.gz")
        yield name, (np.loadtxt(path), np.loadtxt(POINTS / f"{name}.labels0.gz", dtype=int))


def other_sets(seeds: int) -> Iterator[Labelled]:
    """scikit-learn's bundled tables and generators. No constant was fitted on them."""
    loaders = (datasets.load_iris, datasets.load_breast_cancer, datasets.load_digits)
    sets = [load(return_X_y=True) for load in loaders]
    for seed in range(seeds):
        sheared, truth = datasets.make_blobs(900, centers=4, random_state=seed)
        roll, along = datasets.make_swiss_roll(2500, noise=0.3, random_state=seed)
        cut = np.abs(along - 10) > 0.4
        sets += [
            datasets.make_moons(600, noise=0.1, random_state=seed),
            datasets.make_circles(1000, noise=0.06, factor=0.55, random_state=seed),
            datasets.make_blobs(1500, centers=12, cluster_std=0.6, random_state=seed),
            datasets.make_blobs([900, 200, 50], cluster_std=[1.5, 0.3, 0.8], random_state=seed),
            datasets.make_blobs(1000, 12, centers=6, cluster_std=4, random_state=seed),
            datasets.make_blobs(600, 50, centers=4, cluster_std=6, random_state=seed),
            datasets.make_blobs(60, 3, centers=3, random_state=seed),
            (sheared @ [[0.6, -0.6], [-0.4, 0.8]], truth),
            (roll[cut], along[cut] > 10),
            datasets.make_blobs([4000, 200, 25, 15], 4, center_box=(-20, 20), random_state=seed),
            datasets.make_blobs(1200, 30, centers=3, cluster_std=7, random_state=seed),
            with_noise(*datasets.make_blobs(1200, centers=4, cluster_std=0.5, random_state=seed)),
        ]
    return ((points, truth + 1) for points, truth in sets)


def with_noise(points: np.ndarray, truth: np.ndarray) -> Labelled:
    """Half as many rows again, spread evenly over the points' range."""
    shape = len(points) // 2, points.shape[1]
    noise = np.random.default_rng(0).uniform(points.min(axis=0), points.max(axis=0), shape)
    return np.vstack([points, noise]), np.append(truth, [-1] * len(noise))
