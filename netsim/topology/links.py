"""Links from an edge table or an inline list, and the rule that makes one link of many rows."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from netsim import InputError
from netsim.tables import ColumnKey, Number, TableFile
from netsim.topology import doubts
from netsim.topology.nodes import Nodes, as_ids
from netsim.topology.wiring import Floats, Ints, Links, Source, Wiring

if TYPE_CHECKING:
    from netsim.tables import Column, Table

Repeats = Literal["sum", "mean", "max", "min"]
BAD_WEIGHT = "is not a weight"
WEIGHT_REMEDY = "A weight is a finite number above 0, or 0 for no link."

_END_NAMES = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("i", "j"),
    ("u", "v"),
    ("ego", "alter"),
    ("sender", "receiver"),
    *((f"from_{noun}", f"to_{noun}") for noun in ("id", "node", "node_id")),
    *((f"{noun}1", f"{noun}2") for noun in ("id", "node", "person", "user")),
    *((f"{noun}_a", f"{noun}_b") for noun in ("id", "node", "person", "user")),
    ("user1_id", "user2_id"),
)


def merge_pairs(
    nodes: Nodes, first: Ints, second: Ints, weights: Floats | None, repeats: Repeats = "sum"
) -> Links:
    """One link for each pair, however many rows it has. What is merged or left out is noted."""
    if weights is not None and not weights.all():
        nodes.notes["zero_weights"] = int(np.count_nonzero(weights == 0))
        first, second, weights = Links(first, second, weights).where(weights > 0)
    if (loops := first == second).any():
        nodes.notes["self_loops"] = int(loops.sum())
        first, second = first[~loops], second[~loops]
        weights = None if weights is None else weights[~loops]
    keys = np.minimum(first, second) * len(nodes) + np.maximum(first, second)
    order = None if weights is None else np.argsort(keys)
    keys = np.sort(keys) if order is None else keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    nodes.notes["merged_rows"] = len(keys) - len(starts)
    if weights is None or order is None:
        merged = np.ones(len(starts))
    elif len(starts) == len(keys):
        merged = weights[order]
    else:
        merged = _combine(weights[order], (first < second)[order], starts, repeats)
    if np.isinf(merged).any():
        raise InputError("the weights of a pair add up to infinity", remedy="Scale them down.")
    return Links(*np.divmod(keys[starts], max(len(nodes), 1)), merged)


def _combine(weights: Floats, forward: Any, starts: Ints, repeats: Repeats) -> Floats:
    if repeats in ("max", "min"):
        return (np.maximum if repeats == "max" else np.minimum).reduceat(weights, starts)
    with np.errstate(over="ignore"):
        there, back = (np.add.reduceat(weights * way, starts) for way in (forward, ~forward))
        if repeats == "mean":
            return np.asarray((there + back) / np.diff(starts, append=len(weights)))
        # A symmetric matrix lists each link from both its ends, and means it once.
        return there if np.allclose(there, back, rtol=1e-12, atol=0) else there + back


class PairTable(TableFile):
    """A table in which each row names two nodes."""

    source: ColumnKey | None = None
    """The column of one end."""
    target: ColumnKey | None = None
    """The column of the other end."""

    def read_pairs(self, expect: Collection[object]) -> "Table":
        names = [*expect, self.source, self.target, *(end for ends in _END_NAMES for end in ends)]
        table = self.read([name for name in names if isinstance(name, str)])
        if not len(table):
            raise InputError("the table has no rows", path=self.file, remedy="Check the file.")
        return table

    def ends(self, table: "Table", *taken: "Column | None") -> tuple["Column", "Column"]:
        """The two columns of ids: as set, by their usual names, or by what isn't `taken`."""
        given = [table.column(key) if key else None for key in (self.source, self.target)]
        for names in _END_NAMES:
            source, target = (
                table.find(name) if column is None else column
                for column, name in zip(given, names, strict=True)
            )
            if source is not None and target is not None and source is not target:
                return source, target
        free = [column for column in table.columns if column not in (*taken, *given)]
        needed = given.count(None)
        if not needed or len(free) < needed or (table.has_header and len(free) > needed):
            raise InputError(
                f"can't tell which two of the columns {', '.join(table.names)} hold a pair's ids",
                path=self.file,
                remedy="Name them with `source` and `target`, or set `separator`.",
            )
        source, target = (free.pop(0) if column is None else column for column in given)
        return source, target


def number_pairs(table: "Table", ends: tuple["Column", "Column"]) -> tuple[list[Any], Ints, Ints]:
    """The sorted ids, and each row's two indices into them."""
    from netsim.tables import factorize

    ids: list[Any]
    ids, (first, second) = factorize(*ends)
    if isinstance(ids[0], str):
        doubts.refuse_stray_rows(table, ids, first, second)
    return ids, first, second


class EdgeTable(PairTable, Source):
    """A row per link: two ids, and perhaps a weight."""

    weight: ColumnKey | Literal[False] | None = None
    """The column of weights, or false for none."""
    repeats: Repeats = "sum"
    """How the weights of a pair's rows make one."""

    def wire(self, seed: int) -> Wiring:
        from netsim.tables.arrays import release_memory

        table = self.read_pairs([self.weight, "weight"])
        column = self._weight_column(table)
        ends = self.ends(table, column)
        ids, first, second = number_pairs(table, ends)
        weights = None
        if column is not None and (weights := _weights(column)) is not None:
            column.require((weights >= 0) & (weights < np.inf), BAD_WEIGHT, WEIGHT_REMEDY)
        nodes = Nodes(ids)
        nodes.note_table("edge", table, table.unused(*ends, column))
        del table, ends, column  # The text takes more memory than everything after it.
        release_memory()
        return Wiring(nodes, merge_pairs(nodes, first, second, weights, self.repeats))

    def _weight_column(self, table: "Table") -> "Column | None":
        if self.weight is not None:
            return table.column(self.weight) if self.weight else None
        if table.has_header or self.source or self.target or len(table.columns) < 3:
            return table.find("weight", "weights", "w")
        if len(table.columns) == 3:
            doubts.refuse_time_as_weight(table)
            return table.columns[2]
        raise InputError(
            f"the table has {len(table.columns)} columns and no header to tell them apart",
            path=self.file,
            remedy="Give `weight` as a position, or false; `source` and `target` are 1 and 2 "
            "unless set. Rows of time, id and id go under `contacts`.",
        )


def _weights(column: "Column") -> Floats | None:
    if not str(column.cells[0]).startswith("{"):
        return column.numbers()
    # networkx's write_edgelist ends a row with the link's attributes: {} or {'weight': 4}.
    texts, codes = column.distinct()
    found = [re.search(r"'weight': (?:np\.\w+\()?([^,)}]*)", text) for text in texts]
    if not any(found):
        return None
    weights = np.full(len(texts), np.nan)
    for code, weight in enumerate(found):
        with suppress(ValueError):
            weights[code] = float(weight[1]) if weight else 1
    return weights[codes]


def _id(value: object) -> object:
    if isinstance(value, bool) or not isinstance(value, int | str) or value == "":
        raise ValueError("an id is a whole number or a text; put it in quotes to make it text")
    return value


def _with_weight(link: object) -> object:
    if not isinstance(link, list | tuple) or len(link) not in (2, 3):
        raise ValueError("a link is written [a, b] or [a, b, weight]")
    return (*link, None)[:3]


InlineId = Annotated[int | str, BeforeValidator(_id)]
InlineLink = Annotated[
    tuple[InlineId, InlineId, Annotated[Number, Field(ge=0)] | None],
    BeforeValidator(
        _with_weight,
        json_schema_input_type=Annotated[
            list[str | float | None], Field(min_length=2, max_length=3)
        ],
    ),
]


def wire_inline(links: list[InlineLink]) -> Wiring:
    nodes = Nodes([])
    positions = nodes.include(as_ids(end for link in links for end in link[:2]))
    first, second = np.array(positions, np.int64).reshape(-1, 2).T
    given = [link[2] for link in links]
    weights = np.array([1 if weight is None else weight for weight in given], float)
    weighted = any(weight is not None for weight in given)
    return Wiring(nodes, merge_pairs(nodes, first, second, weights if weighted else None))
