"""A site: a name, and a table that stays closed until somebody reads it."""

import hashlib
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from netsim import InputError
from netsim.sites.source import Listed, Source
from netsim.tables import fold, read_table

if TYPE_CHECKING:
    from netsim.tables import Column, Table

Model = TypeVar("Model", bound=BaseModel)


class Site:
    """A table under a name.

    `table` is a file's path, the name of a table in `database`, a dict of columns, or a pandas,
    polars or pyarrow table. The other keywords are those of a site in a scenario.
    """

    def __init__(self, name: str, table: Any = None, **keys: Any) -> None:
        self.name = name
        self._table: Table | None = None
        self._data = None if isinstance(table, str | PathLike) else table
        self._source: Source
        if self._data is None:
            self._source = validated(Listed, {"name": name, "table": table, **keys})
        else:
            self._source = validated(Source, keys)

    @classmethod
    def of(cls, source: Listed) -> "Site":
        site = cls(source.name, {})
        site._source, site._data = source, None
        return site

    def __repr__(self) -> str:
        return f"Site({self.name!r})"

    def __deepcopy__(self, memo: object) -> "Site":
        """Nothing in a site can be changed, so an actor's attributes need no copy of the table."""
        return self

    def read(self) -> "Table":
        """The table, after `where`, `ignore` and `rename`. It is read once, and then kept."""
        if self._table is None:
            if isinstance(self._source, Listed):
                table = open_table(self._source, self._source.table)
            else:
                table = self._from_memory()
            self._table = arrange(table, self._source)
        return self._table

    def content_digest(self) -> bytes:
        """SHA-256 of the table, or nothing if it can't be read. It keys secrets: never store it."""
        import pyarrow as pa
        import pyarrow.compute as pc

        from netsim.tables import to_numpy

        try:
            table = self.read()
        except InputError:
            return b""
        digest = hashlib.sha256()
        for column in table.columns:
            digest.update(column.name.encode())
            if pa.types.is_floating(column.cells.type) or pa.types.is_integer(column.cells.type):
                digest.update(column.numbers().data)
            else:
                # A fresh copy's buffer starts with the first cell, which a slice's need not.
                text = pa.concat_arrays([column.text])
                lengths = to_numpy(pc.binary_length(text))
                digest.update(lengths.data)
                digest.update(memoryview(text.buffers()[2] or b"")[: int(lengths.sum())])
        return digest.digest()

    def _from_memory(self) -> "Table":
        import pyarrow as pa

        from netsim.tables import Table

        if isinstance(self._data, Table):
            return self._data
        label = f"site {self.name}"
        try:
            arrow = pa.table(dict(self._data) if isinstance(self._data, Mapping) else self._data)
        except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
            raise InputError(
                f"the data is no table: {error}",
                path=label,
                remedy="Give a path, a dict of columns of one length, or a data frame.",
            ) from None
        # pandas adds its index as a column once rows have been dropped or shuffled.
        index = [name for name in arrow.column_names if name.startswith("__index_level_")]
        return Table.from_arrow(arrow.drop_columns(index), label, self._source)


def validated(model: type[Model], keys: object) -> Model:
    """Keys given in Python, checked as a scenario's would be."""
    try:
        return model.model_validate(keys)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, ["sites", *first["loc"]]))
        raise InputError(f"{place}: {first['msg'].removeprefix('Value error, ')}") from None


def open_table(source: Source, table: str | None) -> "Table":
    if source.database is None:
        named = [*source.rename, *(key for key in source.ignore if isinstance(key, str))]
        return read_table(str(table), source, expect=named)
    from netsim.sites.database import read_database

    return read_database(source, table)


def arrange(table: "Table", source: Source) -> "Table":
    """The table without the ignored columns, and with the new names."""
    ignored = [table.column(key) for key in source.ignore]
    renamed = {table.column(old): new for old, new in source.rename.items()}
    kept = [column for column in table.columns if column not in ignored]
    names = [renamed.get(column, column.name) for column in kept]
    if not names:
        raise InputError("no column is left", path=table.path, remedy="Shorten `ignore`.")
    seen: dict[str, str] = {}
    for name in names:
        if fold(name) in seen:
            raise InputError(
                f"two columns have the same name: {seen[fold(name)]} and {name}",
                path=table.path,
                remedy="Give one of them, by its position, to `rename` or `ignore`.",
            )
        seen[fold(name)] = name
    arranged = with_columns(table, kept, names)
    if ignored:
        arranged.notes["ignored_columns"] = [column.name for column in ignored]
    return arranged


def with_columns(table: "Table", columns: Sequence["Column"], names: Sequence[str]) -> "Table":
    cells = [column.cells for column in columns]
    return type(table)(names, cells, table.source, table.has_header, dict(table.notes))
