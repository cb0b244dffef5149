"""Delimited text. Every line ends up as a row, in a count of lines passed over, or in an error."""

import csv
import re
from collections import Counter
from io import StringIO
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv as arrow_csv

from netsim import InputError
from netsim.tables import layout, separators
from netsim.tables.arrays import POOL, Array, flags, from_numpy, may_start_like, strings, trimmed
from netsim.tables.reading import Reading, fold
from netsim.tables.table import Table

MAX_COLUMNS = 10_000
MAX_LINE = 1_000_000
_SAMPLE_ROWS = 200
_TOTALS = ("total", "totals", "grandtotal", "sum", "mean", "average")
_RULE = re.compile(rb"(?m)^(?=.*(?:---|===))[-=+|: \t]+$")


def read_delimited(
    data: bytes, path: Path, reading: Reading, expect: frozenset[str], from_sheet: bool = False
) -> Table:
    try:
        return _Parser(data, path, reading, expect, from_sheet).table()
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            f"the text isn't a table: {str(error)[:200]}",
            path=path,
            remedy="Check its quotes, or set `separator`.",
        ) from None


def _offset(data: bytes, lines: int) -> int:
    """Where the text goes on after some lines."""
    offset = 0
    for _ in range(lines):
        offset = data.find(b"\n", offset) + 1
        if not offset:
            return len(data)
    return offset


def _without_footer(data: bytes, lines: int) -> bytes:
    if not lines:
        return data
    kept, *footer = data.rstrip(b"\n\t ,;").rsplit(b"\n", min(lines, len(data)))
    return kept if len(footer) == lines else b""


def _head(data: bytes, marks: tuple[str, ...]) -> bytes:
    """The first lines, with enough rows among them however long the opening comment is."""
    starts = b"".join(re.escape(mark.encode()) + rb"[^\n]*|" for mark in marks)
    opening = re.match(rb"(?:[ \t]*(?:%b)\n)*+" % starts, data)
    return data[: _offset(data, _SAMPLE_ROWS + (opening[0].count(b"\n") if opening else 0))]


class _Parser:
    def __init__(
        self, data: bytes, path: Path, reading: Reading, expect: frozenset[str], from_sheet: bool
    ) -> None:
        self.path, self.from_sheet = path, from_sheet
        self.marks = layout.comment_marks(reading)
        self.passed_over: Counter[str] = Counter()
        hint = re.match(rb'"?sep=([,;|\t])"?\n', data)
        skip = reading.skip or int(bool(hint))
        data = _without_footer(data[_offset(data, skip) :], reading.footer or 0)
        top = _head(data, self.marks)
        if max(map(len, top.split(b"\n"))) > MAX_LINE:
            raise InputError(f"a line has more than {MAX_LINE:,} bytes", path=path)
        if b'"' not in top and _RULE.search(top):  # As under the header of a printed table.
            data = _RULE.sub(b"", data)
        self.separator = (
            reading.separator
            or (hint and hint[1].decode())
            or separators.find_separator(_head(data, self.marks), self.marks, expect)
        )
        self.reading = reading.model_copy(update={"separator": self.separator})
        self.delimiter = separators.delimiter(self.separator)
        data = separators.prepare(data, self.separator)
        head = separators.split(_head(data, self.marks), self.separator, skip + 1)
        if any(len(record.cells) > MAX_COLUMNS for record in head):
            raise InputError(f"the table has more than {MAX_COLUMNS:,} columns", path=path)
        self.layout = layout.find_layout(head, self.reading, expect, path)
        self.passed_over["skipped_lines"] = skip + (reading.footer or 0)
        accounted = {row.first_line for row in (*self.layout.titles, self.layout.header) if row}
        for record in head:
            if record.first_line >= self.layout.first_line:
                break
            if record.first_line not in accounted:
                self.passed_over["comment_lines" if record.filled else "blank_lines"] += 1
        # A sheet counts rows, however many lines their cells hold.
        above = sum(record.first_line < self.layout.first_line for record in head)
        self.first_line = skip + above + 1 if from_sheet else self.layout.first_line
        self.start = _offset(data, self.layout.first_line - 1 - skip)
        self.data = data if data.endswith(b"\n") else data + b"\n"
        self.record_lines: NDArray[np.int64] | None = None
        # The records that pyarrow hands back for their width, with the cells of those that count.
        self.irregular: dict[int, list[str] | None] = {}
        self.failure: tuple[int, list[str]] | None = None

    def table(self) -> Table:
        parsed, records = self._parse()
        columns = parsed.columns
        del parsed, self.data  # From here on, one column at a time is held twice.
        for index, column in enumerate(columns):
            columns[index] = trimmed(column)
        keep = self._data_rows(columns, records)
        if not keep.all():
            columns, records = [cells.filter(from_numpy(keep)) for cells in columns], records[keep]
        lines = self._lines(records)
        names, kept = self._names(columns)
        self._refuse_totals(columns[kept.start], lines)
        notes: dict[str, Any] = {key: count for key, count in self.passed_over.items() if count}
        if self.layout.titles:
            notes["title"] = [" ".join(filter(None, row.cells)) for row in self.layout.titles]
        return Table.from_cells(
            names,
            [columns[index] for index in kept],
            self.path,
            self.reading,
            lines=lines,
            has_header=self.layout.header is not None or isinstance(self.reading.header, list),
            notes=notes,
        )

    def _parse(self) -> tuple[Any, NDArray[np.int64]]:
        """Every record of the table's width as text, and its number from 0."""
        names = [str(index) for index in range(self.layout.width)]
        schema = pa.schema(dict.fromkeys(names, pa.string()))
        body = pa.py_buffer(self.data)[self.start :]
        quoted = self.data.find(b'"', self.start) >= 0
        if not len(body):
            return pa.Table.from_batches([], schema), np.arange(0)
        try:
            columns = arrow_csv.read_csv(
                body,
                # Only a single thread numbers the rows that it hands back.
                arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=2**22),
                arrow_csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=quoted,
                    ignore_empty_lines=False,
                    invalid_row_handler=self._sort_out,
                ),
                arrow_csv.ConvertOptions(column_types=schema, check_utf8=False),
                memory_pool=POOL,
            )
        except pa.ArrowInvalid:
            if quoted:
                self._trace_quotes()
            if self.failure is None:
                raise
            record, cells = self.failure
            raise self._ragged(cells, int(self._lines(np.array([record]))[0])) from None
        count = len(columns) + len(self.irregular)
        if quoted and (count != self.data.count(b"\n", self.start) or self._ends_open(columns)):
            self._trace_quotes()
        records = np.arange(count)
        if self.irregular:
            records = np.delete(records, list(self.irregular))
        if mended := {record: cells for record, cells in self.irregular.items() if cells}:
            more = [strings(cells) for cells in zip(*mended.values(), strict=True)]
            records = np.append(records, list(mended))
            order = np.argsort(records)
            columns = pa.concat_tables([columns, pa.Table.from_arrays(more, schema=schema)])
            return columns.take(from_numpy(order)), records[order]
        return columns, records

    @staticmethod
    def _ends_open(columns: Any) -> bool:
        return not len(columns) or columns[-1][-1].as_py().endswith("\n")

    def _sort_out(self, row: Any) -> str:
        """Deal with a record that has too few or too many cells."""
        record, width = row.number - 1, self.layout.width
        cells = [cell.strip() for cell in next(csv.reader([row.text], delimiter=self.delimiter))]
        extra = "".join(cells[width:])
        if not any(cells) or cells[0].startswith(self.marks):
            self.passed_over["comment_lines" if any(cells) else "blank_lines"] += 1
            self.irregular[record] = None
        elif len(cells) >= self._named_width() and (not extra or extra.startswith(self.marks)):
            self.irregular[record] = (cells + [""] * width)[:width]
        else:
            self.failure = record, cells
            return "error"
        return "skip"

    def _named_width(self) -> int:
        """The columns up to the last that has a name. A row may leave out those beyond it."""
        header = self.layout.header
        if header is None:
            return self.layout.width
        return max(index + 1 for index, name in enumerate(header.cells) if name)

    def _trace_quotes(self) -> None:
        """Find where each record starts when some span lines, and refuse a quote left open."""
        text = StringIO(self.data[self.start :].decode(), newline="\n")
        reader = csv.reader(text, delimiter=self.delimiter, strict=True)
        starts = [0]
        try:
            starts.extend(reader.line_num for _ in reader)
        except csv.Error:
            raise InputError(
                "a quote opens on this line and isn't closed at the end of a cell",
                path=self.path,
                line=self.layout.first_line + starts[-1],
                remedy='Close it, and write a quote inside a quoted cell as "".',
            ) from None
        if not self.from_sheet:
            self.record_lines = np.array(starts)

    def _lines(self, records: NDArray[np.int64]) -> NDArray[np.int64]:
        offsets = records if self.record_lines is None else self.record_lines[records]
        return offsets + self.first_line

    def _ragged(self, cells: list[str], line: int) -> InputError:
        between = " " if self.separator in separators.BLANKS else self.delimiter
        return InputError(
            f"{between.join(cells)[:80]!r} has {len(cells)} "
            f"cell{'s' * (len(cells) != 1)}, where the other rows have {self.layout.width}",
            path=self.path,
            line=line,
            remedy=f"Mend the row. If {self.separator!r} isn't what parts the cells, set "
            "`separator`; leave out lines above or below the table with `skip` or `footer`.",
        )

    def _data_rows(self, columns: list[Array], records: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Which records are data, and not blank, comments or the header again."""
        keep = np.zeros(len(records), bool)
        for cells in columns:
            if not keep.all():
                keep |= flags(pc.binary_length(cells))
        self.passed_over["blank_lines"] += int(np.sum(~keep))
        first, header = columns[0], self.layout.header
        name = header.cells[0] if header else ""
        suspect = np.zeros_like(keep)
        for mark in self.marks:
            if may_start_like(first, [mark]).any():
                suspect |= flags(pc.starts_with(first, mark))
        spellings = [name, name.lower(), name.upper(), name.title()]
        if name and may_start_like(first, spellings).any():
            suspect |= flags(pc.is_in(first, value_set=strings(spellings)))
        suspects = np.flatnonzero(suspect)
        texts = [cells.take(from_numpy(suspects)).to_pylist() for cells in columns]
        for row, line, *cells in zip(suspects, self._lines(records[suspects]), *texts, strict=True):
            if kind := self._passed_over_as(cells, int(line)):
                self.passed_over[kind] += 1
                keep[row] = False
        return keep

    def _passed_over_as(self, cells: list[str], line: int) -> str | None:
        header = self.layout.header
        # Letters can be ids too, so only words may be repeated in another case.
        if header and all(
            cell == name or (len(name) > 1 and cell.lower() == name.lower())
            for cell, name in zip_longest(cells, header.cells, fillvalue="")
        ):
            return "repeated_headers"
        comment = layout.is_comment(cells, self.layout.width, self.reading)
        if comment is None:
            raise InputError(
                f"can't tell whether the row that starts with {cells[0]!r} is a comment",
                path=self.path,
                line=line,
                remedy=f'Set `comment: "{cells[0][0]}"` if it is, or `comment: ""` if it is data.',
            )
        return "comment_lines" if comment else None

    def _refuse_totals(self, first: Array, lines: NDArray[np.int64]) -> None:
        if self.reading.footer is None and len(first) > 1:
            label = first[-1].as_py()
            if fold(label).rstrip(":") in _TOTALS:
                raise InputError(
                    f"the last row starts with {label!r}, like a row of totals",
                    path=self.path,
                    line=int(lines[-1]),
                    remedy="Set `footer: 1` to leave it out, or `footer: 0` if it is data.",
                )

    def _names(self, columns: list[Array]) -> tuple[list[str], range]:
        """The names of the columns, and which those are, without the empty margins."""
        header, width = self.layout.header, self.layout.width
        names = [*(header.cells if header else []), *[""] * width]
        used = [
            index
            for index in range(width)
            if names[index] or flags(pc.binary_length(columns[index])).any()
        ]
        kept = range(min(used, default=0), max(used, default=0) + 1)
        if header and (any(names[width:]) or kept.stop > len(header.cells)):
            raise self._ragged(header.cells, header.first_line)
        return names[kept.start : kept.stop], kept
