"""The tables of the paper's worked example, for any run as small as that."""

from itertools import combinations
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from algorithms.ddbc.paper.initiator import PaperInitiator

Rows = list[dict[str, Any]]


def tables(initiator: "PaperInitiator") -> dict[str, Rows]:
    """Tables II to VIII by title, with the distinct points lettered in the order of their rows."""
    worked, step = initiator.clustering.tables, initiator.placed.step
    regular = ~initiator.placed.extreme[initiator.placed.complete]
    first_rows = np.sort(np.unique(initiator.ties, return_index=True)[1]).tolist()
    if worked is None or len(first_rows) > len(ascii_uppercase) or not regular.all():
        return {}
    letter = dict(zip(initiator.ties[first_rows].tolist(), ascii_uppercase, strict=False))
    names = [letter[tie] for tie in initiator.ties.tolist()]
    site_rows = initiator.map[:, initiator.placed.complete].T.tolist()
    index = {
        row: next(
            number
            for number, held in enumerate(initiator.classes.values())
            if all(map(tuple.__contains__, held, site_rows[row]))
        )
        for row in first_rows
    }
    pairs = [sorted(pair, key=index.__getitem__) for pair in combinations(first_rows, 2)]
    pairs.sort(key=lambda pair: (index[pair[0]] != index[pair[1]], *map(index.get, pair)))
    later = worked.describe(names, step)
    return {
        "Table II. Shared relation": [
            {"index": number, "values": list(shared)}
            for number, shared in enumerate(initiator.classes)
        ],
        "Table III. Distances": [
            {
                "index": sorted({index[a], index[b]}),
                "shared": float(initiator.shared[a, b] * step**2),
                "unshared": float(initiator.unshared[a, b] * step**2),
                "total": float((initiator.shared[a, b] + initiator.unshared[a, b]) ** 0.5 * step),
                "pair": [names[a], names[b]],
            }
            for a, b in pairs
        ],
        "Table IV. Mutual neighbours at the first iteration": later["first_neighbors"],
        "Table V. Mutual neighbours at the last iteration": later["final_neighbors"],
        "Table VI. Preliminary clusters": later["radii"],
        "Table VII. Initial clusters": [
            {"cluster": number, "members": members}
            for number, members in enumerate(later["initial_clusters"], 1)
        ],
        "Table VIII. Connectivity": [
            {"clusters": [i, j], "connectivity": value}
            for i, row in enumerate(later["connectivity"], 1)
            for j, value in enumerate(row, 1)
            if i != j
        ],
    }
