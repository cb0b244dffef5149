"""The one reader of users' tables: delimited text, workbooks and Parquet."""

from importlib import import_module
from typing import TYPE_CHECKING

from netsim.tables.files import to_utf8, unpack
from netsim.tables.reading import ColumnKey, Number, Reading, TableFile, fold, read_table

if TYPE_CHECKING:
    from netsim.tables.arrays import flags, from_numpy, strings, to_numpy
    from netsim.tables.column import Column, spell
    from netsim.tables.ids import factorize
    from netsim.tables.table import Table

__all__ = [
    "Column",
    "ColumnKey",
    "Number",
    "Reading",
    "Table",
    "TableFile",
    "factorize",
    "flags",
    "fold",
    "from_numpy",
    "read_table",
    "spell",
    "strings",
    "to_numpy",
    "to_utf8",
    "unpack",
]

# Every scenario needs the models above, but only one that reads a table should pay for pyarrow.
_DEFERRED = {
    **dict.fromkeys(["flags", "from_numpy", "strings", "to_numpy"], "arrays"),
    **dict.fromkeys(["Column", "spell"], "column"),
    "Table": "table",
    "factorize": "ids",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _DEFERRED:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_DEFERRED[name]}"), name)
