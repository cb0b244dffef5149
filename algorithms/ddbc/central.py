"""The experimenter's view, with all tables in one place: the reference and the preview."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from algorithms.ddbc.actors import cluster_space, unstack
from algorithms.ddbc.data.arrays import Bools, Ints, Pool, at_once
from algorithms.ddbc.data.join import encode
from algorithms.ddbc.data.keys import stacked_keys
from algorithms.ddbc.data.mismatch import checked_join
from algorithms.ddbc.data.placing import (
    Placement,
    coordinates_in,
    joined_values,
    offered_roles,
    place,
)
from algorithms.ddbc.data.plan import make_plan
from algorithms.ddbc.data.roles import Holding
from algorithms.ddbc.joined import Joined
from algorithms.ddbc.paper import cost
from algorithms.ddbc.params import Params
from netsim.sites import Site
from netsim.tables import from_numpy, to_numpy


class Central:
    def __init__(self, sites: Sequence[Site], params: Params) -> None:
        self.params = params
        self.tables = {site.name: site.read() for site in sites}
        self.sizes = {name: len(table) for name, table in self.tables.items()}
        self.plan = make_plan({name: table.names for name, table in self.tables.items()}, params)
        self.keys = [
            {
                name: stacked_keys([self.tables[s] for s in stack.sites], name, params.exact_keys)
                for name in stack.keys
            }
            for stack in self.plan.stacks
        ]

    def preview(self) -> Joined:
        """The joined rows without clusters. It refuses whatever a run would refuse."""
        from algorithms.ddbc.clustering import require_feasible

        plan, by_paper = self.plan, self.params.exchange != "broker"
        if by_paper:
            cost.require_vertical(plan)
            values = [
                [keys[name].drop_null().unique().to_pylist() for keys in self.keys if name in keys]
                for name in plan.shared
            ]
            cost.require_few_values(plan, values)
        by_column: Any = [{(name,): key for name, key in keys.items()} for keys in self.keys]
        relations = encode(plan.stacks, self.sizes, by_column)
        join = checked_join(relations, self.params)
        rows = join.rows()
        if by_paper:
            cost.require_few_rows(join.size)
            codes = [
                own[its_rows]
                for relation, its_rows in zip(relations, rows, strict=True)
                for own in relation.codes.values()
            ]
            cost.require_few_classes(plan, len(set(zip(*codes, strict=True))))
        joined, placement = self._placed(rows)
        regular = placement.ties[~placement.extreme[placement.slots]]
        require_feasible(len(np.unique(regular)), self.params.k, self.params.clusters)
        return joined

    def reference(self) -> Joined:
        """The same method on the explicit join, which SQL makes."""
        from algorithms.ddbc.clustering import Points

        joined, placement = self._placed(self._sql_join())
        points = Points(placement.cells.T, placement.ties)
        clustering = cluster_space(points, placement.extreme[placement.slots], self.params)
        joined.clusters[placement.slots] = clustering.labels
        joined.outliers[placement.slots] = clustering.outliers
        return joined

    def _sql_join(self) -> list[Ints]:
        import duckdb

        # Users' names stay out of the statement: key k3 is the plan's fourth shared column.
        number = {name: f"k{n}" for n, name in enumerate(self.plan.shared)}
        conditions = ["true"]
        first_holder: dict[str | None, int] = {}
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            for n, (stack, keys) in enumerate(zip(self.plan.stacks, self.keys, strict=True)):
                rows = from_numpy(np.arange(sum(self.sizes[site] for site in stack.sites)))
                table = pa.Table.from_arrays([rows, *keys.values()], ["r", *map(number.get, keys)])
                database.register(f"t{n}", table)
                for key in map(number.get, keys):
                    if first_holder.setdefault(key, n) != n:
                        conditions.append(f"t{first_holder[key]}.{key} = t{n}.{key}")
            tables = [f"t{n}" for n in range(len(self.keys))]
            joined = database.sql(
                f"SELECT {', '.join(f'{table}.r' for table in tables)} "
                f"FROM {', '.join(tables)} WHERE {' AND '.join(conditions)}"
            ).to_arrow_table()
        return [to_numpy(column) for column in joined.columns]

    def _placed(self, rows: Sequence[Ints]) -> tuple[Joined, Placement]:
        plan, size = self.plan, len(rows[0])
        site_rows: dict[str, Ints] = {}
        roles: dict[str, str] = {}
        blocks = []
        for stack, stacked, offered in zip(plan.stacks, rows, plan.offered, strict=True):
            site_rows.update(zip(stack.sites, unstack(stacked, stack, self.sizes), strict=True))
            owned: list[Bools] = [site_rows[site] >= 0 for site in stack.sites]
            holdings = [
                Holding(self.tables[site], site_rows[site][own])
                for site, own in zip(stack.sites, owned, strict=True)
            ]
            stack_roles = at_once(offered_roles(holdings, offered, self.params, Pool()))
            names = coordinates_in(stack_roles)
            block = np.empty((len(names), size))
            for holding, own in zip(holdings, owned, strict=True):
                block[:, own] = joined_values(holding, names)
            roles.update(stack_roles)
            blocks.append(block)
        names, values = coordinates_in(roles), np.concatenate(blocks)
        placement = at_once(place(names, values, np.arange(size), size, plan, self.params, Pool()))
        unlabelled = np.full(size, -1, np.int32), np.zeros(size, np.bool_)
        joined = Joined(plan, self.tables, site_rows, *unlabelled, placement.extreme, roles)
        return joined, placement
