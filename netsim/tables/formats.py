"""Telling the formats apart, and the two that aren't text: Parquet and workbooks."""

import csv
import fnmatch
import re
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.compute as pc

from netsim import InputError
from netsim.tables.column import spell
from netsim.tables.delimited import read_delimited
from netsim.tables.files import DAMAGE, MAX_BYTES, ZIP, check_size, to_utf8, unpack
from netsim.tables.reading import Reading, fold
from netsim.tables.table import Table

MAX_PARQUET_CELLS = 200_000_000
MAX_SHEET_CELLS = 20_000_000
_MARKUP = rb'\s*(<\?xml|<graphml|<gexf|graph\s*\[|(\[\s*)?\{\s*")'
_TEXT = pa.string(), pa.large_string(), pa.binary(), pa.large_binary()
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
        if re.match(_MARKUP, data):
            raise InputError(
                "this is XML, JSON or GML, not a table",
                path=path,
                remedy="Save it as CSV. A topology's GraphML, GEXF or GML goes under `graph`.",
            )
        table = read_delimited(data, path, reading, expect)
        if not encoding.startswith("utf"):
            table.notes["encoding"] = encoding
    return table.filtered()


def _check_cells(cells: int, limit: int, path: Path) -> None:
    if cells > limit:
        raise InputError(
            f"the table spans {cells:,} cells, and the limit is {limit:,}",
            path=path,
            remedy="Delete the rows and columns that the run doesn't need, and any stray cell.",
        )


def _sheet_span(xml: bytes) -> int:
    """The cells from A1 to the last that has content, for all of which calamine takes memory."""

    def span(corners: list[tuple[bytes, bytes]]) -> int:
        letters = max((column.rjust(3, b"@") for column, _ in corners), default=b"@@@")
        width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))
        return int(width * max((int(row) for _, row in corners), default=0))

    declared = span(re.findall(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', xml[:2000]))
    if 0 < declared <= MAX_SHEET_CELLS:
        return declared
    # Formatting alone can stretch what a sheet declares.
    return span(re.findall(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', xml))


def _read_parquet(data: bytes, path: Path, reading: Reading) -> Table:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(data))
        about = file.metadata
        _check_cells(about.num_rows * about.num_columns, MAX_PARQUET_CELLS, path)
        groups = map(about.row_group, range(about.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), MAX_BYTES, path)
        # A text that is stored once may stand in every row, so it is measured before it is spread.
        texts = [field.name for field in file.schema_arrow if field.type in _TEXT]
        table = ParquetFile(pa.BufferReader(data), read_dictionary=texts).read()
        coded = (cells for cells in table.columns if pa.types.is_dictionary(cells.type))
        check_size(sum(_spread(part) for cells in coded for part in cells.chunks), MAX_BYTES, path)
        return Table.from_arrow(table, path, reading)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"the Parquet file can't be read: {error}", path=path, remedy="Write it again."
        ) from None


def _spread(coded: pa.DictionaryArray) -> int:
    if coded.dictionary.type not in _TEXT:
        return 0
    return pc.sum(pc.binary_length(coded.dictionary).take(coded.indices)).as_py() or 0


def _sheet_as_csv(data: bytes, path: Path, wanted: str | None) -> tuple[str, bytes]:
    """A sheet's name and its cells as text, so that one set of rules finds every table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if data.startswith(ZIP):
            with ZipFile(BytesIO(data)) as archive:
                for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
                    _check_cells(_sheet_span(archive.read(name)), MAX_SHEET_CELLS, path)
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if wanted is None:
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        else:
            names = [sheet.name for sheet in sheets if fold(sheet.name) == fold(wanted)]
        found = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
        # A sheet of one column beside a wider one holds notes, not the table.
        found = [sheet for sheet in found if sheet.width > 1] or [s for s in found if s.width]
        if len(found) != 1:
            raise InputError(
                f"the workbook has the sheets {', '.join(sheet.name for sheet in sheets)}",
                path=path,
                remedy="Name the one that holds the table with `sheet`.",
            )
        rows = found[0].to_python(skip_empty_area=False)
    except InputError:
        raise
    except (CalamineError, ValueError, *DAMAGE) as error:
        raise InputError(
            f"the workbook can't be read: {error}", path=path, remedy="Save it again, or as CSV."
        ) from None
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(spell, row) for row in rows)
    return found[0].name, text.getvalue().encode()
