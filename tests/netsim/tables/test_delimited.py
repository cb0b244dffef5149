import csv
import io
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netsim import InputError
from netsim.tables import factorize

CLEAN = "id,name,score\n007,Ana María,1.5\n7,ward#3,2250.25\nNA,Ben,-3\n"
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

SAVED_AS = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("2250", "2.250"),
    "thousands spaces": EUROPEAN.replace("2250", "2\u00a0250"),
    "thousands commas": CLEAN.replace("2250.25", '"2,250.25"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "aligned": "id   name       score\n007  Ana María  1.5\n7    ward#3     2250.25\nNA   Ben   -3",
    "spaces": ' id name score\n007  "Ana María" 1.5 \n  7 ward#3\t2250.25\n NA Ben -3\n',
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("í", "i\u0301"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Scores, May 2021\n\n" + CLEAN,
    "padded title": "Scores,,\n,,\n" + CLEAN,
    "grouped header": "Who,,How well\n" + CLEAN,
    "comments": f"# made today\n{HEADER}\n# first, second, third\n{BODY}#end\n",
    "long opening comment": "# licence\n" * 500 + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n7", "\n\n  \n,,\n7") + "\n\n",
    "header in capitals": f"{HEADER.upper()}\n{BODY}",
    "header repeated": CLEAN.replace("\n7", f"\n{HEADER}\n7"),
    "header repeated in capitals": CLEAN.replace("\n7", f"\n{HEADER.upper()}\n7"),
    "two files joined": CLEAN.replace("\n7", f"\n\ufeff{HEADER}\n7").encode("utf-8-sig"),
    "no-break space": CLEAN.replace(" ", "\u00a0"),
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in [HEADER, "---,:--,--:", *BODY.splitlines()]
    ),
    "separator hint": "sep=;\n" + EUROPEAN,
    "blanks before quotes": CLEAN.replace("Ana María", '"Ana María"').replace(",", ", "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "one trailing separator": CLEAN.replace("1.5", "1.5,"),
    "margin": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_table(read, form):
    table = read(SAVED_AS[form])
    assert len(table.names) == 3
    assert table.column("id").text.to_pylist() == ["007", "7", "NA"]
    assert table.column("name").values() == ["Ana María", "ward#3", "Ben"]
    assert table.column("score").numbers().tolist() == [1.5, 2250.25, -3]


@pytest.mark.parametrize(
    ("text", "first_row"),
    [
        ("1 2\n2 3\n", ["1", "2"]),
        ("1, 2, 0.5\n2, 3, 1.5\n", ["1", "2", "0.5"]),
        ("a b 0,5\nb c 1,5\n", ["a", "b", "0,5"]),
        ("a,b\nc,d\n", ["a", "b"]),
        ("i k\nj k\n", ["i", "k"]),
        ("node1,node2\nnode3,node4\n", ["node1", "node2"]),
        ("1,2\n\n2,3\n", ["1", "2"]),
        ("Links, May\n\n1;2;0,5\n2;3;1,5\n", ["1", "2", "0,5"]),
        ("ana,ben\nben,carla\n", ["ana", "ben"]),
        ("u17,u2\nu3,u400\n", ["u17", "u2"]),
        ("Ana María,Juan Pérez\nJuan Pérez,Eva Luna\n", ["Ana María", "Juan Pérez"]),
        ("2021-03-10 10:00:00,1,2\n2021-03-10 10:00:20,2,3\n", ["2021-03-10 10:00:00", "1", "2"]),
        ("Links of May\n\n1 2\n2 3\n", ["1", "2"]),
        ("% konect\n1\t2\n2\t3\n", ["1", "2"]),
        ("a,,\nb,x,3\nc,y,4\n", ["a", "", ""]),
        ("1,NA\n2,5\n", ["1", "NA"]),
    ],
)
def test_a_first_row_of_data_is_kept(read, cells, text, first_row):
    table = read(text, expect=["source", "target", "i", "j", "node1", "node2"])
    assert not table.has_header
    assert cells(table)[0] == first_row


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("x,y\n1,2\n", ["x", "y"]),
        ("Source,Target\nana,ben\n", ["Source", "Target"]),
        ("# source target\n1 2\n", ["source", "target"]),
        ("#source,target\n1,2\n", ["source", "target"]),
        (",x,y\n0,1,2\n1,3,4\n", ["1", "x", "y"]),
        ("#,x,y\n0,1,2\n1,3,4\n", ["#", "x", "y"]),
        (",0,1\n0,5,6\n1,7,8\n", ["1", "0", "1"]),
        ("key,2019,2020\n1,5,6\n", ["key", "2019", "2020"]),
        ("Links of May\n\nsource, target, x\n1, 2, 3\n", ["source", "target", "x"]),
        ("Week 12\nsource\ttarget\nana\tben\n", ["source", "target"]),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", ["id", "tags"]),
        ("Our links\nsource target\n1 2\n", ["source", "target"]),
        ("source\nAna María\nJuan Pérez\n", ["source"]),
    ],
)
def test_a_header_is_recognised(read, text, names):
    assert read(text, expect=["source", "target"]).names == names


@pytest.mark.parametrize(
    ("text", "line", "key", "setting", "rows"),
    [
        ("ana,benito\ncarla,dan\n", 1, "header", False, 2),
        ("ana,benito\ncarla,dan\n", 1, "header", True, 1),
        ("source,target\n#3,b\nb,c\n", 2, "comment", "", 2),
        ("source,target\n#3,b\nb,c\n", 2, "comment", "#", 1),
        ("source,n\na,1\nb,2\nTotal,3\n", 4, "footer", 1, 2),
        ("source,n\na,1\nb,2\nTotal,3\n", 4, "footer", 0, 3),
        ("source,n\na,1\nb,2\nmade today\n\n", 4, "footer", 1, 2),
        ("Week 12\n\nana ben\nben eve\n", 1, "skip", 1, 2),
        ("1,2\n2,3,5\n3,4,6\n", 1, "skip", 1, 2),
    ],
)
def test_an_ambiguity_names_the_key_that_settles_it(read, text, line, key, setting, rows):
    with pytest.raises(InputError, match=f"`{key}") as caught:
        read(text, expect=["source"])
    assert caught.value.line == line
    assert len(read(text, expect=["source"], **{key: setting})) == rows


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("a,b\n" + "1,2\n" * 1000 + "3\n", 1002, "has 1 cell"),
        ("a,b\n1,2\n3,4,5\n6,7\n", 3, "has 3 cells"),
        ("a,b\n1,2,5\n3,4,5\n", 1, "has 2 cells"),
        ('a,b\n1,"x\ny"\n2,z\n3\n4,z\n', 5, "has 1 cell"),
        ('a,b\n1,x\n2,"y\n3,z\n', 3, "quote"),
        ("a,b\n" + "1,x\n" * 1000 + '2,"y\n', 1002, "quote"),
    ],
)
def test_a_broken_row_is_refused_with_its_line(read, text, line, problem):
    with pytest.raises(InputError, match=problem) as caught:
        read(text)
    assert caught.value.line == line


def test_every_line_is_accounted_for(read):
    table = read(
        'My title\n\n# note\nx,y\n1,"a\nb"\n\n# more\n2,c\nx,y\n3,d\n', where={"x": [2, 3]}
    )
    assert table.notes == {
        "rows": 3,
        "title": ["My title"],
        "blank_lines": 2,
        "comment_lines": 2,
        "repeated_headers": 1,
        "rows_filtered_out": 1,
    }
    assert [table.line(row) for row in range(2)] == [9, 11]
    assert table.rows.tolist() == [1, 2]


def test_lines_stay_right_across_the_parsers_blocks(read):
    table = read("x,y\n" + ("123456789,123456789\n" * 150_000 + "# note\n\n") * 2 + "1,oops\n")
    with pytest.raises(InputError, match="'oops' in column y") as caught:
        table.column("y").numbers()
    assert caught.value.line == 300_006


def test_an_accent_far_into_a_windows_file(read):
    table = read(("x,y\n" + "1,a\n" * 100_000 + "2,Peña\n").encode("cp1252"))
    assert table.column("y").values()[-1] == "Peña"


def test_names_given_for_the_columns(read):
    assert read("1 a\n2 b\n", header=["id"]).names == ["id", "2"]
    assert len(read("ID Team\n1 a\n", header=["id", "team"])) == 1
    with pytest.raises(InputError, match="3 names for 2 columns"):
        read("1 a\n", header=["a", "b", "c"])


CELLS = st.text('ab7 ,;"\n\té', max_size=6).map(str.strip)


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
@settings(max_examples=200)
def test_what_the_csv_module_writes_is_read_back(read, cells, pairs, separator, quoting, encoding):
    rows = [[str(number), *pair] for number, pair in enumerate(pairs)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([["id", "x", "y"], *rows])
    assert cells(read(text.getvalue().encode(encoding))) == rows


PIECES = [*'12ab,,;\t  \n\n\n"#%.-\r\0é', "NA", "id", "Total", "sep=;\n", "1e999", "1,234"]
KEYS = st.fixed_dictionaries(
    {},
    optional={
        "separator": st.sampled_from([",", "space", "aligned", "tab", "#", "\\"]),
        "header": st.sampled_from([True, False, ["a"], []]),
        "skip": st.integers(0, 3),
        "footer": st.integers(0, 3),
        "comment": st.sampled_from(["", "a", " "]),
        "decimal": st.sampled_from(".,"),
        "encoding": st.sampled_from(["utf-16", "ascii"]),
        "where": st.sampled_from([{"1": 1}, {"2": {"min": 1}}, {"id": [True, "a"]}]),
    },
)


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.binary(), KEYS)
@settings(max_examples=400)
def test_anything_gives_a_table_or_an_input_error(read, content, keys):
    with suppress(InputError):
        table = read(content, **keys)
        for column in table.columns:
            for use in (column.values, column.numbers):
                with suppress(InputError):
                    assert len(use()) == len(table)
        assert len(factorize(*table.columns)[1]) == len(table.columns)
