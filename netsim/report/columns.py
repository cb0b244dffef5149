"""The values by which the page can colour and size actors: results, attributes and counts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from netsim.report.markup import clipped
from netsim.runs.wording import text_of

MAX_LABELS = 2_000
_FEW_VALUES = 12
_GROUPINGS = "group", "cluster"

Origin = Literal["result", "attribute", "run"]


@dataclass
class Column:
    """A number per actor, NaN where it has none. With `labels`, the number picks a category."""

    name: str
    origin: Origin
    values: NDArray[np.float64]
    labels: list[str] | None = None

    def merged(self, groups: NDArray[np.int64]) -> NDArray[np.float64]:
        """Each group's mean, or its most common category."""
        known = np.isfinite(self.values)
        merged = np.full(groups.max() + 1, np.nan)
        groups, values = groups[known], self.values[known]
        if self.labels is None:
            members = np.bincount(groups, minlength=len(merged))
            sums = np.bincount(groups, values, len(merged))
            return np.divide(sums, members, out=merged, where=members > 0)
        votes = np.zeros((len(merged), len(self.labels) + 1))
        np.add.at(votes, (groups, values.astype(int)), 1)
        return np.where(votes.any(axis=1), votes.argmax(axis=1), merged)

    def for_page(self, values: NDArray[np.float64]) -> dict[str, Any]:
        about = {"name": clipped(self.name, 60), "origin": self.origin, "labels": self.labels}
        if self.labels is None:
            return about | {"values": [float(f"{value:.9g}") for value in values.tolist()]}
        codes = self.values[np.isfinite(self.values)].astype(int)
        counts = np.bincount(codes, minlength=len(self.labels)).tolist()
        return about | {"values": values.tolist(), "counts": counts}


def columns_of(actors: pa.Table, results: pa.Table, most: int) -> list[Column]:
    """At most `most` results and as many attributes. The first column is the one to show."""
    found = sorted(_by_actor(results, actors["id"]), key=lambda pair: pair[0] not in _GROUPINGS)
    named = [name.removeprefix("attr.") for name in actors.column_names if name.startswith("attr.")]
    named.sort(key=lambda name: name != "risk")
    columns = [_column(name, "result", values) for name, values in found[:most]]
    columns.append(_column("role", "run", actors["role"]))
    columns += [_column(name, "attribute", actors[f"attr.{name}"]) for name in named[:most]]
    columns.append(_column("status", "run", actors["status"]))
    for name, key in ("messages sent", "sent"), ("bytes sent", "sent_bytes"):
        columns.append(Column(name, "run", actors[key].to_numpy().astype(float)))
    columns.append(Column("messages received", "run", actors["received"].to_numpy().astype(float)))
    return [column for column in columns if np.isfinite(column.values).any()]


def _by_actor(results: pa.Table, ids: pa.ChunkedArray) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """Results in the order of the actors. A table with periods gives its columns for each."""
    if "id" not in results.column_names:
        return
    parts = {"": results}
    if "period" in results.column_names:
        periods = pc.unique(results["period"]).drop_null()[:_FEW_VALUES]
        parts = {
            f", period {period}": results.filter(pc.equal(results["period"], period))
            for period in periods
        }
    for name in results.drop_columns("id").column_names:
        for suffix, part in parts.items():
            if not (suffix and name == "period"):
                rows = pc.index_in(ids, pc.cast(part["id"], pa.string()))
                yield name + suffix, part[name].take(rows)


def _column(name: str, origin: Origin, values: pa.ChunkedArray) -> Column:
    counts = pc.value_counts(values.drop_null())
    is_grouping = name.partition(",")[0] in _GROUPINGS
    is_few = origin == "result" and len(counts) <= _FEW_VALUES
    if pa.types.is_floating(values.type) or (
        pa.types.is_integer(values.type) and not (is_grouping or is_few)
    ):
        return Column(name, origin, pc.cast(values, pa.float64(), safe=False).to_numpy())
    common = counts.field("values").take(
        pc.array_sort_indices(counts.field("counts"), order="descending")[:MAX_LABELS]
    )
    kept = common.sort() if pa.types.is_primitive(values.type) else common
    labels = [clipped(text_of(value), 60) for value in kept.to_pylist()]
    codes = pc.index_in(values, kept)
    if len(counts) > MAX_LABELS:
        codes = pc.if_else(pc.is_valid(values), pc.fill_null(codes, len(labels)), codes)
        labels.append("(a rarer value)")
    return Column(name, origin, pc.cast(codes, pa.float64()).to_numpy(), labels)
