"""CSV that is safe to open in a spreadsheet, built a column at a time."""

from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netsim.tables.arrays import from_numpy, strings

ROWS_AT_ONCE = 65_536

_FORMULA = r"^\s*[-+=@]|^[\t\r]"
_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_EMPTY, _COMMA, _NEWLINE, _APOSTROPHE, _QUOTE, _QUOTES = strings(["", ",", "\n", "'", '"', '""'])


def write_csv(table: pa.Table, file: BinaryIO, *, header: bool = True) -> None:
    """Write UTF-8 CSV with quotes only where needed, and null as an empty cell.

    Text that a spreadsheet would take for a formula gets a leading apostrophe.
    """
    if not table.num_columns:
        return
    if header:
        _write_rows([strings([name]) for name in table.column_names], file)
    for batch in table.to_batches(ROWS_AT_ONCE):
        _write_rows(batch.columns, file)


def _write_rows(columns: list[pa.Array], file: BinaryIO) -> None:
    cells = [_cells(column) for column in columns]
    if len(cells) == 1:  # Readers skip a blank line.
        cells = [pc.if_else(pc.equal(cells[0], _EMPTY), _QUOTES, cells[0])]
    lines = _joined(pc.binary_join_element_wise(*cells, _COMMA), _NEWLINE)
    bounds = from_numpy(np.array([0, len(lines)], np.int32))
    whole = pc.binary_join(pa.ListArray.from_arrays(bounds, lines), _EMPTY)
    file.write(whole[0].as_buffer())


def _joined(*parts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, _EMPTY)


def _cells(column: pa.Array) -> pa.Array:
    text = pc.fill_null(pc.cast(column, pa.string()), _EMPTY)
    if pa.types.is_primitive(column.type):
        return text
    formula = pc.match_substring_regex(text, _FORMULA)
    if pc.any(formula).as_py():
        formula = pc.and_not(formula, pc.match_substring_regex(text, _NUMBER))
        text = pc.if_else(formula, _joined(_APOSTROPHE, text), text)
    # Some locales split on semicolons or tabs, which would start a new cell inside bare text.
    special = pc.match_substring_regex(text, r'[",;\t\r\n]')
    if pc.any(special).as_py():
        quoted = _joined(_QUOTE, pc.replace_substring(text, '"', '""'), _QUOTE)
        text = pc.if_else(special, quoted, text)
    return text
