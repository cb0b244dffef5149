"""Telling the formats apart, and the two that aren't text: Parquet and workbooks."""

import csv
from io import BytesIO, StringIO
from pathlib import Path

import pyarrow as pa

from netsim import InputError
from netsim.tables.column import spell
from netsim.tables.delimited import read_delimited
from netsim.tables.files import ZIP, to_utf8, unpack
from netsim.tables.reading import Reading, fold
from netsim.tables.table import Table

MAX_PARQUET_CELLS = 200_000_000
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read(path: Path, reading: Reading, expect: frozenset[str]) -> Table:
    sheet = None if reading.sheet is None else str(reading.sheet)
    data = unpack(path, sheet)
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return _read_parquet(data, path, reading)
    if data.startswith((ZIP, _OLD_EXCEL)):
        sheet, data = _sheet_as_csv(data, path, sheet)
        reading = reading.model_copy(update={"separator": ","})
        table = read_delimited(data, path, reading, expect, from_sheet=True)
        table.notes["sheet"] = sheet
    else:
        data, encoding = to_utf8(data, reading.encoding, path)
        table = read_delimited(data, path, reading, expect)
        if not encoding.startswith("utf"):
            table.notes["encoding"] = encoding
    return table.filtered()


def _read_parquet(data: bytes, path: Path, reading: Reading) -> Table:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(data))
        cells = file.metadata.num_rows * file.metadata.num_columns
        if cells > MAX_PARQUET_CELLS:
            raise InputError(
                f"the table has {cells:,} cells, and the limit is {MAX_PARQUET_CELLS:,}",
                path=path,
                remedy="Leave out the rows or columns that the run doesn't need.",
            )
        return Table.from_arrow(file.read(), path, reading)
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"the Parquet file can't be read: {error}", path=path, remedy="Write it again."
        ) from None


def _sheet_as_csv(data: bytes, path: Path, wanted: str | None) -> tuple[str, bytes]:
    """A sheet's name and its cells as text, so that one set of rules finds every table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if wanted is None:
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        else:
            names = [sheet.name for sheet in sheets if fold(sheet.name) == fold(wanted)]
        found = [book.get_sheet_by_name(name) for name in names]
        # A sheet of one column beside a wider one holds notes, not the table.
        found = [sheet for sheet in found if sheet.width > 1] or [s for s in found if s.width]
        if len(found) != 1:
            raise InputError(
                f"the workbook has the sheets {', '.join(sheet.name for sheet in sheets)}",
                path=path,
                remedy="Name the one that holds the table with `sheet`.",
            )
        rows = found[0].to_python(skip_empty_area=False)
    except (CalamineError, ValueError) as error:
        raise InputError(
            f"the workbook can't be read: {error}", path=path, remedy="Save it again, or as CSV."
        ) from None
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(spell, row) for row in rows)
    return found[0].name, text.getvalue().encode()
