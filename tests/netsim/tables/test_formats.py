import bz2
import csv
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from netsim import InputError
from netsim.tables import files, formats, read_table, unpack

TEXT = b"id,x\n007,1.5\n8,2\n"
ROWS = [["id", "x"], ["007", 1.5], [8, 2]]


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def workbook(stray=None, **sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if stray:
        sheet[stray] = "x"
    book.save(out)
    return out.getvalue()


def as_parquet(columns):
    out = io.BytesIO()
    parquet.write_table(pa.table(columns), out)
    return out.getvalue()


FORMATS = {
    "gzip": gzip.compress(TEXT),
    "bzip2": bz2.compress(TEXT),
    "xz": lzma.compress(TEXT),
    "zip": zipped({"t.csv": TEXT, "__MACOSX/._t.csv": b"x"}),
    "parquet": as_parquet({"id": ["007", "8"], "x": [1.5, 2]}),
    "workbook": workbook(
        notes=[["Read me"]], data=[[], [None, "A title"], *[[None, *r] for r in ROWS]]
    ),
}


@pytest.mark.parametrize("form", FORMATS)
def test_the_format_is_told_by_content(read, cells, form):
    table = read(FORMATS[form])
    assert (table.names, cells(table)) == (["id", "x"], [["007", "1.5"], ["8", "2"]])


@pytest.mark.parametrize("form", FORMATS)
def test_a_damaged_file_is_refused(read, form):
    data = FORMATS[form]
    with pytest.raises(InputError, match="can't be read"):
        read(data[: len(data) // 2] + data[-4:])


@pytest.mark.parametrize(
    "data",
    [workbook(a=[["k", "v"]], b=ROWS), zipped({"a": b"k,v", "b": TEXT})],
    ids=["xlsx", "zip"],
)
def test_several_tables_need_sheet(read, data):
    with pytest.raises(InputError, match=r"a, b\s.*`sheet`"):
        read(data)
    assert read(data, sheet="b").names == ["id", "x"]


def test_a_cell_of_a_workbook_has_its_row(read):
    table = read(
        workbook(data=[[], ["the\nid", "x"], ["two\nlines", 1], [], ["b", "oops"]]), header=True
    )
    with pytest.raises(InputError, match="line 5: 'oops'"):
        table.column("x").numbers()


def test_a_stray_cell_in_a_far_corner_is_refused(read):
    with pytest.raises(InputError, match="stray cell"):
        read(workbook(stray="XFD1048576", data=ROWS))


def test_too_many_parquet_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(formats, "MAX_PARQUET_CELLS", 3)
    with pytest.raises(InputError, match="spans 4 cells"):
        read(FORMATS["parquet"])


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, bz2.compress, lzma.compress, lambda data: zipped({"a": data})]
)
def test_the_limit_is_on_the_unpacked_size(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(files, "_KEPT_AT_ONCE", 100)
    path = tmp_path / "file"
    path.write_bytes(pack(b"1" * 1000))
    assert unpack(path, limit=1000) == b"1" * 1000
    with pytest.raises(InputError, match="limit"):
        unpack(path, limit=999)


@pytest.mark.parametrize("text", ['<?xml version="1.0"?>\n<a/>', '[{"id": 1}]', "graph [\n]"])
def test_markup_is_not_taken_for_a_table(read, text):
    with pytest.raises(InputError, match="not a table"):
        read(text)


def test_no_file(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not a file"):
        read_table(tmp_path)


def test_heavy_libraries_load_only_when_needed(tmp_path):
    (tmp_path / "links.csv").write_text("a,b,weight\n1,2,3\n")
    program = """
import sys
from netsim.topology import load_network
load_network(edges=[[1, 2]])
assert "pyarrow" not in sys.modules
load_network(edges="links.csv")
assert not {"pandas", "networkx", "chardet"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_the_public_tables_match_the_csv_module(shared_data, cells):
    for name in ("planes.csv", "weather.csv"):
        with (shared_data / "tables" / name).open(newline="") as file:
            header, *rows = csv.reader(file)
        table = read_table(shared_data / "tables" / name)
        assert (table.names, cells(table)) == (header, rows)
    assert len(read_table(shared_data / "tables" / "flights.csv.zip")) == 336_776


def test_a_text_that_parquet_stores_once_counts_in_every_row(tmp_path):
    cells = pa.DictionaryArray.from_arrays([0] * 20_000, ["x" * 100_000])
    parquet.write_table(pa.table({"id": cells}), tmp_path / "t", store_schema=False)
    with pytest.raises(InputError, match="limit of 1,024 MiB"):
        read_table(tmp_path / "t")


def test_long_lines(read):
    def table(columns):
        return "".join(",".join([cell] * columns) + "\n" for cell in ("name" * 50, "1.5"))

    assert len(read(table(1_000)).columns) == 1_000
    with pytest.raises(InputError, match="a line has more than"):
        read(table(9_000))


def test_a_single_precision_number_is_spelt_as_it_was_typed(tmp_path):
    parquet.write_table(pa.table({"x": pa.array([0.1, 7, None], pa.float32())}), tmp_path / "t")
    assert read_table(tmp_path / "t").column("x").text.to_pylist() == ["0.1", "7", ""]
