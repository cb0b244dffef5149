"""Answers as a table, JSON lines or CSV, streamed so that the first rows come at once."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from netsim.log.database import literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_ROWS_AT_ONCE = 10_000
_JSON_COLUMNS = "payload", "detail"
_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DOUBLE|FLOAT|DECIMAL[^[]*")


def _columns(relation: DuckDBPyRelation) -> Iterator[tuple[str, str, str]]:
    """Each column's name, type and SQL. A user's query may give two columns one name."""
    for number, (name, kind) in enumerate(zip(relation.columns, relation.types, strict=True), 1):
        yield name, str(kind), f"#{number}"


def _is_nested(kind: str) -> bool:
    return kind.endswith("]") or kind.startswith(("STRUCT", "MAP"))


def _chunks(relation: DuckDBPyRelation) -> Iterator[list[Any]]:
    for batch in relation.to_arrow_reader(_ROWS_AT_ONCE):
        yield list(zip(*(column.to_pylist() for column in batch.columns), strict=True))


def print_jsonl(relation: DuckDBPyRelation) -> None:
    fields = []
    for name, kind, column in _columns(relation):
        value = column
        if name in _JSON_COLUMNS and kind == "VARCHAR":
            value = f"CASE WHEN json_valid({column}) THEN {column}::JSON ELSE to_json({column}) END"
        elif kind in ("DOUBLE", "FLOAT"):  # JSON has no nan.
            value = f"if(isfinite({column}), to_json({column}), to_json({column}::TEXT))"
        key = f"to_json({literal(name)})::TEXT"
        fields.append(f"{key} || ':' || coalesce(to_json({value})::TEXT, 'null')")
    lines = relation.project("concat('{', " + ", ',', ".join(fields) + ", '}', chr(10))")
    for rows in _chunks(lines):
        sys.stdout.buffer.write("".join(chain.from_iterable(rows)).encode())


def print_csv(relation: DuckDBPyRelation) -> None:
    import pyarrow as pa

    from netsim.runs.spreadsheet import write_csv

    cells = []
    for _, kind, column in _columns(relation):
        text = f"to_json({column})::TEXT" if _is_nested(kind) else f"{column}::TEXT"
        cells.append(column if kind in ("BIGINT", "INTEGER") else text)
    names = relation.columns
    batches = relation.project(", ".join(cells)).to_arrow_reader(10 * _ROWS_AT_ONCE)
    write_csv(batches.schema.empty_table().rename_columns(names), sys.stdout.buffer)
    for batch in batches:
        write_csv(pa.Table.from_batches([batch]), sys.stdout.buffer, header=False)


def print_table(
    relation: DuckDBPyRelation, printable: Callable[[str], str], width: int | None, most: int | None
) -> bool:
    """Print `most` rows, cut to `width`, and say whether there are more.

    The first rows set the widths of the columns.
    """
    columns = list(_columns(relation))
    cells = []
    for _, kind, column in columns:
        text = f"array_to_string({column}, ', ')" if kind == "VARCHAR[]" else f"{column}::TEXT"
        cells.append(f"replace(replace(coalesce({text}, ''), chr(10), '\\n'), chr(9), '\\t')")
    relation = relation.project(", ".join(cells))
    chunks = _chunks(relation if most is None else relation.limit(most + 1))
    first = [tuple(name for name, *_ in columns), *next(chunks, [])]
    widths = [min(max(map(len, texts)), 40) for texts in zip(*first, strict=True)]
    form = "  ".join(
        f"%{'' if _NUMERIC.fullmatch(kind) else '-'}{size}s"
        for (_, kind, _), size in zip(columns, widths, strict=True)
    )
    left = float("inf") if most is None else most + 1
    for rows in chain([first], chunks):
        left -= len(rows)
        lines = [(form % row).rstrip() for row in (rows[:-1] if left < 0 else rows)]
        if width:
            lines = [
                x if len(x) <= width else f"{x[: width - 3]}..." for x in map(printable, lines)
            ]
        sys.stdout.write(printable("".join(f"{line}\n" for line in lines)))
    return left < 0
