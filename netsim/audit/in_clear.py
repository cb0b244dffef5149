"""The basic audit: which payloads held a private attribute as it is, and who received them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from math import log
from typing import Any, NamedTuple

import msgspec
import numpy as np

from netsim.audit.view import Member
from netsim.engine.network import Id, Network
from netsim.engine.payload import Message, type_name

_WORD = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?!\w)|\w+(?:[.@-]\w+)*")
_SHORTEST_RARE = 5
"""Characters. A shorter value may well be a count or a round that happens to be equal."""
_SURPRISE = log(1000)


class Exposure(NamedTuple):
    """The first time that a receiver got an owner's value in one field."""

    owner: Id
    receiver: Id
    sender: Id
    round: int


class Carrier(NamedTuple):
    """A field of a type of payload, in which values of a private attribute arrived."""

    attribute: str
    field: str
    """Such as `Report.age`, `dict['age']` or `tuple[1]`."""
    senders: int
    """How many that have the attribute sent this field."""
    own_value: int
    """How many of them put their own value in it."""
    chance: float
    """How many would seem to, if the values were dealt out at random."""
    exposures: list[Exposure]


class Search:
    """Looks through members' mail for one attribute."""

    def __init__(self, attribute: str, network: Network) -> None:
        self._attribute = attribute
        pairs = zip(network.ids, network.attrs[attribute], strict=True)
        self._value_of = {id: _hashable(value) for id, value in pairs if value is not None}
        self._counts = Counter(self._value_of.values())
        self._owner_of = {
            value: id
            for id, value in self._value_of.items()
            if self._counts[value] == 1 and len(str(value).removesuffix(".0")) >= _SHORTEST_RARE
        }
        self._numbers = np.unique([v for v in self._counts if isinstance(v, int | float)])
        self._has_sequences = any(isinstance(value, tuple) for value in self._counts)
        self._phrases = [v for v in self._counts if isinstance(v, str) and not _WORD.fullmatch(v)]
        self._seen: defaultdict[str, defaultdict[Id, set[Any]]] = defaultdict(
            lambda: defaultdict(set)
        )
        """By field and sender: anyone's values that were in it."""
        self._exposures: defaultdict[str, dict[tuple[Id, Id], Exposure]] = defaultdict(dict)

    def read(self, member: Member) -> None:
        for round, sender, _, payload in member.inbox:
            if sender is not None:
                for field, values in self._fields(payload, type_name(type(payload))):
                    self._note(field, values, sender, member.id, round)
        for sender, rounds, terms in member.terms:
            if sender != member.id:
                self._note("Term.value", (), sender, member.id, 0)
                hits = np.isin(terms, self._numbers).reshape(len(terms), -1).any(axis=1)
                for round, term in zip(rounds[hits].tolist(), terms[hits], strict=True):
                    self._note("Term.value", np.ravel(term).tolist(), sender, member.id, round)

    def carriers(self) -> Iterator[Carrier]:
        """The fields whose matches are no coincidence."""
        for field, exposures in self._exposures.items():
            seen = {id: values for id, values in self._seen[field].items() if id in self._value_of}
            own = sum(self._value_of[id] in values for id, values in seen.items())
            held = (self._counts[value] for values in seen.values() for value in values)
            chance = sum(held) / len(self._value_of)
            always = all(values == {self._value_of[id]} for id, values in seen.items())
            found = list(exposures.values())
            if not (always or _is_surprising(own, chance, len(seen))):
                found = [each for each in found if self._value_of[each.owner] in self._owner_of]
            if found:
                yield Carrier(self._attribute, field, len(seen), own, chance, found)

    def _note(self, field: str, values: Sequence[Any], sender: Id, to: Id, round: int) -> None:
        seen = self._seen[field][sender]
        for value in values:
            if value in self._counts:
                seen.add(value)
                is_own = self._value_of.get(sender) == value
                owner = sender if is_own else self._owner_of.get(value, to)
                if owner != to:
                    self._exposures[field].setdefault(
                        (owner, to), Exposure(owner, to, sender, round)
                    )

    def _fields(self, value: Any, path: str) -> Iterator[tuple[str, Sequence[Any]]]:
        """Every place in a payload, with the values that can be read off it."""
        if self._has_sequences and isinstance(value, tuple | list | np.ndarray | dict):
            yield path, [_hashable(value)]
        if isinstance(value, Message) or hasattr(value, "_asdict"):
            named = msgspec.structs.asdict(value) if isinstance(value, Message) else value._asdict()
            for name, item in named.items():
                yield from self._fields(item, f"{path}.{name}")
        elif isinstance(value, dict):
            for key, item in value.items():
                is_name = isinstance(key, str) and key not in self._value_of
                is_name = is_name and key not in self._counts
                yield from self._fields(key, f"{path} keys")
                yield from self._fields(item, f"{path}[{key!r}]" if is_name else f"{path}[]")
        elif isinstance(value, tuple | list):
            for place, item in enumerate(value):
                yield from self._fields(item, f"{path}[{place if len(value) <= 8 else ''}]")
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            yield path, value[np.isin(value, self._numbers)].tolist()
        elif isinstance(value, np.ndarray):
            yield path, [*chain.from_iterable(map(self._readings, value.ravel().tolist()))]
        else:
            yield path, self._readings(value)

    def _readings(self, value: Any) -> list[Any]:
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
        return readings + [phrase for phrase in self._phrases if phrase and phrase in value]


def _is_surprising(hits: int, expected: float, trials: int) -> bool:
    """Whether Chernoff's bound puts the chance of so many hits under 1 in 1,000."""
    if hits <= expected:
        return False
    misses = trials - hits
    on_misses = misses * log(misses / (trials - expected)) if misses else 0
    return hits * log(hits / expected) + on_misses > _SURPRISE


def _hashable(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        value = list(value.items())
    return tuple(map(_hashable, value)) if isinstance(value, tuple | list | set) else value
