"""The basic audit: which payloads held a private attribute as it is, and who received them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import log
from typing import Any, NamedTuple

import numpy as np

from netsim.audit.reading import Place, Reader, hashable
from netsim.audit.view import Member
from netsim.engine.network import Id, Network

_SHORTEST_RARE = 5
"""Characters. A shorter value may well be a count or a round that happens to be equal."""
_SURPRISE = log(1000)
_TERMS = "Term.value"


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


class _Matches(NamedTuple):
    own: int
    chance: float
    is_constant: bool
    """Whether every actor goes with its own value, and with no other's."""
    is_surprising: bool

    @property
    def is_telling(self) -> bool:
        """A few actors are never enough for a surprise, so a perfect match counts too."""
        return self.is_constant or self.is_surprising


class _Evidence:
    """The values that went with each actor: as their sender, or by its id beside them."""

    def __init__(self) -> None:
        self.values: defaultdict[Id, set[Any]] = defaultdict(set)
        self.exposures: dict[tuple[Id, Id], Exposure] = {}

    def expose(self, owner: Id, to: Id, sender: Id, round: int) -> None:
        if owner != to:
            self.exposures.setdefault((owner, to), Exposure(owner, to, sender, round))


class _Field:
    def __init__(self) -> None:
        self.by_sender = _Evidence()
        self.by_name: defaultdict[str, _Evidence] = defaultdict(_Evidence)
        self.first: dict[Id, tuple[int, set[Any]]] = {}
        """Each sender's first use of it. A flood soon mixes its own value with all the others."""


class Search:
    """Looks through members' mail for one attribute."""

    def __init__(self, attribute: str, network: Network) -> None:
        self._attribute = attribute
        pairs = zip(network.ids, network.attrs[attribute], strict=True)
        self._value_of = {id: hashable(value) for id, value in pairs if value is not None}
        self._counts = Counter(self._value_of.values())
        self._owner_of = {
            value: id
            for id, value in self._value_of.items()
            if self._counts[value] == 1 and len(str(value).removesuffix(".0")) >= _SHORTEST_RARE
        }
        self._reader = Reader(self._counts, network.index)
        self._fields: defaultdict[str, _Field] = defaultdict(_Field)

    def read(self, member: Member) -> None:
        for round, sender, _, payload in member.inbox:
            if sender is not None:
                for place in self._reader.places(payload):
                    self._note(place, sender, member.id, round)
        for sender, rounds, terms in member.terms:
            if sender != member.id:
                hits = np.isin(terms, self._reader.numbers).reshape(len(terms), -1).any(axis=1)
                hits = hits | (rounds == rounds[0])  # The first counts even as a miss.
                for round, term in zip(rounds[hits].tolist(), terms[hits], strict=True):
                    values = [v for v in np.ravel(term).tolist() if v in self._counts]
                    self._note(Place(_TERMS, values, ()), sender, member.id, round)

    def carriers(self) -> Iterator[Carrier]:
        """The fields whose matches are no coincidence."""
        for path, field in self._fields.items():
            ever = self._matches(field.by_sender.values)
            at_first = self._matches({id: values for id, (_, values) in field.first.items()})
            is_own = ever.is_telling or at_first.is_telling
            found = [
                each
                for each in field.by_sender.exposures.values()
                if is_own or self._value_of[each.owner] in self._owner_of
            ]
            for evidence in field.by_name.values():
                named = self._matches(evidence.values)
                if named.is_surprising or (named.is_constant and is_own):
                    found += evidence.exposures.values()
            if found:
                found.sort(key=lambda each: each.round, reverse=True)
                earliest = {(each.owner, each.receiver): each for each in found}
                exposures = sorted(earliest.values(), key=lambda each: each.round)
                own, chance, *_ = at_first if at_first.is_telling > ever.is_telling else ever
                senders = len(field.first.keys() & self._value_of)
                yield Carrier(self._attribute, path, senders, own, chance, exposures)

    def _note(self, place: Place, sender: Id, to: Id, round: int) -> None:
        field = self._fields[place.field]
        first = field.first.get(sender)
        if first is None or round < first[0]:
            field.first[sender] = round, set(place.values)
        elif round == first[0]:
            first[1].update(place.values)
        field.by_sender.values[sender].update(place.values)
        for value in place.values:
            is_own = self._value_of.get(sender) == value
            owner = sender if is_own else self._owner_of.get(value, to)
            field.by_sender.expose(owner, to, sender, round)
            for name, id in place.names:
                field.by_name[name].values[id].add(value)
                if self._value_of.get(id) == value:
                    field.by_name[name].expose(id, to, sender, round)

    def _matches(self, seen: Mapping[Id, set[Any]]) -> _Matches:
        pairs = [(self._value_of[id], seen[id]) for id in seen if id in self._value_of]
        own = sum(value in values for value, values in pairs)
        held = sum(self._counts[value] for _, values in pairs for value in values)
        chance = held / max(len(self._value_of), 1)
        is_constant = own > 0 and all(values == {value} for value, values in pairs)
        return _Matches(own, chance, is_constant, _is_surprising(own, chance, len(pairs)))


def _is_surprising(hits: int, expected: float, trials: int) -> bool:
    """Whether Chernoff's bound puts the chance of so many hits under 1 in 1,000."""
    if hits <= expected:
        return False
    misses = trials - hits
    on_misses = misses * log(misses / (trials - expected)) if misses else 0
    return hits * log(hits / expected) + on_misses > _SURPRISE
