"""Finding a table's shape from its first lines: separator, title and header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import numpy as np

from netsim import InputError
from netsim.tables.numbers import looks_numeric
from netsim.tables.reading import MISSING, Reading, fold

SEPARATORS = ("tab", ";", "|", ",", "space", "aligned")
MAX_TITLE_ROWS = 20
_COMMENT_MARKS = ("#", "%", "```")


@dataclass(frozen=True)
class Record:
    """One row of a file: the lines that it spans, from 1, and its trimmed cells."""

    first_line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Layout:
    titles: list[Record]
    header: Record | None
    first_line: int
    """Where the data starts."""
    width: int


def comment_marks(reading: Reading) -> tuple[str, ...]:
    return _COMMENT_MARKS if reading.comment is None else tuple(filter(None, [reading.comment]))


def delimiter(separator: str) -> str:
    """The byte between cells, once `squeeze` has dealt with runs of blanks."""
    return separator if len(separator) == 1 else "\t"


def squeeze(data: bytes, separator: str) -> bytes:
    """Turn the runs of blanks between cells into single tabs, where blanks are the separator."""
    if separator not in ("space", "aligned"):
        return data
    if separator == "space" and b'"' not in data:
        blank = np.frombuffer(data, np.uint8) <= ord(" ")
        if not (blank[1:] & blank[:-1]).any():  # No runs, as in most large files.
            return data.replace(b" ", b"\t").strip(b"\t")
    parts = data.split(b'"')
    parts[::2] = (_squeeze(part, b" " if separator == "space" else b"  ") for part in parts[::2])
    return b'"'.join(parts).strip(b"\t")


def _squeeze(text: bytes, gap: bytes) -> bytes:
    text = text.replace(gap, b"\t")
    if gap != b" ":
        text = text.replace(b"\t ", b"\t")
    while b"\t\t" in text:
        text = text.replace(b"\t\t", b"\t")
    return text.replace(b"\t\n", b"\n").replace(b"\n\t", b"\n")


def split(text: str, separator: str, first_line: int = 1) -> list[Record]:
    reader = csv.reader(StringIO(text, newline="\n"), delimiter=delimiter(separator))
    records, last = [], first_line - 1
    for cells in reader:
        end = first_line - 1 + reader.line_num
        records.append(Record(last + 1, end, [cell.strip() for cell in cells]))
        last = end
    return records


def most_common(counts: Iterable[int]) -> int:
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count), default=0)


def find_separator(head: bytes, marks: tuple[str, ...], expect: frozenset[str]) -> str:
    """The separator that cuts most lines into the same number of cells."""
    lines = [line for line in head.decode().split("\n") if line.strip()]
    lines = [line for line in lines if not line.lstrip().startswith(marks)] or lines
    sample = "\n".join(lines).encode()
    rows = {
        separator: [row.cells for row in split(squeeze(sample, separator).decode(), separator)]
        for separator in SEPARATORS
    }

    def regularity(separator: str) -> float:
        widths = [len(cells) for cells in rows[separator]]
        usual = most_common(widths)
        return widths.count(usual) / len(widths) if usual > 1 else 0

    best = max(SEPARATORS, key=regularity)
    if best == "," and regularity("space") == regularity(","):
        with_comma = [cell for cells in rows["space"] for cell in cells if "," in cell]
        if all(looks_numeric(cell) and cell[-1] != "," for cell in with_comma):  # `a b 0,5`
            return "space"
    if not regularity(best) or (len(rows[best][0]) == 1 and fold(lines[0]) in expect):
        return "tab"  # A single column.
    return best


def is_comment(cells: Sequence[str], width: int, reading: Reading) -> bool | None:
    """None for a line such as `#3,b`, which may as well be a row whose first cell is `#3`."""
    if not cells or not cells[0].startswith(comment_marks(reading)):
        return False
    if reading.comment or len(cells) != width or re.match(r"[#%][\s#%]|```", cells[0]):
        return True
    if len(cells[0]) == 1 and reading.separator in ("space", "aligned"):
        return True
    if cells[0] in MISSING:
        return False
    return True if width > 1 and not any(cells[1:]) else None


def find_layout(
    records: list[Record], reading: Reading, expect: frozenset[str], path: Path
) -> Layout:
    records = [record for record in records if record.filled]
    plain = [row for row in records if not row.cells[0].startswith(comment_marks(reading))]
    width = most_common(len(row.cells) for row in plain or records)
    rows = [row for row in records if not is_comment(row.cells, width, reading)]
    if not rows:
        raise InputError("the file holds no table", path=path, remedy="Check that it was saved.")
    judge = _Judge(rows, width, expect)
    start = 0 if reading.skip is not None else judge.start()
    first = rows[start]
    is_header: bool | None
    if reading.header is not None:
        is_header = reading.header is True or judge.repeats(start, reading.header)
    elif (is_header := judge.is_header(start)) is None:
        raise InputError(
            f"can't tell whether {', '.join(first.cells[:5])!r} names the columns or is data",
            path=path,
            line=first.first_line,
            remedy="Set `header: true` or `header: false`.",
        )
    header: Record | None
    if is_header:
        below = most_common(len(row.cells) for row in plain if row.first_line > first.last_line)
        header = _header_in_comment(first, len(first.cells), expect) or first
        return Layout(rows[:start], header, first.last_line + 1, below or len(first.cells))
    above = [row for row in records if row.last_line < first.first_line and row not in rows]
    header = _header_in_comment(above[-1], width, expect) if above else None
    return Layout(rows[:start], header if reading.header is None else None, first.first_line, width)


def _header_in_comment(comment: Record, width: int, expect: frozenset[str]) -> Record | None:
    """numpy and SNAP write the header as the last comment: `# source target`."""
    first, *others = comment.cells
    cells = [name, *others] if (name := first.lstrip("#% ")) else others
    if len(cells) == width and sum(fold(cell) in expect for cell in cells) > (width > 2):
        return Record(comment.first_line, comment.last_line, cells)
    return None


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


class _Judge:
    """Weighs whether a row near the top is a title, the header or data."""

    def __init__(self, rows: list[Record], width: int, expect: frozenset[str]) -> None:
        self.rows, self.width, self.expect = rows, width, expect
        self.usual = most_common(row.filled for row in rows)

    def start(self) -> int:
        """How many rows are titles. A row that might be data is never one."""
        headers = [
            index
            for index in range(min(len(self.rows), MAX_TITLE_ROWS))
            if self.rows[index].filled >= self.usual - (not self.rows[index].cells[0])
            and (self.rows[index].filled <= self.width or not self._gap_above(index + 1))
            and self._only_titles_above(index)
            and self._evidence(index)
        ]
        if headers:
            return max(headers, key=lambda index: (self._known_names(index), index))
        for index, row in enumerate(self.rows[:MAX_TITLE_ROWS]):
            if row.filled >= self.usual and len(row.cells) == self.width:
                lone = all(title.filled == 1 for title in self.rows[:index])
                spaced = all(" " in "".join(title.cells) for title in self.rows[:index])
                return index if self._gap_above(index) or (lone and spaced) else 0
        return 0

    def repeats(self, index: int, names: bool | list[str]) -> bool:
        cells = self.rows[index].cells
        return isinstance(names, list) and [*map(fold, names)] == [*map(fold, cells)]

    def is_header(self, index: int) -> bool | None:
        evidence = self._evidence(index)
        # A table with no expected names is of no use without its own.
        if evidence is None and not self.expect and not self._numbers(index):
            return True
        return evidence

    def _gap_above(self, index: int) -> bool:
        rows = self.rows
        return 0 < index < len(rows) and rows[index].first_line > rows[index - 1].last_line + 1

    def _only_titles_above(self, index: int) -> bool:
        above = self.rows[:index]
        return all(row.filled < self.rows[index].filled for row in above) or (
            (self._gap_above(index) or self._known_names(index) > 1)
            and not any(self._evidence(title) is False for title in range(index))
            and not any(self._known_names(title) > 1 for title in range(index))
        )

    def _numbers(self, index: int) -> list[str]:
        return [cell for cell in self.rows[index].cells if looks_numeric(cell)]

    def _known_names(self, index: int) -> int:
        known = [cell for cell in self.rows[index].cells if fold(cell) in self.expect]
        words = [cell for cell in known if len(cell) > 1]
        # One letter is as likely an id, above all if it comes up again.
        below = [row.cells for row in self.rows[index + 1 :] if row.cells != self.rows[index].cells]
        letters = [c for c in known if len(c) == 1 and not any(c in cells for cells in below)]
        return len(words) + (len(letters) if len(words) + len(letters) > 1 else 0)

    def _evidence(self, index: int) -> bool | None:
        """Whether a row names the columns, going by the rows below it. None if they don't say."""
        cells, below = self.rows[index].cells, self.rows[index + 1 :]
        numbers = self._numbers(index)
        as_names = all(re.fullmatch(r"(19|20)\d\d", number) for number in numbers)
        if self._known_names(index) > (not as_names):
            return True
        columns = [
            (cell, [row.cells[at] for row in below if at < len(row.cells) and row.cells[at]])
            for at, cell in enumerate(cells)
            if cell and cell not in MISSING
        ]
        if any(
            not looks_numeric(cell) and _mostly_numbers(values) and not _alike(cell, values)
            for cell, values in columns
        ):
            return True if as_names else None
        if numbers:
            return not cells[0] and cells[1:] == [*map(str, range(len(cells) - 1))]  # By pandas.
        everything = [cell for row in below for cell in row.cells]
        if self.expect and any(_alike(cell, everything) for cell, _ in columns):
            return False
        if all({len(cell)} == set(map(len, values)) for cell, values in columns) and self.expect:
            return False
        return None


def _mostly_numbers(values: list[str]) -> bool:
    given = [value for value in values if value not in MISSING]
    return sum(map(looks_numeric, given)) > 0.6 * len(given)


def _alike(cell: str, values: list[str]) -> bool:
    return _shape(cell) in map(_shape, values)
