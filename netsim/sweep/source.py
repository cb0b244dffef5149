"""A scenario's values with the axes that come from outside its file."""

from collections.abc import Iterable, Mapping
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
        self._from_outside: set[str] = set()
        if vary and self.values.get("sweep") is None:
            self.values["sweep"] = {}
        sweep = self.values.get("sweep")
        if isinstance(sweep, dict) and isinstance(axes := sweep.setdefault("vary", {}), dict):
            _drop(axes, overrides)
            for key, given in plain(vary).items():
                if (cases := _cases(axes.get(key))) and isinstance(given, list):
                    axes[key] = {"cases": _picked(cases, given, key)}
                else:
                    axes[key] = given
                    self._from_outside.add(key)

    def error(self, place: Place, problem: str, remedy: str | None = None) -> InputError:
        error = super().error(place, problem, remedy)
        if place[:2] == AXES and len(place) > 2 and place[2] in self._from_outside:
            error.path, error.line = f"--vary {place[2]}", None
        return error


def _cases(axis: Any) -> dict[str, Any]:
    """Nothing is validated yet, so anything may stand anywhere."""
    cases = axis.get("cases") if isinstance(axis, dict) else None
    return cases if isinstance(cases, dict) else {}


def _drop(axes: dict[str, Any], keys: Iterable[str]) -> None:
    for key in keys:
        axes.pop(key, None)
    for case in (case for axis in axes.values() for case in _cases(axis).values()):
        if isinstance(case, dict) and isinstance(case.get("vary"), dict):
            _drop(case["vary"], keys)


def _picked(cases: dict[str, Any], names: list[Any], key: str) -> dict[str, Any]:
    for name in map(str, names):
        if name not in cases:
            remedy = f"The cases are {', '.join(cases)}."
            raise InputError(f"there is no case {name}", path=f"--vary {key}", remedy=remedy)
    return {name: cases[name] for name in map(str, names)}
