"""CSV that is safe to open in a spreadsheet, built a column at a time."""

from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

ROWS_AT_ONCE = 65_536

_FORMULA = r"^\s*[-+=@]|^[\t\r]"
_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"


def write_csv(table: pa.Table, file: BinaryIO, *, header: bool = True) -> None:
    """Write UTF-8 CSV with quotes only where needed, and null as an empty cell.

    Text that a spreadsheet would take for a formula gets a leading apostrophe.
    """
    if not table.num_columns:
        return
    if header:
        _write_rows([pa.array([name]) for name in table.column_names], file)
    for batch in table.to_batches(ROWS_AT_ONCE):
        _write_rows(batch.columns, file)


def _write_rows(columns: list[pa.Array], file: BinaryIO) -> None:
    cells = [_cells(column) for column in columns]
    if len(cells) == 1:  # Readers skip a blank line.
        cells = [pc.if_else(pc.equal(cells[0], ""), '""', cells[0])]
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*cells, ","), "\n", "")
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")
    file.write(whole[0].as_buffer())


def _cells(column: pa.Array) -> pa.Array:
    text = pc.fill_null(pc.cast(column, pa.string()), "")
    if pa.types.is_primitive(column.type):
        return text
    formula = pc.match_substring_regex(text, _FORMULA)
    if pc.any(formula).as_py():
        formula = pc.and_not(formula, pc.match_substring_regex(text, _NUMBER))
        text = pc.if_else(formula, pc.binary_join_element_wise("'", text, ""), text)
    # Some locales split on semicolons or tabs, which would start a new cell inside bare text.
    special = pc.match_substring_regex(text, r'[",;\t\r\n]')
    if pc.any(special).as_py():
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(special, quoted, text)
    return text
