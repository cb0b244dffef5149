"""The kinds of figure. Wherever one takes a column of values, a list or a numpy array will do."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from msgspec import Struct

Column: TypeAlias = Any


class Figure(Struct, frozen=True, kw_only=True, tag_field="kind", tag=str.lower):
    """What every figure has. The caption tells the reader what to look for."""

    title: str
    caption: str = ""


class Chart(Figure, frozen=True, kw_only=True):
    x_label: str = ""
    y_label: str = ""


class Series(Struct, frozen=True):
    """One curve. `low` and `high` shade an interval around it; a NaN leaves a gap."""

    name: str
    x: Column
    y: Column
    low: Column = None
    high: Column = None
    like: str = ""
    """Makes it a dashed reference curve, in the colour of the earlier series of this name."""


class Lines(Chart, frozen=True, kw_only=True):
    """Curves on shared axes."""

    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False


class Scatter(Chart, frozen=True, kw_only=True):
    """Points coloured by group. A group of None is grey, and `marked` points are crosses."""

    x: Column
    y: Column
    groups: Column = None
    groups_label: str = ""
    marked: Column = None
    marked_label: str = "marked"


class Bars(Chart, frozen=True, kw_only=True):
    """One bar for each label, in the order given. `low` and `high` mark an interval on it."""

    labels: Column
    values: Column
    low: Column = None
    high: Column = None


class Table(Figure, frozen=True, kw_only=True):
    """A small table of text and numbers, by column."""

    columns: Mapping[str, Column]
