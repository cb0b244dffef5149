"""All that an estimator is given. Nothing in it leads to the run, the network or the seed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from netsim.engine.network import Floats, Id, Ints

Kind = type | tuple[type, ...]


class Letter(NamedTuple):
    """One copy of a message."""

    round: int
    """In which the actor that holds it sent or received it."""
    sender: Id
    """None for a world's input."""
    receiver: Id
    payload: Any


class Series(NamedTuple):
    """The values of one shape that one sender put in `Term`s, which are too many for letters."""

    sender: Id
    rounds: Ints
    """As for a letter."""
    values: Floats


class _Pile:
    """Letters by the type of their payload, since estimators ask for many types in turn."""

    def __init__(self, letters: Sequence[Letter]) -> None:
        self._letters = letters
        self._places: defaultdict[type, list[int]] = defaultdict(list)
        for place, letter in enumerate(letters):
            self._places[type(letter.payload)].append(place)

    def of(self, kind: Kind) -> list[Letter]:
        wanted = (places for each, places in self._places.items() if issubclass(each, kind))
        return [self._letters[place] for place in sorted(chain.from_iterable(wanted))]


@dataclass(frozen=True, eq=False)
class Member:
    """What one actor has had before it. Its own messages and result follow from the rest."""

    id: Id
    attrs: Mapping[str, Any]
    """As they were at the start."""
    links: Mapping[int, Mapping[Id, float]]
    """The weight of each of its links, from round 0 and from each round in which they changed."""
    inbox: Sequence[Letter]
    outbox: Sequence[Letter]
    terms: Sequence[Series]
    """Its neighbours' and its own."""
    result: Any

    def received(self, kind: Kind) -> list[Letter]:
        return self._inbox.of(kind)

    def sent(self, kind: Kind) -> list[Letter]:
        return self._outbox.of(kind)

    def letters(self, kind: Kind) -> list[Letter]:
        """Both received and sent, in order of time."""
        return sorted(self.received(kind) + self.sent(kind), key=lambda letter: letter.round)

    def weights(self, round: float = float("inf")) -> Mapping[Id, float]:
        """Its links in a round, by default the last."""
        return self.links[max(since for since in self.links if since <= round)]

    @cached_property
    def _inbox(self) -> _Pile:
        return _Pile(self.inbox)

    @cached_property
    def _outbox(self) -> _Pile:
        return _Pile(self.outbox)


@dataclass(frozen=True, eq=False)
class View:
    """One actor, or several that pool what they know."""

    members: Sequence[Member]
    params: Any
    known: Mapping[str, Any]
    """What the scenario grants with `knows`."""

    @property
    def ids(self) -> set[Id]:
        return {member.id for member in self.members}

    @property
    def neighbors(self) -> list[Id]:
        """Every outsider to which a member ever had a link."""
        ids = self.ids
        linked = (id for member in self.members for links in member.links.values() for id in links)
        return [id for id in dict.fromkeys(linked) if id not in ids]

    def received(self, kind: Kind) -> list[Letter]:
        return [letter for member in self.members for letter in member.received(kind)]

    def letters(self, kind: Kind) -> list[Letter]:
        return [letter for member in self.members for letter in member.letters(kind)]
