"""Nodes and their attributes, which remember the cells that they came from."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import filterfalse, islice
from typing import TYPE_CHECKING, Any, Literal
from unicodedata import normalize

import numpy as np

from netsim import InputError, Settings
from netsim.tables import ColumnKey, TableFile

if TYPE_CHECKING:
    from netsim.tables import Column, Table

_ID_NAMES = ("id", "node", "node_id", "person", "person_id", "part_id", "participant", "name")


def as_ids(names: Iterable[object]) -> list[Any]:
    """Integers if every name is written as one, and otherwise text."""
    texts = list(map(str, names))
    try:
        integers = list(map(int, texts))
    except ValueError:
        return texts
    return integers if list(map(str, integers)) == texts else texts


def attribute_name(column: str) -> str:
    """`Risk Group` is the attribute `risk_group`, so that a header's case changes nothing."""
    return "_".join(column.lower().split())


class Nodes:
    """The nodes found so far, in any order. `notes` collects facts for the run's summary."""

    def __init__(self, ids: Sequence[Any]) -> None:
        self.ids = list(ids)
        self.attrs: dict[str, list[Any]] = {}
        self.notes: dict[str, Any] = {}
        self._cells: dict[str, tuple[Column, Sequence[int]]] = {}

    def __len__(self) -> int:
        return len(self.ids)

    def include(self, ids: Sequence[Any], add: bool = True) -> list[int]:
        """Each id's position. New ids go at the end, or get -1 without `add`."""
        same_kind = not ids or not self.ids or type(ids[0]) is type(self.ids[0])
        known, wanted = (self.ids, ids) if same_kind else (map(str, self.ids), [*map(str, ids)])
        index = {id: position for position, id in enumerate(known)}
        if not add:
            return [index.get(id, -1) for id in wanted]
        positions = [index.setdefault(id, len(index)) for id in wanted]
        if len(index) > len(self.ids):
            self.ids = list(index)
            for values in self.attrs.values():
                values.extend([None] * (len(index) - len(values)))
        return positions

    def assign(self, name: str, positions: Sequence[int], values: Iterable[Any]) -> None:
        column = self.attrs.setdefault(name, [None] * len(self))
        for position, value in zip(positions, values, strict=True):
            if position >= 0:
                column[position] = value

    def assign_records(self, positions: Sequence[int], rows: Sequence[Mapping[str, Any]]) -> None:
        for name in dict.fromkeys(name for row in rows for name in row):
            given = [(p, row[name]) for p, row in zip(positions, rows, strict=True) if name in row]
            self.assign(name, [p for p, _ in given], [value for _, value in given])

    def assign_column(self, name: str, positions: Sequence[int], column: "Column") -> None:
        self.assign(name, positions, column.values())
        self._cells[name] = column, positions
        if not column.is_numeric and column.number_share > 0.5:
            odd = column.error(column.first_text(), "is not a number")
            self.notes[f"{name}_kept_as_text"] = str(odd)

    def note_table(self, role: str, table: "Table", unused: Iterable[str] = ()) -> None:
        """Account for a table's lines and columns in the notes."""
        self.notes |= {f"{role}_{key}": fact for key, fact in table.notes.items()}
        self.notes["unused_columns"] = [*self.notes.get("unused_columns", []), *unused]

    def lookalikes(self) -> list[str]:
        """Some ids, like Ana and ANA or 007 and 7, that differ in what may be a slip."""
        if not self.ids or not isinstance(self.ids[0], str):
            return []
        plain = [normalize("NFKC", id).casefold().rstrip(".").lstrip("0") for id in self.ids]
        if len(set(plain)) == len(plain):
            return []
        counts = Counter(plain)
        alike = sorted(pair for pair in zip(plain, self.ids, strict=True) if counts[pair[0]] > 1)
        return [id for _, id in alike[:6]]

    def odd_ids(self) -> list[str]:
        """The few ids, like NA or 1,200, that keep all the others from being integers."""
        if not self.ids or not isinstance(self.ids[0], str):
            return []
        odd = list(islice(filterfalse(str.isdecimal, self.ids), 7))
        return odd if len(odd) < min(7, len(self.ids) / 4) else []

    def error(self, name: str, position: int, problem: str, remedy: str) -> InputError:
        """An error about one node's attribute, with its file and line if it has them."""
        column, positions = self._cells.get(name, (None, ()))
        if column is not None and position in positions:
            return column.error(positions.index(position), problem, remedy)
        value, id = self.attrs[name][position], self.ids[position]
        return InputError(f"{value!r}, the {name} of node {id}, {problem}", remedy=remedy)


class AttributeRule(Settings):
    """Checks or derives attributes. One registered under `netsim.attributes` becomes a key of
    `topology`, and is applied with its defaults where the scenario leaves it out."""

    @abstractmethod
    def apply(self, nodes: Nodes) -> None: ...


class NodeTable(TableFile):
    """A row per node. Every column but the id becomes an attribute."""

    id: ColumnKey | None = None
    """The column of ids."""
    unlinked: Literal["keep", "drop"] = "keep"
    """What becomes of the rows that no link mentions."""

    def read_ids(self) -> tuple["Table", "Column", list[Any]]:
        """The table, its column of ids, and each row's id."""
        from netsim.tables import factorize

        named = [self.id] if isinstance(self.id, str) else []
        table = self.read([*named, *_ID_NAMES, "age", "risk", "value"])
        column = table.column(self.id) if self.id else table.find(*_ID_NAMES)
        if column is None:
            column = table.columns[0]
        ids, (codes,) = factorize(column)
        if len(ids) < len(table):
            _, first_rows = np.unique(codes, return_index=True)
            row = int(np.argmax(first_rows[codes] != np.arange(len(table))))
            raise column.error(
                row,
                f"is an id that line {table.line(first_rows[codes[row]])} has too",
                "Keep one row for each node, or name the column of ids with `id`.",
            )
        return table, column, [ids[code] for code in codes.tolist()]

    def add_to(self, nodes: Nodes) -> None:
        table, id_column, ids = self.read_ids()
        linked = len(nodes)
        positions = nodes.include(ids, add=self.unlinked == "keep")
        matched = sum(0 <= position < linked for position in positions)
        lists_lone_nodes = len(table.columns) == 1 and self.unlinked == "keep"
        if linked and not matched and not lists_lone_nodes:
            raise InputError(
                f"none of the {len(ids):,} ids in column {id_column.name} is in the network, "
                f"which has ids like {', '.join(map(str, nodes.ids[: min(linked, 3)]))}",
                path=self.file,
                remedy="Name the column of ids with `id`, and write each id as the links do.",
            )
        columns = [column for column in table.columns if column is not id_column]
        names = [attribute_name(column.name) for column in columns]
        for name, column in zip(names, columns, strict=True):
            if names.count(name) > 1:
                problem = f"two columns are called {name}"
                raise InputError(problem, path=self.file, remedy="Rename one.")
            nodes.assign_column(name, positions, column)
        nodes.note_table("node", table)
        unlinked = "nodes_without_links" if self.unlinked == "keep" else "unlinked_nodes_dropped"
        nodes.notes[unlinked] = len(ids) - matched
        nodes.notes["nodes_not_in_table"] = linked - matched
