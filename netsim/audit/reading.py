"""The places in a payload at which some values can be read as they are."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
import numpy as np

from netsim.engine.network import Id
from netsim.engine.payload import Message, type_name

_WORD = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?!\w)|\w+(?:[.@-]\w+)*")
_LONGEST_RECORD = 8
"""The items of a longer tuple are alike, and count as one field."""
_SHORT_ARRAY = 200

Names = tuple[tuple[str, Id], ...]


class Place(NamedTuple):
    field: str
    values: list[Any]
    """Those of the wanted values that stand there."""
    names: Names
    """The actors whose ids stand beside it, each with the field of the id."""


class Reader:
    def __init__(self, wanted: Collection[Any], ids: Collection[Id]) -> None:
        self._wanted, self._ids = wanted, ids
        self.numbers = np.unique([v for v in wanted if isinstance(v, int | float)])
        self._has_sequences = any(isinstance(value, tuple) for value in wanted)
        self._phrases = [v for v in wanted if v and isinstance(v, str) and not _WORD.fullmatch(v)]
        self._read: dict[int, tuple[Any, list[Place]]] = {}
        """A broadcast reaches many as one object, which is kept so that its id stays its own."""

    def places(self, payload: Any) -> list[Place]:
        if id(payload) not in self._read:
            self._read[id(payload)] = (
                payload,
                [*self._within(payload, type_name(type(payload)), ())],
            )
        return self._read[id(payload)][1]

    def _within(self, value: Any, path: str, names: Names) -> Iterator[Place]:
        if isinstance(value, int | float):
            yield Place(path, [value] if value in self._wanted else [], names)
            return
        if self._has_sequences and isinstance(value, tuple | list | np.ndarray | dict):
            yield Place(path, self._among([hashable(value)]), names)
        if isinstance(value, Message) or hasattr(value, "_asdict"):
            named = msgspec.structs.asdict(value) if isinstance(value, Message) else value._asdict()
            yield from self._record({f"{path}.{k}": item for k, item in named.items()}, names)
        elif isinstance(value, dict):
            yield from self._mapping(value, path, names)
        elif isinstance(value, tuple | list) and len(value) <= _LONGEST_RECORD:
            yield from self._record({f"{path}[{n}]": item for n, item in enumerate(value)}, names)
        elif isinstance(value, tuple | list):
            for item in value:
                yield from self._within(item, f"{path}[]", names)
        elif not isinstance(value, np.ndarray):
            yield Place(path, self._among(self._readings(value)), names)
        elif value.dtype.kind in "biuf":
            some = value if value.size < _SHORT_ARRAY else value[np.isin(value, self.numbers)]
            yield Place(path, self._among(some.ravel().tolist()), names)
        else:
            readings = (each for item in value.ravel().tolist() for each in self._readings(item))
            yield Place(path, self._among(readings), names)

    def _record(self, fields: dict[str, Any], outer: Names) -> Iterator[Place]:
        names = [(path, item) for path, item in fields.items() if self._is_id(item)]
        for path, item in fields.items():
            beside = tuple([name for name in names if name[0] != path])
            yield from self._within(item, path, outer + beside)

    def _mapping(self, value: dict[Any, Any], path: str, names: Names) -> Iterator[Place]:
        record = {}
        for key, item in value.items():
            yield from self._within(key, f"{path} keys", names)
            if self._is_id(key):
                yield from self._within(item, f"{path}[]", (*names, (f"{path} keys", key)))
            elif isinstance(key, str) and key not in self._wanted:
                record[f"{path}[{key!r}]"] = item
            else:
                yield from self._within(item, f"{path}[]", names)
        yield from self._record(record, names)

    def _is_id(self, value: Any) -> bool:
        return isinstance(value, str | int | np.integer) and value in self._ids

    def _among(self, values: Iterable[Any]) -> list[Any]:
        return [value for value in values if value in self._wanted]

    def _readings(self, value: Any) -> list[Any]:
        """The value itself, and the words and numbers in a text."""
        if isinstance(value, bytes):
            with suppress(UnicodeDecodeError):
                return [value, *self._readings(value.decode())]
        if not isinstance(value, str):
            return [value]
        words = _WORD.findall(value)
        readings: list[Any] = [value, *words]
        for word in words:
            with suppress(ValueError):
                readings.append(int(word) if word.isdigit() else float(word))
        return readings + [phrase for phrase in self._phrases if phrase in value]


def hashable(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        value = list(value.items())
    return tuple(map(hashable, value)) if isinstance(value, tuple | list | set) else value
