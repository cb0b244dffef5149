"""Counts of messages and bytes by round, actor, state and type. Every run has them."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from netsim.engine.network import Id, Ints
from netsim.engine.observer import Observer, RoundTraffic, Senders, Sent
from netsim.engine.payload import Term, type_name

_BATCH = 20_000
"""Sends to gather before counting them per actor, so that small rounds share numpy's overhead."""


class Count(NamedTuple):
    messages: int
    bytes: int


class Traffic:
    """A message counts when it is sent, whatever becomes of it."""

    def __init__(self, ids: list[Id], series: dict[tuple[str, str], Ints], per_actor: Ints) -> None:
        self._ids = ids
        self.series = series
        """For each state and type, rows of (round, messages, bytes). A round may have several."""
        self.sent, self.sent_bytes, self.received = per_actor
        """Arrays by position in the network. `received` counts what was addressed to the actor."""

    @cached_property
    def total(self) -> Count:
        return Count(int(self.sent.sum()), int(self.sent_bytes.sum()))

    @cached_property
    def by_round(self) -> dict[int, Count]:
        rows = np.concatenate([np.empty((0, 3), np.int64), *self.series.values()])
        rounds, places = np.unique(rows[:, 0], return_inverse=True)
        sums = np.zeros((len(rounds), 2), np.int64)
        np.add.at(sums, places, rows[:, 1:])
        return dict(zip(rounds.tolist(), map(Count._make, sums.tolist()), strict=True))

    @cached_property
    def by_actor(self) -> dict[Id, Count]:
        counts = map(Count, self.sent.tolist(), self.sent_bytes.tolist())
        return dict(zip(self._ids, counts, strict=True))

    @cached_property
    def by_state(self) -> dict[str, Count]:
        return self._by(0)

    @cached_property
    def by_type(self) -> dict[str, Count]:
        return self._by(1)

    def _by(self, part: int) -> dict[str, Count]:
        sums: defaultdict[str, Ints] = defaultdict(lambda: np.zeros(2, np.int64))
        for key in sorted(self.series, key=lambda key: (self.series[key][0, 0], key)):
            sums[key[part]] += self.series[key][:, 1:].sum(axis=0)
        return {name: Count._make(count.tolist()) for name, count in sums.items()}


class _Pattern:
    """Who sends how much to whom in a round, and how many rounds have been just like it."""

    __slots__ = ("fanouts", "kinds", "rounds", "senders", "sizes", "targets")

    def __init__(
        self,
        senders: list[int],
        states: list[str],
        targets: list[tuple[int, ...]],
        types: list[type],
        sizes: list[int],
    ) -> None:
        self.senders, self.targets, self.sizes = senders, targets, sizes
        self.fanouts = list(map(len, targets))
        self.rounds = 0
        self.kinds: dict[tuple[str, type], list[int]] = {}
        if _all_same(states) and _all_same(types):
            messages = sum(self.fanouts)
            size = messages * sizes[0] if _all_same(sizes) else sum(map(mul, self.fanouts, sizes))
            self.kinds[states[0], types[0]] = [messages, size]
            return
        kinds = zip(states, types, strict=True)
        for kind, fanout, size in zip(kinds, self.fanouts, sizes, strict=True):
            count = self.kinds.setdefault(kind, [0, 0])
            count[0] += fanout
            count[1] += fanout * size


def _all_same(values: Sequence[Any]) -> bool:
    return values.count(values[0]) == len(values)


class Tally(Observer):
    def __init__(self, ids: list[Id]) -> None:
        self._ids = ids
        self.messages = 0
        self._series: defaultdict[tuple[str, type], array[int]] = defaultdict(lambda: array("q"))
        self._per_actor = np.zeros((3, len(ids)), np.int64)
        self._last_columns: tuple[list[Any], ...] = ()
        self._open: dict[Senders | None, _Pattern] = {}
        self._closed: list[_Pattern] = []
        self._closed_sends = 0

    def round_ended(self, traffic: RoundTraffic) -> None:
        earlier, self._open = self._open, {}
        if traffic.sent.senders:
            self._open[None] = self._pattern_of(traffic.sent, earlier)
        for senders, _ in traffic.iterated:
            known = senders in earlier
            self._open[senders] = earlier.pop(senders) if known else _iteration_pattern(senders)
        for pattern in self._open.values():
            pattern.rounds += 1
            for kind, (messages, size) in pattern.kinds.items():
                self._series[kind].extend((traffic.round, messages, size))
                self.messages += messages
        for pattern in earlier.values():
            self._closed.append(pattern)
            self._closed_sends += len(pattern.senders)
        if self._closed_sends >= _BATCH:
            self._count_per_actor()

    def _pattern_of(self, sent: Sent, earlier: dict[Senders | None, _Pattern]) -> _Pattern:
        columns = sent.senders, sent.states, sent.targets, sent.types, sent.sizes
        if None in earlier and columns == self._last_columns:
            return earlier.pop(None)
        self._last_columns = columns
        return _Pattern(*columns)

    def _count_per_actor(self) -> None:
        patterns, self._closed, self._closed_sends = self._closed, [], 0

        def column(name: str) -> Ints:
            values = chain.from_iterable(getattr(pattern, name) for pattern in patterns)
            return np.fromiter(values, np.int64)

        senders, fanouts = column("senders"), column("fanouts")
        lengths = [len(pattern.senders) for pattern in patterns]
        rounds = np.repeat(np.array([pattern.rounds for pattern in patterns], np.int64), lengths)
        targets = chain.from_iterable(pattern.targets for pattern in patterns)
        receivers = np.fromiter(chain.from_iterable(targets), np.int64)
        sent, sent_bytes, received = self._per_actor
        np.add.at(sent, senders, fanouts * rounds)
        np.add.at(sent_bytes, senders, fanouts * rounds * column("sizes"))
        np.add.at(received, receivers, np.repeat(rounds, fanouts))

    def traffic(self) -> Traffic:
        """The counts so far."""
        self._closed += self._open.values()
        self._open = {}
        self._count_per_actor()
        series: dict[tuple[str, str], Ints] = {}
        for (state, kind), flat in self._series.items():
            key, rows = (state, type_name(kind)), np.array(flat, np.int64).reshape(-1, 3)
            series[key] = np.concatenate([series[key], rows]) if key in series else rows
        return Traffic(self._ids, series, self._per_actor.copy())


def _iteration_pattern(senders: Senders) -> _Pattern:
    count = len(senders.states)
    positions = senders.positions.tolist()
    return _Pattern(
        positions, senders.states, senders.targets, [Term] * count, [senders.size] * count
    )
