"""One text for each key, however a site's file or database spells it."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netsim.tables import Column, Table, flags, from_numpy, spell, strings

_GROUPED = r"^-?[1-9]\d{0,2}([.,]\d{3})+([.,]\d*)?$"
# A leading zero makes a code, as in 008.45, and so does an exponent without a sign, as in 12e45.
_DECIMAL = r"^-?((0|[1-9]\d{0,99})?[.,]\d+|\d(\.\d+)?[eE][-+]\d\d)$"
_TIME = r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6}0*)?)?(Z|[-+]\d\d(:?\d\d)?)?$"
_TRUTH = r"^(?i:true|false)$"


def canonical(column: Column, exact: bool | None = None) -> Any:
    """The keys as a pyarrow array of text, with a null for each that is missing.

    Unless `exact`, 1, 1.0 and 1,00 are one key, and so are the ISO spellings of a time.
    007 and 7 are always two.
    """
    text = column.text if exact else _by_value(column)
    if column.missing.any():
        text = pc.if_else(from_numpy(column.missing), pa.nulls(len(text), text.type), text)
    if exact is None and _has(column.text, ".,"):
        _refuse_codes(column, text)
    return text


def stacked_keys(tables: Iterable[Table], name: str, exact: bool | None) -> Any:
    return pa.concat_arrays([canonical(table.column(name), exact) for table in tables])


def _by_value(column: Column) -> Any:
    text = column.text
    if _has(text, ".,") and column.is_numeric:
        # Whether 1.234 has thousands is for the reading of numbers to settle.
        grouped = flags(pc.match_substring_regex(text, _GROUPED))
        numbers = strings(map(spell, column.numbers()[grouped].tolist()))
        text = pc.replace_with_mask(text, from_numpy(grouped), numbers)
    if _has(text, ".,eE"):
        # Ids that have passed through a float are common enough to skip the loop in Python.
        text = pc.replace_substring_regex(text, r"^([1-9]\d*)\.0$", r"\1")
        text = _respelt(_respelt(text, _DECIMAL, _number), _TRUTH, str.lower)
    return _respelt(text, _TIME, _time) if _has(text, ":") else text


def _number(cell: str) -> str:
    number = Decimal(cell.replace(",", "."))
    return str(int(number)) if number == int(number) else repr(float(number))


def _time(cell: str) -> str:
    try:
        time = datetime.fromisoformat(cell)
        time = time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError):
        return cell
    return str(time).removesuffix(" 00:00:00")


def _refuse_codes(column: Column, keys: Any) -> None:
    """A column with both 1.1 and 1.10 probably holds versions or diagnoses, and not numbers."""
    rows = np.flatnonzero(flags(pc.match_substring_regex(column.text, _DECIMAL)) & ~column.missing)
    typed, keys = (each.take(from_numpy(rows)) for each in (column.text, keys))
    if len(typed.unique()) == len(keys.unique()):
        return
    spelling: dict[str, str] = {}
    for row, cell, key in zip(rows.tolist(), typed.to_pylist(), keys.to_pylist(), strict=True):
        if spelling.setdefault(key, cell) != cell:
            raise column.error(
                row,
                f"is the same number as {spelling[key]!r} above it, but may be another key",
                "Set `exact_keys: true` to keep the two apart, or `false` to match them.",
            )


def _respelt(text: Any, pattern: str, respell: Callable[[str], str]) -> Any:
    coded = text.filter(where := pc.match_substring_regex(text, pattern)).dictionary_encode()
    spellings = strings(map(respell, coded.dictionary.to_pylist()))
    return pc.replace_with_mask(text, where, spellings.take(coded.indices))


def _has(text: Any, marks: str) -> bool:
    """A quick sieve, which spares a column of plain ids every pattern."""
    data = np.frombuffer(text.buffers()[2] or b"", np.uint8)
    return any((data == ord(mark)).any() for mark in marks)
