"""A table whose rows remember where they stand in their file."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from netsim import InputError
from netsim.tables.arrays import Array, from_numpy
from netsim.tables.column import SAMPLE, Column, spell
from netsim.tables.numbers import decisive_marks
from netsim.tables.reading import Condition, Range, Reading, fold


@dataclass(frozen=True)
class Source:
    """What a table shares with its columns."""

    path: Path | str
    reading: Reading
    rows: NDArray[np.int64]
    lines: NDArray[np.int64] | None
    """The line of each of the file's rows. A format without lines has none."""
    sample: Sequence[Array]

    @cached_property
    def decimal_marks(self) -> set[str]:
        texts = (cells for cells in self.sample if cells.type == pa.string())
        return set().union(*(decisive_marks(pc.utf8_trim_whitespace(cells)) for cells in texts))

    def line(self, row: int) -> int:
        return int(self.rows[row] + 1 if self.lines is None else self.lines[self.rows[row]])

    def error(self, row: int, problem: str, remedy: str | None = None) -> InputError:
        if self.lines is None:
            return InputError(f"row {self.line(row)}: {problem}", path=self.path, remedy=remedy)
        return InputError(problem, path=self.path, line=self.line(row), remedy=remedy)


class Table:
    def __init__(
        self,
        names: Sequence[str],
        cells: Sequence[Array],
        source: Source,
        has_header: bool,
        notes: dict[str, Any],
    ) -> None:
        self.source, self.has_header, self.notes = source, has_header, notes
        self.path, self.rows = source.path, source.rows
        self.line, self.error = source.line, source.error
        self.names = list(names)
        self.columns = [Column(self, *pair) for pair in zip(names, cells, strict=True)]

    @classmethod
    def from_cells(
        cls,
        names: Sequence[str],
        cells: Sequence[Array],
        path: Path | str,
        reading: Reading,
        *,
        lines: NDArray[np.int64] | None = None,
        has_header: bool = True,
        notes: dict[str, Any] | None = None,
    ) -> "Table":
        if isinstance(reading.header, list):
            if len(reading.header) > len(names):
                raise InputError(
                    f"`header` gives {len(reading.header)} names for {len(names)} columns",
                    path=path,
                    remedy="Shorten it, or set `separator`.",
                )
            names = [*reading.header, *[""] * (len(names) - len(reading.header))]
        names = [
            unicodedata.normalize("NFC", name.strip()) or str(position)
            for position, name in enumerate(names, 1)
        ]
        count = len(cells[0]) if cells else 0
        sample = [column[:SAMPLE] for column in cells]
        source = Source(path, reading, np.arange(count), lines, sample)
        return cls(names, cells, source, has_header, {"rows": count, **(notes or {})})

    @classmethod
    def from_arrow(cls, table: Any, path: Path | str, reading: Reading | None = None) -> "Table":
        """Typed rows, as from a database. `path` names them in errors."""
        cells = [
            column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
            for column in table.columns
        ]
        return cls.from_cells(table.column_names, cells, path, reading or Reading()).filtered()

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, *names: str) -> Column | None:
        """The column with the first of these names that the table has."""
        for name in names:
            found = [column for column in self.columns if column.name == name] or [
                column for column in self.columns if fold(column.name) == fold(name)
            ]
            if len(found) > 1:
                raise InputError(
                    f"{len(found)} columns are called {name}",
                    path=self.path,
                    remedy="Rename one, or give the column by its position.",
                )
            if found:
                return found[0]
        return None

    def column(self, key: str | int) -> Column:
        """A column by name, or by position from 1."""
        if isinstance(key, str) and (named := self.find(key)) is not None:
            return named
        # A position is text when it is a key of `where`.
        if str(key).isdecimal() and 1 <= int(key) <= len(self.columns):
            return self.columns[int(key) - 1]
        raise InputError(
            f"there is no column {key}; the columns are {', '.join(self.names)}",
            path=self.path,
            remedy="Use one of these"
            + ("." if self.has_header else ", or name them with `header: [...]`."),
        )

    def take(self, rows: NDArray[Any]) -> "Table":
        """Some of the rows, chosen by a mask or by their indices."""
        indices = np.flatnonzero(rows) if rows.dtype == bool else rows
        cells = [column.cells.take(from_numpy(indices)) for column in self.columns]
        source = replace(self.source, rows=self.rows[indices])
        return Table(self.names, cells, source, self.has_header, dict(self.notes))

    def filtered(self) -> "Table":
        """The rows that meet the scenario's `where`."""
        if not self.source.reading.where:
            return self
        keep = np.ones(len(self), bool)
        for key, condition in self.source.reading.where.items():
            column = self.column(key)
            keep &= _meets(column, condition)
            if len(self) and not keep.any():
                raise InputError(
                    f"no row meets `where` once it gets to column {column.name}",
                    path=self.path,
                    remedy=f"That column has values like {', '.join(column.distinct()[0][:5])}.",
                )
        table = self.take(keep)
        table.notes["rows_filtered_out"] = len(self) - len(table)
        return table

    def unused(self, *used: Column | None) -> list[str]:
        """The names of the columns that neither the caller nor `where` has read."""
        read = [*used, *map(self.column, self.source.reading.where)]
        return [column.name for column in self.columns if column not in read]


def _meets(column: Column, condition: Condition) -> NDArray[np.bool_]:
    if isinstance(condition, Range):
        low = -np.inf if condition.min is None else condition.min
        high = np.inf if condition.max is None else condition.max
        values = column.numbers()
        return (values >= low) & (values <= high)
    wanted = condition if isinstance(condition, list) else [condition]
    if all(type(value) in (int, float) for value in wanted) and column.is_numeric:
        return np.isin(column.numbers(), wanted)
    spellings = {unicodedata.normalize("NFC", spell(value)) for value in wanted}
    truths = {str(value).lower() for value in wanted if isinstance(value, bool)}
    texts, codes = column.distinct()
    return np.array([text in spellings or text.lower() in truths for text in texts], bool)[codes]
