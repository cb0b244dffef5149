import json
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from algorithms.ddbc.clustering import Points, cluster
from algorithms.ddbc.clustering.paper import MAX_GROWTH


def rows_of(table):
    return {r["point"]: (r["k_p"], "".join(r["nearest"]), "".join(r["mutual"])) for r in table}


@pytest.mark.parametrize("form", ["rotated", "distances"])
def test_tables_iv_to_viii(spaces, six_points, form):
    result = cluster(getattr(spaces, form)(six_points * 100), method="paper", k=2)
    tables = json.loads(json.dumps(result.tables.describe("ABCDEF", unit=0.01)))
    first, final = rows_of(tables["first_neighbors"]), rows_of(tables["final_neighbors"])
    square = {"B": (2, "CD", "CD"), "C": (2, "BE", "BE"), "D": (2, "BE", "BE")}
    square["E"] = (2, "CD", "CD")
    assert first == {"A": (2, "CB", ""), **square, "F": (2, "DB", "")}
    assert final == {"A": (5, "CBEDF", "F"), **square, "F": (5, "DBECA", "A")}
    assert [(r["point"], round(r["radius"], 2), r["cluster"]) for r in tables["radii"]] == [
        *((point, 1, 1) for point in "BCDE"),
        *((point, 7.07, 2) for point in "AF"),
    ]
    assert tables["initial_clusters"] == [list("BCDE"), list("AF")]
    assert tables["connectivity"] == [[0, 0], [0, 0]]
    assert result.labels.tolist() == [1, 0, 0, 0, 0, 1]


def test_the_tables_hold_under_any_tie_order(six_points):
    described = {
        json.dumps(
            cluster(
                Points(six_points, np.array(ties, np.uint64)), method="paper", k=2
            ).tables.describe("ABCDEF")
        )
        for ties in list(permutations(range(6)))[::7]
    }
    assert len(described) == 1


def test_a_point_without_a_partner_is_an_outlier_of_the_nearest_cluster(spaces):
    result = cluster(spaces.points([[0], [1], [2], [50], [51], [52], [900]]), method="paper", k=2)
    assert result.outliers.tolist() == [False] * 6 + [True]
    assert result.labels.tolist() == [1, 1, 1, 0, 0, 0, 0]


def step_by_step(grid, k, clusters):
    """The three procedures as plain loops. Ties go to the lower row."""
    squared, points = cdist(grid, grid, "sqeuclidean"), range(len(grid))
    nearest = np.argsort(squared, axis=1, kind="stable")[:, 1:].tolist()
    k_p = [k for _ in points]
    while True:
        lists = [nearest[p][: k_p[p]] for p in points]
        mutual = [[q for q in lists[p] if p in lists[q]] for p in points]
        growing = [p for p in points if not mutual[p] and k_p[p] < min(k + MAX_GROWTH, points[-1])]
        if not growing:
            break
        for p in growing:
            k_p[p] += 1

    radius = {p: sum(np.sqrt(squared[p, mutual[p]])) / len(mutual[p]) for p in points if mutual[p]}
    label, initiator = {}, {}
    for p in sorted(radius, key=radius.get):
        label.setdefault(p, p)
        for q in mutual[p]:
            if q not in initiator or squared[p, q] < squared[initiator[q], q]:
                label[q], initiator[q] = label[p], p

    def connectivity(a, b):
        ends = [p for p in label if label[p] == a for q in mutual[p] if label[q] == b]
        return Fraction(len(ends) * len(set(ends)), sizes[a] ** 2 * sizes[b])

    while len(sizes := Counter(label.values())) > (clusters or 1):
        pairs = {
            p: max(connectivity(*p), connectivity(*p[::-1])) for p in combinations(sorted(sizes), 2)
        }
        a, b = max(pairs, key=pairs.get)
        if not pairs[a, b]:
            break
        label = {p: a if own == b else own for p, own in label.items()}
    return k_p, label


@given(
    seed=st.integers(0, 10**6),
    side=st.sampled_from([8, 1000]),
    k=st.integers(1, 5),
    clusters=st.none() | st.integers(1, 6),
)
def test_the_procedures_equal_their_plain_loops(seed, side, k, clusters):
    rng = np.random.default_rng(seed)
    grid = rng.permutation(np.unique(rng.integers(side, size=(45, 2)), axis=0))
    space = Points(grid, np.arange(len(grid), dtype=np.uint64))
    result = cluster(space, method="paper", k=k, clusters=clusters)
    k_p, label = step_by_step(grid, k, clusters)
    assert result.tables.k_p.tolist() == k_p
    assert set(np.flatnonzero(~result.outliers)) == set(label)
    matched = {(own, result.labels[p]) for p, own in label.items()}
    assert len(matched) == len(set(label.values())) == result.count
