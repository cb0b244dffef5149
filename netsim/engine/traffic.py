"""Counts of messages and bytes by round, actor, state and type. Every run has them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from netsim.engine.network import Id, Ints
from netsim.engine.observer import Observer, RoundTraffic, Senders, Sent
from netsim.engine.payload import Term, type_name

Series = dict[tuple[str, str], Ints]

_BATCH = 20_000
"""Sends to gather before counting them per actor, so that small rounds share numpy's overhead."""


class Count(NamedTuple):
    messages: int
    bytes: int


class Traffic:
    """A message counts when it is sent, whatever becomes of it."""

    def __init__(self, ids: list[Id], parts: Sequence[tuple[Series, Ints]]) -> None:
        """`parts` are each host's counts."""
        self._ids = ids
        self.series = _joined(pair for series, _ in parts for pair in series.items())
        """For each state and type, rows of (round, messages, bytes), one for each round."""
        self.sent, self.sent_bytes, self.received = np.sum([part for _, part in parts], axis=0)
        """Arrays by position in the network. `received` counts what was addressed to the actor."""

    @cached_property
    def total(self) -> Count:
        return Count(int(self.sent.sum()), int(self.sent_bytes.sum()))

    @cached_property
    def by_round(self) -> dict[int, Count]:
        rows = _per_round([np.empty((0, 3), np.int64), *self.series.values()]).tolist()
        return {round: Count(messages, size) for round, messages, size in rows}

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


def _per_round(parts: list[Ints]) -> Ints:
    rows = np.concatenate(parts)
    rounds, places = np.unique(rows[:, 0], return_inverse=True)
    sums = np.zeros((len(rounds), 2), np.int64)
    np.add.at(sums, places, rows[:, 1:])
    return np.column_stack([rounds, sums])


def _joined(pairs: Iterable[tuple[tuple[str, str], Ints]]) -> Series:
    parts = defaultdict(list)
    for key, rows in pairs:
        parts[key].append(rows)
    return {key: _per_round(parts[key]) for key in sorted(parts)}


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
    def __init__(self, size: int) -> None:
        self.messages = 0
        self._series: defaultdict[tuple[str, type], array[int]] = defaultdict(lambda: array("q"))
        self._per_actor = np.zeros((3, size), np.int64)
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

    def counts(self) -> tuple[Series, Ints]:
        self._closed += self._open.values()
        self._open = {}
        self._count_per_actor()
        series = _joined(
            ((state, type_name(kind)), np.array(flat, np.int64).reshape(-1, 3))
            for (state, kind), flat in self._series.items()
        )
        return series, self._per_actor


def _iteration_pattern(senders: Senders) -> _Pattern:
    count = len(senders.states)
    positions = senders.positions.tolist()
    return _Pattern(
        positions, senders.states, senders.targets, [Term] * count, [senders.size] * count
    )
