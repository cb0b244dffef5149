"""Telling comments, titles, the header and data apart in a table's first rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from netsim import InputError
from netsim.tables.numbers import looks_numeric
from netsim.tables.reading import MISSING, Reading, fold
from netsim.tables.separators import BLANKS, Record, most_common

MAX_TITLE_ROWS = 20
_COMMENT_MARKS = ("#", "%", "```")


@dataclass(frozen=True)
class Layout:
    titles: list[Record]
    header: Record | None
    first_line: int
    """Where the data starts."""
    width: int


def comment_marks(reading: Reading) -> tuple[str, ...]:
    return _COMMENT_MARKS if reading.comment is None else tuple(filter(None, [reading.comment]))


def is_comment(cells: Sequence[str], width: int, reading: Reading) -> bool | None:
    """None for a line such as `#3,b`, which may as well be a row whose first cell is `#3`."""
    if not cells or not cells[0].startswith(comment_marks(reading)):
        return False
    if reading.comment or len(cells) != width or re.match(r"[#%][\s#%]|```", cells[0]):
        return True
    if len(cells[0]) == 1 and reading.separator in BLANKS:
        return True
    if cells[0] in MISSING:
        return False
    return True if width > 1 and not any(cells[1:]) else None


def find_layout(
    records: list[Record], reading: Reading, expect: frozenset[str], path: Path
) -> Layout:
    records = [record for record in records if record.filled]
    plain = [row for row in records if not row.cells[0].startswith(comment_marks(reading))]
    width = most_common(len(row.cells) for row in (plain or records)[len(plain) // 3 :])
    rows = [row for row in records if not is_comment(row.cells, width, reading)]
    if not rows:
        raise InputError("the file holds no table", path=path, remedy="Check that it was saved.")

    def unclear(row: Record, either: str, remedy: str) -> InputError:
        problem = f"can't tell whether {', '.join(row.cells[:5])[:80]!r} {either} or is data"
        return InputError(problem, path=path, line=row.first_line, remedy=remedy)

    judge = _Judge(rows, width, expect)
    start = judge.titles() if reading.skip is None else 0
    if start is None and reading.header is not True:
        remedy = f"Set `skip: {rows[0].last_line}` if it is a title, or else `skip: 0`."
        raise unclear(rows[0], "is a title", remedy)
    titles, first = rows[: start or 0], rows[start or 0]
    if isinstance(reading.header, list):
        is_header: bool | None = [*map(fold, reading.header)] == [*map(fold, first.cells)]
    else:
        is_header = judge.is_header(len(titles)) if reading.header is None else reading.header
    if is_header is None:
        raise unclear(first, "names the columns", "Set `header: true` or `header: false`.")
    if is_header:
        below = most_common(len(row.cells) for row in plain if row.first_line > first.last_line)
        names = _header_in_comment(first, len(first.cells), expect) or first
        return Layout(titles, names, first.last_line + 1, below or len(first.cells))
    above = [row for row in records if row.last_line < first.first_line and row not in titles]
    unset = reading.header is None
    header = _header_in_comment(above[-1], width, expect) if above and unset else None
    return Layout(titles, header, first.first_line, width)


def _header_in_comment(comment: Record, width: int, expect: frozenset[str]) -> Record | None:
    """numpy and SNAP write the header as the last comment: `# source target`."""
    first, *others = comment.cells
    cells = [name, *others] if (name := first.lstrip("#% ")) else others
    if len(cells) == width and sum(fold(cell) in expect for cell in cells) > (width > 2):
        return Record(comment.first_line, comment.last_line, cells)
    return None


def _shape(cell: str) -> str:
    """Ids from one family, such as user1 and user20, have one shape."""
    return re.sub(r"\d+", "0", cell)


def _number_share(values: list[str]) -> float:
    given = [value for value in values if value not in MISSING]
    return sum(map(looks_numeric, given)) / len(given) if given else 0


class _Judge:
    """Weighs each row near the top against the rows below it."""

    def __init__(self, rows: list[Record], width: int, expect: frozenset[str]) -> None:
        self.rows, self.width, self.expect = rows, width, expect
        self.usual = most_common(row.filled for row in rows[len(rows) // 3 :])
        # For each shape, the last row that has it. A repeat of a row, as of a header, adds none.
        self.last_seen = {
            _shape(cell): index
            for index, row in enumerate(rows)
            if row.cells not in (above.cells for above in rows[: min(index, MAX_TITLE_ROWS)])
            for cell in row.cells
        }

    def titles(self) -> int | None:
        """How many rows stand above the table. None if the first may be either."""
        top = range(min(len(self.rows), MAX_TITLE_ROWS))
        headers = [index for index in top if self._may_start_table(index) and self._evidence(index)]
        if headers:
            return max(headers, key=lambda index: (self._known_names(index), index))
        for index in top:
            above, row = self.rows[:index], self.rows[index]
            if index and row.filled >= self.usual and len(row.cells) == self.width:
                lone = all(title.filled == 1 and " " in "".join(title.cells) for title in above)
                if lone or (self._gap_above(index) and not any(map(self._fits, above))):
                    return index
                break
        strange = not all(looks_numeric(cell) or self._recurs(cell, 0) for cell in self._cells(0))
        return None if strange and self._gap_above(1) and self.expect else 0

    def is_header(self, index: int) -> bool | None:
        evidence = self._evidence(index)
        # A table with no expected names is of no use without its own.
        if evidence is None and not self.expect and not any(map(looks_numeric, self._cells(index))):
            return True
        return evidence

    def _cells(self, index: int) -> list[str]:
        return [cell for cell in self.rows[index].cells if cell]

    def _recurs(self, cell: str, index: int) -> bool:
        return self.last_seen.get(_shape(cell), 0) > index

    def _fits(self, row: Record) -> bool:
        return len(row.cells) == self.width and row.filled >= self.usual

    def _gap_above(self, index: int) -> bool:
        rows = self.rows
        return 0 < index < len(rows) and rows[index].first_line > rows[index - 1].last_line + 1

    def _may_start_table(self, index: int) -> bool:
        """Whether the row is wide enough for a header, and none above it looks like data."""
        row, above = self.rows[index], self.rows[:index]
        if row.filled < self.usual - (not row.cells[0]):
            return False
        if row.filled > self.width and self._gap_above(index + 1):
            return False
        if all(title.filled < row.filled for title in above):
            return True
        if self._known_names(index) > 1:
            return not any(self._known_names(title) > 1 for title in range(index))
        numbers = [*map(looks_numeric, self.rows[-1].cells)]
        alike = any([*map(looks_numeric, title.cells)] == numbers for title in above)
        return self._gap_above(index) and not alike

    def _known_names(self, index: int) -> int:
        known = [
            cell
            for cell in self._cells(index)
            if fold(cell) in self.expect and not self._recurs(cell, index)
        ]
        # One letter is as likely an id, above all among other letters.
        lettered = (
            len(shape) == 1 and shape.isalpha()
            for shape, last in self.last_seen.items()
            if last > index
        )
        return (
            sum(len(cell) > 1 for cell in known) if len(known) < 2 or any(lettered) else len(known)
        )

    def _evidence(self, index: int) -> bool | None:
        """Whether a row names the columns. None if the rows below it don't say."""
        cells, below = self.rows[index].cells, self.rows[index + 1 :]
        numbers = [cell for cell in cells if looks_numeric(cell)]
        as_names = all(re.fullmatch(r"(19|20)\d\d", number) for number in numbers)
        if self._known_names(index) > (not as_names):
            return True
        words = {
            at: [row.cells[at] for row in below if at < len(row.cells) and row.cells[at]]
            for at, cell in enumerate(cells)
            if cell and cell not in MISSING and cell not in numbers
        }
        recurring = any(self._recurs(cells[at], index) for at in words)
        over_numbers = [at for at, values in words.items() if _number_share(values) > 0.6]
        if over_numbers:
            plain = any(
                _shape(cells[at]) == cells[at] and _number_share(words[at]) == 1
                for at in over_numbers
            )
            doubtful = recurring or len(below) < 3 or not set(cells).isdisjoint(MISSING)
            return True if as_names and (plain or not doubtful) else None
        if numbers:
            return not cells[0] and cells[1:] == [*map(str, range(len(cells) - 1))]  # By pandas.
        if not self.expect or all(len(cell) == 1 and fold(cell) in self.expect for cell in cells):
            return None
        same_lengths = all(
            {len(cells[at])} == (set(map(len, values)) or {1}) for at, values in words.items()
        )
        return False if recurring or same_lengths else None
