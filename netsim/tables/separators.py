"""Which separator a text uses, and cutting its first lines into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO

import numpy as np

from netsim.tables.numbers import looks_numeric
from netsim.tables.reading import fold

_MARKS = ("tab", ";", "|", ",")
BLANKS = ("space", "aligned")


@dataclass(frozen=True)
class Record:
    """One row of a file: the lines that it spans, from 1, and its trimmed cells."""

    first_line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def delimiter(separator: str) -> str:
    """The byte between cells, once `prepare` has dealt with runs of blanks."""
    return separator if len(separator) == 1 else "\t"


def prepare(data: bytes, separator: str) -> bytes:
    """Make the text plain CSV: one delimiter between cells, and quotes right after it."""
    if data.endswith((b"}", b"}\n")):  # networkx ends a link with attributes: {'weight': 4}.
        data = re.sub(rb"(?m)(?<=[ ,;\t])\{'[^\n\"{]*\}$", rb'"\g<0>"', data)
    if separator in BLANKS:
        return _squeeze(data, b" " if separator == "space" else b"  ").strip(b"\t")
    mark = delimiter(separator).encode()
    if b'"' not in data or mark + b' "' not in data:
        return data
    return re.sub(rb'(?<![^%b\n]) *("(?:[^"]|"")*+")' % re.escape(mark), rb"\1", data)


def _squeeze(data: bytes, gap: bytes) -> bytes:
    def outside_quotes(text: bytes) -> bytes:
        text = text.replace(gap, b"\t").replace(b"\t ", b"\t")
        while b"\t\t" in text:
            text = text.replace(b"\t\t", b"\t")
        return text.replace(b"\t\n", b"\n").replace(b"\n\t", b"\n")

    if gap == b" " and b'"' not in data:
        blank = np.frombuffer(data, np.uint8) <= ord(" ")
        if not (blank[1:] & blank[:-1]).any():  # No runs, as in most large files.
            return data.replace(b" ", b"\t")
    parts = data.split(b'"')
    parts[::2] = map(outside_quotes, parts[::2])
    return b'"'.join(parts)


def split(data: bytes, separator: str, first_line: int = 1) -> list[Record]:
    reader = csv.reader(StringIO(data.decode(), newline="\n"), delimiter=delimiter(separator))
    records, last = [], first_line - 1
    for cells in reader:
        end = first_line - 1 + reader.line_num
        records.append(Record(last + 1, end, [cell.strip() for cell in cells]))
        last = end
    return records


def most_common(counts: Iterable[int]) -> int:
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count), default=0)


def find_separator(head: bytes, comment_marks: tuple[str, ...], expect: frozenset[str]) -> str:
    """The separator that cuts the most rows into the same number of cells."""
    lines = [line for line in head.decode().split("\n") if line.strip()]
    lines = [line for line in lines if not line.lstrip().startswith(comment_marks)] or lines
    sample = "\n".join(lines).encode()
    rows = {}
    for separator in (*_MARKS, *BLANKS):
        with suppress(csv.Error):  # The wrong one makes a long line into one overlong cell.
            rows[separator] = [row.cells for row in split(prepare(sample, separator), separator)]
    # The top may be a title, whose words and commas say nothing about the table.
    body = {separator: cells[(len(cells) + 1) // 3 :] for separator, cells in rows.items()}
    width = {separator: most_common(map(len, cells)) for separator, cells in body.items()}
    regularity = {
        separator: np.mean([len(row) == width[separator] for row in cells])
        for separator, cells in body.items()
        if width[separator] > 1
    }
    if not regularity or (
        " " not in lines[0] and fold(lines[0]) in expect and regularity.keys() <= set(BLANKS)
    ):
        return "tab"  # A single column, whose cells may have spaces.
    best = [
        separator for separator, share in regularity.items() if share == max(regularity.values())
    ]
    if any(_only_decimal_commas(body[other]) for other in best if other != ","):
        best = [separator for separator in best if separator != ","]
    marks = [separator for separator in best if separator in _MARKS]
    # Where cells hold lists, as in `1,a;b`, the header tells the two marks apart.
    return max(marks or best, key=lambda mark: sum(len(row) == width[mark] for row in rows[mark]))


def _only_decimal_commas(rows: list[list[str]]) -> bool:
    cells = [cell for row in rows for cell in row if "," in cell]
    return all(looks_numeric(cell) and not cell.endswith(",") for cell in cells)
