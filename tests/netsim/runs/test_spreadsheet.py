import csv
import io

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim.runs.spreadsheet import ROWS_AT_ONCE, write_csv


def written(columns, **options):
    file = io.BytesIO()
    write_csv(pa.table(columns), file, **options)
    return file.getvalue().decode()


def read_back(columns):
    return list(csv.reader(io.StringIO(written(columns), newline="")))


def test_only_what_needs_quotes_has_them():
    columns = {"id": ["007", 'say "a,b"'], "n": [-1, None], "x": [0.1, 1e-9], "b": [True, False]}
    assert written(columns) == 'id,n,x,b\n007,-1,0.1,true\n"say ""a,b""",,1e-9,false\n'
    assert written({"a": [1]}, header=False) == "1\n"


@pytest.mark.parametrize("text", ["=1+1", "+a", "-2+3", "@SUM(A1)", " =1", "\t1", '=A("x",1)'])
def test_a_formula_stays_text(text):
    assert read_back({text: [text, "-3", "+1e5"]}) == [["'" + text], ["'" + text], ["-3"], ["+1e5"]]


@given(st.lists(st.tuples(*[st.text('aé ,;"\n\r', max_size=5).map("x{}".format)] * 2), min_size=1))
def test_any_text_reads_back(rows):
    first, second = zip(*rows, strict=True)
    assert read_back({"a": first, "b": second}) == [["a", "b"], *map(list, rows)]


def test_no_row_is_lost():
    assert read_back({"a": ["", None]}) == [["a"], [""], [""]]
    assert read_back({"a": pa.array([], pa.string())}) == [["a"]]
    count = ROWS_AT_ONCE + 2
    assert read_back({"a": range(count)})[1:] == [[str(n)] for n in range(count)]
