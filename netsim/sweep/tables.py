"""A sweep's two tables: a row for each run, and a row for each mean."""

import math
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from netsim.sweep.manifest import COLUMNS, COUNTS, OWN_COLUMNS, Manifest
from netsim.sweep.rows import Rows


def measure_names(rows: Rows, manifest: Manifest) -> list[str]:
    """The protocols' own scalars."""
    taken = OWN_COLUMNS.union(manifest.varied)
    names = (name for row in rows for name, value in row.items() if not isinstance(value, list))
    return [name for name in dict.fromkeys(names) if name not in taken]


def numeric_names(rows: Rows, manifest: Manifest) -> list[str]:
    """The columns that have a mean."""
    names = ["ok", *COUNTS, *measure_names(rows, manifest)]
    return [name for name in names if any(isinstance(row.get(name), int | float) for row in rows)]


def runs_table(rows: Rows, manifest: Manifest) -> pa.Table:
    names = [*COLUMNS, *manifest.varied, "status", "ok", *COUNTS, *measure_names(rows, manifest)]
    return pa.table({name: _array(rows.column(name)) for name in [*names, "failure"]})


def means_table(rows: Rows, manifest: Manifest) -> pa.Table:
    measures, varied, means = numeric_names(rows, manifest), manifest.varied, Rows()
    for runs in rows.by("setting").values():
        setting = {name: runs[0].get(name) for name in ["setting", *varied]}
        for name in measures:
            if (estimate := runs.mean(name)).runs:
                means.append({**setting, "measure": name, **estimate._asdict()})
    names = ["setting", *varied, "measure", "mean", "low", "high", "runs"]
    return pa.table({name: _array(means.column(name)) for name in names})


def _array(values: Sequence[Any]) -> pa.Array:
    """Booleans, whole numbers or numbers where the whole column is that, and otherwise text."""
    values = [None if isinstance(v, float) and math.isnan(v) else v for v in values]
    kinds = {type(value) for value in values if value is not None}
    fits = all(abs(value) < 2**63 for value in values if type(value) is int)
    if kinds == {bool} or (kinds == {int} and fits):
        return pa.array(values)
    if kinds and kinds <= {int, float} and fits:
        return pa.array([None if value is None else float(value) for value in values])
    texts = [None if v is None else str(v).lower() if type(v) is bool else str(v) for v in values]
    return pa.array(texts, pa.string())
