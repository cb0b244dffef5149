"""The conditions that each message meets, from the whole network's, the rules and partitions."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netsim.engine.network import Floats, Ints
from netsim.faults.cast import Cast
from netsim.faults.schedule import FOR_EVER, Partition
from netsim.faults.settings import Faults, LinkFaults, Rule

Mask = NDArray[np.bool_]
_PERFECT: dict[str, Any] = {
    "loss": 0.0,
    "duplicate": 0.0,
    "least_delay": 0,
    "most_delay": 0,
    "fifo": True,
    "reorder": False,
    "max_bytes": FOR_EVER,
    "cut": False,
}


class Met(NamedTuple):
    """One entry per message."""

    loss: Floats
    duplicate: Floats
    least_delay: Ints
    most_delay: Ints
    fifo: Mask
    reorder: Mask
    max_bytes: Ints
    cut: Mask


def _values(faults: LinkFaults) -> dict[str, Any]:
    values = faults.given()
    if "delay" in values:
        values["least_delay"], values["most_delay"] = values.pop("delay")
    return values


class _Scope:
    def __init__(self, rule: Rule, cast: Cast, key: str) -> None:
        self.values = _values(rule)
        self.first, self.last = rule.rounds or (0, FOR_EVER)
        self._size = len(cast.network)
        self._masks = {
            name: cast.mask(choice, f"{key}.{name}")
            for name in ("actors", "senders", "receivers")
            if (choice := getattr(rule, name)) is not None
        }
        self._links = None
        if rule.links is not None:
            ends = [[cast.position(name, f"{key}.links") for name in pair] for pair in rule.links]
            self._links = [a * self._size + b for pair in ends for a, b in (pair, pair[::-1])]

    def covers(self, senders: Ints, receivers: Ints) -> Mask:
        covered = np.ones(len(senders), bool)
        for name, mask in self._masks.items():
            by_sender = mask[senders] & (name != "receivers")
            covered &= by_sender | (mask[receivers] & (name != "senders"))
        if self._links is not None:
            covered &= np.isin(senders * self._size + receivers, self._links)
        return covered


class Conditions:
    def __init__(self, faults: Faults, partitions: list[Partition], cast: Cast) -> None:
        self._everywhere = _PERFECT | _values(faults)
        self._partitions = partitions
        self._scopes = [
            _Scope(rule, cast, f"faults.rules.{number}") for number, rule in enumerate(faults.rules)
        ]
        timed: list[Any] = [*self._scopes, *partitions]
        edges = [edge for each in timed for edge in (each.first, each.last + 1) if edge < FOR_EVER]
        self.last_change: int = max(edges, default=0)
        self.perfect = not timed and self._everywhere == _PERFECT

    def ever(self, name: str) -> Any:
        """The value of a condition that is furthest from a perfect link's."""
        values = [self._everywhere, *(scope.values for scope in self._scopes)]
        furthest = min if _PERFECT[name] else max
        return furthest(each[name] for each in values if name in each)

    def at(self, round: int, senders: Ints, receivers: Ints) -> Met:
        met = {name: np.full(len(senders), value) for name, value in self._everywhere.items()}
        for scope in self._scopes:
            if scope.first <= round <= scope.last:
                covered = scope.covers(senders, receivers)
                for name, value in scope.values.items():
                    met[name][covered] = value
        for first, last, side, one_way in self._partitions:
            if first <= round <= last:
                apart = np.less if one_way else np.not_equal
                met["cut"] |= apart(side[senders], side[receivers])
        return Met(**met)
