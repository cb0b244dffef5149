"""From axes to the list of settings that they describe."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from netsim.scenario.document import Place
from netsim.scenario.source import Source
from netsim.sweep.settings import MAX_SETTINGS, Axes, Case, Cases, Range
from netsim.sweep.source import AXES


class Choice(NamedTuple):
    """One value of one column, and where in the scenario file it was given."""

    column: str
    value: Any
    origin: Place
    is_axis: bool = True
    """False for a key that follows from a case."""
    is_key: bool = True
    """False for the name of a case, which sets nothing by itself."""


def expand(axes: Axes, source: Source) -> list[list[Choice]]:
    """Every combination. The last axis changes fastest."""
    settings = list(islice(_crossed(axes, AXES), MAX_SETTINGS + 1))
    if len(settings) > MAX_SETTINGS:
        problem = f"these axes make more than the limit of {MAX_SETTINGS:,} settings"
        raise source.error(AXES, problem, "Give fewer values, or link some in `cases`.")
    for choices in settings:
        seen = set()
        for choice in choices:
            if choice.column in seen:
                problem = f"`{choice.column}` is set by two axes"
                raise source.error(choice.origin, problem, "Keep one of them.")
            seen.add(choice.column)
    return settings


def _crossed(axes: Axes, place: Place) -> Iterator[list[Choice]]:
    # Lazier than itertools.product, so that a grid past the limit is never built.
    if not axes:
        yield []
        return
    (name, axis), *rest = axes.items()
    for own in _along(name, axis, (*place, name)):
        for others in _crossed(dict(rest), place):
            yield own + others


def _along(name: str, axis: list[Any] | Range | Cases, place: Place) -> Iterator[list[Choice]]:
    if not isinstance(axis, Cases):
        for number, value in enumerate(axis.values() if isinstance(axis, Range) else axis):
            yield [Choice(name, value, (*place, number))]
        return
    for label, given in axis.cases.items():
        case, here = given or Case(), (*place, "cases", label)
        linked = [
            Choice(key, value, (*here, key), is_axis=False)
            for key, value in (case.model_extra or {}).items()
        ]
        for inner in _crossed(case.vary, (*here, "vary")):
            yield [Choice(name, label, here, is_key=False), *linked, *inner]
