"""One column, kept as typed, and read as numbers only when a caller asks."""

import unicodedata
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from netsim import InputError
from netsim.tables import numbers
from netsim.tables.arrays import (
    Array,
    content,
    flags,
    from_numpy,
    may_start_like,
    strings,
    to_numpy,
    trimmed,
)

if TYPE_CHECKING:
    from netsim.tables.table import Table

SAMPLE = 1000
_EXACT_INTEGERS = 2**53


def spell(value: object) -> str:
    """A typed cell as a person would have typed it. Spreadsheets store 7 as 7.0."""
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_INTEGERS:
        return str(int(value))
    return "" if value is None else str(value)


class Column:
    def __init__(self, table: "Table", name: str, cells: Array) -> None:
        self.name, self.cells = name, cells
        # Not the table itself: a cycle would keep its memory until the collector runs.
        self._source = table.source

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def text(self) -> Array:
        """The cells as a pyarrow array of trimmed text, in which a null is empty."""
        cells = self.cells
        if not self._is_text:
            try:
                exact = pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type)
                cells = self._spelt() if exact else cells.cast(pa.string())
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
                cells = self._spelt()
        cells = trimmed(cells.cast(pa.string()))
        if cells.null_count:
            cells = pc.coalesce(cells, strings([""])[0])
        if content(cells).max(initial=0) < 128:
            return cells
        # An accent may be stored with its letter or after it, and a space may be a no-break one.
        coded = cells.dictionary_encode()
        spaced = pc.replace_substring(coded.dictionary, "\u00a0", " ").to_pylist()
        composed = (unicodedata.normalize("NFC", cell) for cell in spaced)
        return strings(composed).take(coded.indices)

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        marks = ["", *map(spell, self._source.reading.missing)]
        if not self._is_number_type:
            maybe = may_start_like(self.text, marks)
            return flags(pc.is_in(self.text, value_set=strings(marks))) if maybe.any() else maybe
        codes = [float(mark) for mark in self._source.reading.missing if not isinstance(mark, str)]
        absent = flags(self.cells.is_null()) | np.isnan(self._typed_numbers)
        return absent | np.isin(self._typed_numbers, codes)

    @cached_property
    def number_share(self) -> float:
        """The share of numbers among the cells that aren't missing."""
        if self.missing.all():
            return 0.0
        if self._plain_numbers is not None:
            return 1.0
        return float(max(np.mean(fits) for fits in self._fits.values()))

    @cached_property
    def is_numeric(self) -> bool:
        if self._plain_numbers is None and not any(
            numbers.matches(self._given[:SAMPLE], mark).all() for mark in numbers.STYLES
        ):
            return False
        return self.number_share == 1

    def numbers(self) -> NDArray[np.float64]:
        """The cells as numbers, with NaN for those that are missing."""
        given = self._plain_numbers
        if given is None or self._may_have_thousands_points():
            given = numbers.parse(self._given, self._decimal_mark())
        if len(given) == len(self):
            return given.copy()
        result = np.full(len(self), np.nan)
        result[~self.missing] = given
        return result

    def values(self) -> list[Any]:
        """Integers, floats, booleans or text, alike for the column, and None where missing."""
        if self.is_numeric and not self._has_codes():
            found = np.where(self.missing, 0, self.numbers())
            integral = (np.abs(found) < _EXACT_INTEGERS).all() and (found == found.round()).all()
            values: list[Any] = (found.astype(np.int64) if integral else found).tolist()
        elif flags(pc.match_substring_regex(self._given, "(?i)^(true|false)$")).all():
            values = pc.starts_with(self.text, "t", ignore_case=True).to_pylist()
        else:
            values = list(self.text.to_pylist())
        for row in np.flatnonzero(self.missing):
            values[row] = None
        return values

    def first_text(self) -> int:
        """The first row that keeps the column from being numeric."""
        best = max(self._fits.values(), key=np.count_nonzero)
        return int(np.flatnonzero(~self.missing)[best.argmin()])

    def distinct(self) -> tuple[list[str], NDArray[np.int32]]:
        """The different texts in order of appearance, and each row's index into them."""
        coded = self.text.dictionary_encode()
        return coded.dictionary.to_pylist(), to_numpy(coded.indices)

    def error(self, row: int, problem: str, remedy: str | None = None) -> InputError:
        """An error about one cell. `problem` goes on from "'x' in column weight"."""
        cell = self.text[int(row)].as_py()
        value = repr(cell[:80]) if cell else "the empty cell"
        return self._source.error(row, f"{value} in column {self.name} {problem}", remedy)

    def require(self, good: NDArray[np.bool_], problem: str, remedy: str | None = None) -> None:
        """Refuse the first row that isn't good."""
        if not good.all():
            raise self.error(int(good.argmin()), problem, remedy)

    @property
    def _is_text(self) -> bool:
        return self.cells.type in (pa.string(), pa.large_string())

    @property
    def _is_number_type(self) -> bool:
        kind = self.cells.type
        return any(
            test(kind) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
        )

    def _spelt(self) -> Array:
        cells = self.cells
        if cells.type == pa.float32():  # Widened bit for bit, 0.1 would be 0.10000000149.
            cells = cells.cast(pa.string()).cast(pa.float64())
        values = cells.to_pylist()
        if pa.types.is_decimal(self.cells.type):
            values = [value if value is None else f"{value.normalize():f}" for value in values]
        return strings(map(spell, values))

    @cached_property
    def _typed_numbers(self) -> NDArray[np.float64]:
        return to_numpy(self.cells.cast(pa.float64(), safe=False))

    @cached_property
    def _given(self) -> Array:
        return self.text.filter(from_numpy(~self.missing)) if self.missing.any() else self.text

    @cached_property
    def _plain_numbers(self) -> NDArray[np.float64] | None:
        if self._is_number_type:
            return self._typed_numbers[~self.missing]
        return numbers.parse_plain(self._given)

    @cached_property
    def _fits(self) -> dict[str, NDArray[np.bool_]]:
        decimal = self._source.reading.decimal
        marks = [decimal] if decimal else list(numbers.STYLES)
        return {mark: numbers.matches(self._given, mark) for mark in marks}

    def _has_codes(self) -> bool:
        """Whether reading the cells as numbers would lose digits, as of 007 or a long serial."""
        codes = r"^(0[0-9]+|[0-9]{16,})$"
        return self._is_text and bool(flags(pc.match_substring_regex(self.text, codes)).any())

    def _may_have_thousands_points(self) -> bool:
        reading = self._source.reading
        if self._is_number_type or reading.decimal == ".":
            return False
        if reading.decimal is None and (
            reading.separator in (None, ",") or "." in numbers.decisive_marks(self._given[:SAMPLE])
        ):
            return False
        return ord(".") in content(self._given)

    def _decimal_mark(self) -> str:
        fitting = [mark for mark, fits in self._fits.items() if fits.all()]
        if not fitting:
            raise self.error(
                self.first_text(),
                "is not a number like the others" if self.number_share else "is not a number",
                "Correct it, list it under `missing`, or set `decimal`.",
            )
        marked = flags(pc.match_substring_regex(self._given, "[.,]"))
        if len(fitting) == 1 or not marked.any():
            return fitting[0]
        # 1.234 and 1,234 can be read both ways, so the rest of the file decides.
        votes = set(self._source.decimal_marks)
        if self._source.reading.separator != ";" and self._plain_numbers is not None:
            votes.add(".")
        if len(votes) == 1:
            return votes.pop()
        raise self.error(
            int(np.flatnonzero(~self.missing)[marked.argmax()]),
            "may have a decimal mark or a thousands mark",
            'Set `decimal: "."` or `decimal: ","`.',
        )
