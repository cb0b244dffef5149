"""A scenario's values with the axes that come from outside its file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from netsim.errors import InputError
from netsim.runs.plain import plain
from netsim.scenario.document import Place
from netsim.scenario.source import Source

AXES = ("sweep", "vary")


class SweepSource(Source):
    """`vary` adds or replaces axes. An override of a varied key fixes it, and ends its axis."""

    def __init__(
        self, path: Path, overrides: Mapping[str, object], vary: Mapping[str, object]
    ) -> None:
        super().__init__(path, overrides)
        self._from_outside = set(vary)
        if vary and self.values.get("sweep") is None:
            self.values["sweep"] = {}
        sweep = self.values.get("sweep")
        if isinstance(sweep, dict) and isinstance(axes := sweep.setdefault("vary", {}), dict):
            for key in overrides:
                axes.pop(key, None)
            for key, given in vary.items():
                axes[key] = _in_place_of(axes.get(key), plain(given), key)

    def error(self, place: Place, problem: str, remedy: str | None = None) -> InputError:
        error = super().error(place, problem, remedy)
        if place[:2] == AXES and len(place) > 2 and place[2] in self._from_outside:
            error.path, error.line = f"--vary {place[2]}", None
        return error


def _in_place_of(axis: Any, given: object, key: str) -> object:
    """For an axis of cases, a list of names picks some of them."""
    cases = axis.get("cases") if isinstance(axis, dict) else None
    if not (isinstance(cases, dict) and isinstance(given, list)):
        return given
    for name in map(str, given):
        if name not in cases:
            remedy = f"The cases are {', '.join(cases)}."
            raise InputError(f"there is no case {name}", path=f"--vary {key}", remedy=remedy)
    return {"cases": {name: cases[name] for name in map(str, given)}}
