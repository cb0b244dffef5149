"""The pictures and tables of a run, as its report shows them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from algorithms.ddbc.data.arrays import Floats, Ints
from algorithms.ddbc.joined import Joined
from netsim.figures import Figure, Scatter, Table

CELLS = 128
"""Across each axis of the picture."""


def figures(joined: Joined, scaled: bool) -> Iterator[Figure]:
    yield _points(joined, scaled)
    yield _table(
        "Clusters",
        [
            {key: each[key] for key in ("cluster", "rows", "outliers")}
            | {f"median {name}": about["median"] for name, about in each["coordinates"].items()}
            for each in joined.descriptions
        ],
    )


def worked_tables(tables: Mapping[str, Sequence[Mapping[str, Any]]]) -> Iterator[Figure]:
    return (_table(title, rows) for title, rows in tables.items() if rows)


def _table(title: str, rows: Sequence[Mapping[str, Any]]) -> Table:
    def cell(value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    return Table(title=title, columns={key: [cell(row[key]) for row in rows] for key in rows[0]})


def _points(joined: Joined, scaled: bool) -> Scatter:
    """The run folder keeps this, so it holds occupied cells: no exact values, no order of rows."""
    shown = (joined.clusters >= 0) & ~joined.extreme
    columns = {name: values[shown] for name, values in joined.values.items()}
    columns = {name: values for name, values in columns.items() if np.ptp(values)} or columns
    if len(columns) > 2:
        plane = _widest_plane(np.array(list(columns.values())), joined.clusters[shown], scaled)
        columns = {"first mix of the coordinates": plane[0], "second mix": plane[1]}
    axes = [*columns.items(), ("cluster", joined.clusters[shown].astype(np.float64))]
    (x_label, x), (y_label, y) = axes[:2]
    (x_cells, x_middles), (y_cells, y_middles) = _cells(x), _cells(y)
    shape = int(joined.clusters.max()) + 1, 2, CELLS, CELLS
    keys = joined.clusters[shown], joined.outliers[shown], x_cells, y_cells
    clusters, outliers, x_cells, y_cells = np.unravel_index(
        np.unique(np.ravel_multi_index(keys, shape)), shape
    )
    return Scatter(
        title="Clustered rows",
        caption=f"A dot is a cell, on a grid of {CELLS} by {CELLS}, that holds rows of a cluster."
        + " Extreme rows are left out." * bool(joined.extreme.any()),
        x=x_middles[x_cells],
        y=y_middles[y_cells],
        groups=clusters,
        groups_label="cluster",
        marked=outliers.astype(np.bool_),
        marked_label="outlier",
        x_label=x_label,
        y_label=y_label,
    )


def _cells(values: Floats) -> tuple[Any, Floats]:
    """Each value's cell, and the middle of each cell."""
    low, width = values.min(), (np.ptp(values) or 1) / CELLS
    cells = np.minimum((values - low) / width, CELLS - 1).astype(np.intp)
    return cells, low + (np.arange(CELLS) + 0.5) * width


def _widest_plane(values: Floats, clusters: Ints, scaled: bool) -> Floats:
    """The projection that spreads the clusters' means most, and after them the rows."""
    values = values - values.mean(axis=1, keepdims=True)
    values /= np.abs(values).max(axis=1 if scaled else None, keepdims=True)  # Against overflow.
    if scaled:
        values /= values.std(axis=1, keepdims=True)
    sums = np.array([np.bincount(clusters, column) for column in values])
    spread = sums / np.bincount(clusters) @ sums.T + values @ values.T / 100
    plane: Floats = np.linalg.eigh(spread)[1][:, :-3:-1].T @ values
    return plane
