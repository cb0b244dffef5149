"""The scenario keys that say how a table is read."""

import codecs
import re
import unicodedata
from collections.abc import Collection
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    FiniteFloat,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from netsim import InputPath, Settings

if TYPE_CHECKING:
    from netsim.tables.table import Table

MISSING = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None")
SEPARATOR_NAMES = {"\t": "tab", " ": "space"}


def fold(name: str) -> str:
    """What is compared of a column's name: `Part ID`, `part_id` and `partId` are the same."""
    return re.sub(r"[\s_.-]+", "", unicodedata.normalize("NFKC", name)).casefold()


def _divide(value: object) -> object:
    if isinstance(value, str) and re.fullmatch(r"\d{1,18}/[1-9]\d{0,17}", value):
        return float(Fraction(value))
    return value


def _separator(value: str) -> str:
    value = SEPARATOR_NAMES.get(value, value)
    if value in ("tab", "space", "aligned") or re.fullmatch(r"[!#-/:-@\[-`{-~]", value):
        return value
    raise ValueError("must be one punctuation mark, or tab, space or aligned")


def _encoding(name: str) -> str:
    try:
        codecs.decode(b"", name).encode(name)
    except (LookupError, AttributeError, TypeError, ValueError):
        raise ValueError("must name a text encoding, such as utf-8 or windows-1252") from None
    return name


Number = Annotated[FiniteFloat, BeforeValidator(_divide)]
"""A finite number, which may be written as a fraction such as 1/16."""

ColumnKey = str | PositiveInt
"""A column's name, or its position counted from 1."""


class Range(Settings):
    """The numbers from `min` to `max`, both included."""

    min: Number | None = None
    max: Number | None = None


Cell = bool | int | float | str
Condition = Cell | list[Cell] | Range


class Reading(Settings):
    """How to read a table. Whatever is left out is found from the file."""

    separator: Annotated[str, AfterValidator(_separator)] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    header: bool | list[str] | None = None
    skip: NonNegativeInt | None = None
    footer: NonNegativeInt | None = None
    comment: str | None = None
    sheet: str | int | None = None
    missing: list[str | int | float] = list(MISSING)  # noqa: RUF012
    where: dict[Annotated[str, BeforeValidator(str)], Condition] = {}  # noqa: RUF012


class TableFile(Reading):
    """A table's path, alone or as `file` beside the keys that say how to read it."""

    file: InputPath

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"file": str(value)} if isinstance(value, str | PathLike) else value

    def read(self, expect: Collection[str] = ()) -> "Table":
        return read_table(self.file, self, expect=expect)


def read_table(
    path: str | PathLike[str], reading: Reading | None = None, *, expect: Collection[str] = ()
) -> "Table":
    """Read a table in any supported format, which is told by its content.

    `expect` lists likely column names, which help to tell a header from a title or from data.
    """
    from netsim.tables.formats import read

    return read(Path(path), reading or Reading(), frozenset(map(fold, expect)))
