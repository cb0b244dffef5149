"""One table dealt out among sites, for experiments."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, PositiveInt, model_validator

from netsim import InputError
from netsim.sites.site import Site, arrange, open_table, with_columns
from netsim.sites.source import Source
from netsim.tables import ColumnKey

if TYPE_CHECKING:
    from netsim.tables import Column, Table

MAX_SITES = 1000


class Split(Source):
    """One table, cut by its columns, by its rows or both ways."""

    split: str | None = None
    """A file; with `database`, the name of a table or view."""
    columns: PositiveInt | list[list[ColumnKey]] = 1
    """How many parts share out the columns, or the columns of each part."""
    keys: list[ColumnKey] = Field(default_factory=list)
    """Columns that every part gets. Parts that would share none get the row's number."""
    rows: PositiveInt | str = 1
    """How many parts share out the rows at random, or a column with a part for each value."""

    @model_validator(mode="after")
    def _one_table(self) -> Self:
        if (self.split is None) == (self.query is None):
            raise ValueError("give a list of sites, or one table to cut under `split` or `query`")
        if isinstance(self.columns, list) and not (self.columns and all(self.columns)):
            raise ValueError("every part under `columns` needs a column")
        return self

    def build(self, seed: int) -> list[Site]:
        table = arrange(open_table(self, self.split), self)
        groups = self._column_groups(table)
        sites = []
        for number, group in enumerate(groups, 1):
            part = with_columns(table, group, [column.name for column in group])
            if self.rows == 1:
                sites.append(Site(f"site{number}", part))
                continue
            prefix = f"site{number}-" if len(groups) > 1 else "site" * isinstance(self.rows, int)
            for label, rows in self._row_groups(table, [abs(seed), number], len(groups)).items():
                sites.append(Site(prefix + label, part.take(rows)))
        return sites

    def _column_groups(self, table: "Table") -> list[list["Column"]]:
        keys = [table.column(key) for key in self.keys]
        if isinstance(self.columns, list):
            groups = [[table.column(key) for key in group] for group in self.columns]
        else:
            rest, parts = [column for column in table.columns if column not in keys], self.columns
            if parts > len(rest):
                raise InputError(
                    f"{len(rest)} columns can't be shared out among {parts} sites",
                    path=table.path,
                    remedy="Lower `columns`.",
                )
            cuts = [-(-len(rest) * part // parts) for part in range(parts + 1)]
            groups = [rest[cuts[part] : cuts[part + 1]] for part in range(parts)]
        held = [column for group in groups for column in set(group)]
        if not keys and len(groups) > 1 and len(set(held)) == len(held):
            keys = [_row_numbers(table)]
        return [list(dict.fromkeys([*keys, *group])) for group in groups]

    def _row_groups(self, table: "Table", seed: list[int], stacks: int) -> dict[str, Any]:
        import numpy as np

        part_of_row: Any
        if isinstance(self.rows, str):
            column = table.column(self.rows)
            column.require(~column.missing, "can't name a site", "Fill it in, or change `rows`.")
            labels, part_of_row = column.distinct()
        else:
            labels = [str(number + 1) for number in range(min(self.rows, MAX_SITES + 1))]
            part_of_row = np.random.default_rng(seed).permutation(len(table)) % len(labels)
        if len(labels) * stacks > MAX_SITES:
            raise InputError(
                f"`rows: {self.rows}` makes more than the limit of {MAX_SITES:,} sites",
                path=table.path,
                remedy="Cut the table into fewer parts.",
            )
        return {label: part_of_row == part for part, label in enumerate(labels)}


def _row_numbers(table: "Table") -> "Column":
    from netsim.tables import Column, from_numpy

    name = "row"
    while table.find(name) is not None:
        name = f"source_{name}"
    return Column(table, name, from_numpy(table.rows + 1))
