"""A scenario's values as given in its file and overrides, and where each one came from."""

import os
from collections.abc import Iterable, Mapping
from copy import copy, deepcopy
from pathlib import Path
from typing import Any

from netsim.errors import InputError
from netsim.scenario.document import MAX_BYTES, Document, Place, parse
from netsim.sites import hide_passwords
from netsim.tables.files import to_utf8

_EXAMPLE = """A scenario is a YAML file with at least these two lines:
    topology: {}
    protocol: {}"""
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".dat", ".gz")


class Source:
    def __init__(self, path: Path, overrides: Mapping[str, object]) -> None:
        self.path = path
        self._document = _read(path)
        self._overridden: list[tuple[Place, Place | None]] = []
        self.values: dict[str, Any] = self._document.value
        self._expand_shorthand()
        for key, value in overrides.items():
            self._override(key, value)

    def varied(self, changes: Iterable[tuple[str, object, Place]]) -> "Source":
        """One setting of the sweep. Each key and value comes with the place that gave it."""
        varied = copy(self)
        varied.values = deepcopy({k: v for k, v in self.values.items() if k != "sweep"})
        varied._overridden = list(self._overridden)
        for key, value, origin in changes:
            try:
                varied._override(key, value, origin)
            except InputError as error:
                raise self.error(origin, error.problem, error.remedy) from None
        return varied

    def error(self, place: Place, problem: str, remedy: str | None = None) -> InputError:
        """An error that points at the line, or the override, that gave the value at `place`."""
        problem, remedy = hide_passwords(problem), remedy and hide_passwords(remedy)
        for overridden, origin in reversed(self._overridden):
            given_in_file = place in self._document.lines
            if place[: len(overridden)] == overridden or (
                place and not given_in_file and overridden[: len(place)] == place
            ):
                if origin is not None:
                    return self.error(origin, problem, remedy)
                return InputError(problem, path=f"--set {dotted(overridden)}", remedy=remedy)
        return InputError(problem, path=self.path, line=self._document.line(place), remedy=remedy)

    def _expand_shorthand(self) -> None:
        if isinstance(self.values.get("protocol"), str):
            self.values["protocol"] = {"name": self.values["protocol"]}
        if isinstance(self.values.get("knows"), str):
            self.values["knows"] = [self.values["knows"]]

    def _override(self, key: str, value: object, origin: Place | None = None) -> None:
        holder: Any = self.values
        place: Place = ()
        parts = key.split(".")
        for part in parts:
            step = _step(holder, part, place, key)
            place = (*place, step)
            if len(place) == len(parts):
                holder[step] = deepcopy(value)
            elif isinstance(holder, dict) and isinstance(holder.get(step), bool | None):
                holder[step] = {}
            elif place[0] == "topology" and len(place) == 2 and isinstance(holder[step], str):
                holder[step] = {"file": holder[step]}  # What `edges: a.csv` is short for.
            holder = holder[step]
        self._overridden.append((place, origin))
        self._expand_shorthand()


def dotted(place: Place) -> str:
    return ".".join(map(str, place))


def _step(holder: object, part: str, place: Place, key: str) -> str | int:
    if isinstance(holder, dict):
        return part
    if not isinstance(holder, list):
        problem = f"{dotted(place)} is a single value, so it has no key `{part}`"
        remedy = f"Replace all of it: --set '{dotted(place)}={{{part}: ..., ...}}'"
    elif part.isdecimal() and int(part) < len(holder):
        return int(part)
    else:
        problem = f"{dotted(place)} is a list of {len(holder)}, so it has no item `{part}`"
        remedy = "Items are numbered from 0."
    raise InputError(problem, path=f"--set {key}", remedy=remedy)


def _example(path: Path) -> str:
    """A scenario that puts the file to use, if it is an actor or a table."""
    topology = f"edges: {path.name}" if path.suffix in _TABLES else "generator: karate_club_graph"
    protocol = f"{path.name}:MyActor" if path.suffix == ".py" else "spectral"
    return _EXAMPLE.format(f"{{{topology}}}", protocol)


def _read(path: Path) -> Document:
    if path.suffix in (".py", *_TABLES):
        raise InputError("this is not a scenario", path=path, remedy=_example(path))
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", path=path) from None
    if len(data) > MAX_BYTES:
        problem = f"a scenario file may have at most {MAX_BYTES:,} bytes"
        remedy = "Keep the data in a table file, and name it: `topology: {edges: links.csv}`."
        raise InputError(problem, path=path, remedy=remedy)
    try:
        text = to_utf8(data, None, path)[0].decode()
    except InputError:
        raise InputError("this is not a text file", path=path, remedy="Give a YAML file.") from None
    document = parse(text, path)
    if not isinstance(document.value, dict):
        problem = "the scenario is empty" if document.value is None else "this is not a scenario"
        raise InputError(problem, path=path, line=1, remedy=_example(path))
    return document


def parse_override(assignment: str) -> tuple[str, object]:
    """`protocol.depth=3` as key and value. A file is found from here, as a shell would find it."""
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals or not all(key.split(".")):
        problem = f"--set {hide_passwords(assignment)}: a key and a value are needed"
        raise InputError(problem, remedy="Write it like --set protocol.depth=3")
    try:
        return key, _from_here(parse(text).value)
    except InputError as error:
        raise InputError(error.problem, path=f"--set {key}", remedy=error.remedy) from None


def _from_here(value: object) -> object:
    if isinstance(value, dict):
        return {key: _from_here(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_from_here, value))
    if isinstance(value, str) and "." in value:
        file = value.rpartition(":")[0] if ".py:" in value else value
        if os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises on a long text.)
            return str(Path(file).absolute()) + value.removeprefix(file)
    return value
