"""The joined rows as the experimenter sees them after a run: the results and their account."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from algorithms.ddbc.actors import SiteResult
from algorithms.ddbc.data.arrays import Bools, Floats, Ints
from algorithms.ddbc.data.placing import coordinates_in
from algorithms.ddbc.data.plan import Plan
from algorithms.ddbc.data.roles import COORDINATE, values_of
from netsim.tables import Table, fold, from_numpy

MOST_DESCRIBED = 1000
MOST_LISTED = 40


@dataclass(frozen=True, eq=False)
class Joined:
    """Every array has an entry for each joined row."""

    plan: Plan
    tables: Mapping[str, Table]
    rows: Mapping[str, Ints]
    """For each site, positions in its table, and -1 where it has no part."""
    clusters: Ints
    outliers: Bools
    extreme: Bools
    roles: Mapping[str, str]

    @classmethod
    def of(cls, plan: Plan, tables: Mapping[str, Table], results: Mapping[str, SiteResult]) -> Self:
        size = sum(len(results[site].slots) for site in plan.stacks[0].sites)
        rows = {site: np.full(size, -1, np.int32) for site in tables}
        clusters, outliers, extreme = (np.empty(size, kind) for kind in (np.int32, bool, bool))
        roles: dict[str, str] = {}
        for site, result in results.items():
            rows[site][result.slots] = result.rows
            roles.update(result.roles)
            clusters[result.slots] = result.clusters
            outliers[result.slots], extreme[result.slots] = result.outliers, result.extreme
        return cls(plan, tables, rows, clusters, outliers, extreme, roles).in_order()

    def in_order(self) -> Self:
        """Sorted by the first stack's rows, then by the next one's."""
        stacked = [self._stacked(stack.sites) for stack in self.plan.stacks]
        order = np.argsort(stacked[0])
        if (np.diff(stacked[0][order]) == 0).any():
            order = np.lexsort(stacked[::-1])
        return replace(
            self,
            rows={site: rows[order] for site, rows in self.rows.items()},
            clusters=self.clusters[order],
            outliers=self.outliers[order],
            extreme=self.extreme[order],
        )

    def _stacked(self, sites: tuple[str, ...]) -> Ints:
        """Positions in these sites' tables, laid end to end."""
        stacked, start = np.zeros(len(self.clusters), np.int64), 0
        for site in sites:
            stacked += np.where(self.rows[site] >= 0, self.rows[site] + start, 0)
            start += len(self.tables[site])
        return stacked

    def _holders(self, name: str) -> tuple[str, ...]:
        """The first stack that has a column."""
        return next(
            s.sites for s in self.plan.stacks if self.tables[s.sites[0]].find(name) is not None
        )

    @cached_property
    def values(self) -> dict[str, Floats]:
        """Each coordinate in its original unit."""
        values = {}
        for name in sorted(coordinates_in(self.roles), key=self.plan.columns.index):
            sites = self._holders(name)
            parts = [values_of(self.tables[site].column(name)) for site in sites]
            values[name] = np.concatenate(parts)[self._stacked(sites)]
        return values

    def table(self) -> dict[str, Any]:
        """The columns of results.csv."""
        unclustered = self.clusters < 0
        columns: dict[str, Any] = {}
        for site, rows in self.rows.items():
            numbers = np.append(self.tables[site].rows, 0)[rows] + 1
            columns[f"{site}_row"] = np.ma.masked_array(numbers, rows < 0)
        columns["cluster"] = np.ma.masked_array(self.clusters, unclustered)
        columns["outlier"] = np.ma.masked_array(self.outliers, unclustered)
        keys = {}
        for name in self.plan.keys:
            sites = self._holders(name)
            text = pa.concat_arrays([self.tables[site].column(name).text for site in sites])
            taken = fold(name) in map(fold, columns)
            keys[f"key_{name}" if taken else name] = text.take(from_numpy(self._stacked(sites)))
        return keys | columns

    def account(self) -> dict[str, Any]:
        """What became of each site's rows and of each column."""
        rows = {
            site: {"rows": len(table), "joined": int(self.matched[site].sum())}
            for site, table in self.tables.items()
        }
        gaps = Counter({name: int(np.isnan(values).sum()) for name, values in self.values.items()})
        roles = {name: self._role(name) for name in self.plan.columns}
        used = "key", COORDINATE, f"key and {COORDINATE}"
        ignored = [f"{name} ({role})" for name, role in roles.items() if role not in used]
        stacked = [stack.name for stack in self.plan.stacks if len(stack.sites) > 1]
        return {
            **({"stacked": "; ".join(stacked)} if stacked else {}),
            "joined_rows": len(self.clusters),
            "rows_joined": {site: "{joined:,} of {rows:,}".format(**n) for site, n in rows.items()},
            "keys": _listed(self.plan.keys),
            "coordinates": _listed(list(self.values)),
            "ignored": _listed(ignored),
            "rows_lost_to_gaps": dict((+gaps).most_common()),
            "extreme_rows": int(self.extreme.sum()),
            "columns": {n: {"role": role, "gaps": gaps[n]} for n, role in roles.items()},
            "sites": {site: self.tables[site].notes | counts for site, counts in rows.items()},
        }

    @cached_property
    def matched(self) -> dict[str, Bools]:
        """For each site, which of its rows are in the join."""
        return {
            site: np.bincount(rows + 1, minlength=len(self.tables[site]) + 1)[1:] > 0
            for site, rows in self.rows.items()
        }

    def _role(self, name: str) -> str:
        role = self.roles.get(name)
        if name in self.plan.keys:
            return "key and coordinate" if role else "key"
        if role:
            return role
        holders = sum(self.tables[s.sites[0]].find(name) is not None for s in self.plan.stacks)
        return "shared, but no key" if holders > 1 else "not listed"

    @cached_property
    def descriptions(self) -> list[dict[str, Any]]:
        """The largest clusters, with each coordinate's mean and quartiles in its original unit."""
        counted = np.flatnonzero((self.clusters >= 0) & (self.clusters < MOST_DESCRIBED))
        by_cluster = counted[np.argsort(self.clusters[counted].astype(np.int16), kind="stable")]
        ends = np.cumsum(np.bincount(self.clusters[counted]))
        descriptions = []
        for cluster, rows in enumerate(np.split(by_cluster, ends[:-1])):
            values = np.array(
                [column[rows[~self.extreme[rows]]] for column in self.values.values()]
            )
            figures = np.vstack(
                [values.mean(axis=1), np.quantile(values, [0.25, 0.5, 0.75], axis=1)]
            )
            names = "mean", "lower_quartile", "median", "upper_quartile"
            descriptions.append(
                {
                    "cluster": cluster,
                    "rows": len(rows),
                    "outliers": int(self.outliers[rows].sum()),
                    "coordinates": {
                        column: dict(zip(names, each, strict=True))
                        for column, each in zip(self.values, figures.T.tolist(), strict=True)
                    },
                }
            )
        return descriptions


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_LISTED:,} more" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more or "none"
