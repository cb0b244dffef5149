"""Links that lose, delay, duplicate and reorder."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netsim.engine.failure import Failure
from netsim.engine.network import Floats, Ints
from netsim.engine.observer import Copies, Fate, Sent
from netsim.engine.payload import Term
from netsim.engine.transport import Mail, Transport
from netsim.faults.cast import Cast
from netsim.faults.conditions import Conditions, Met
from netsim.faults.dice import Dice, Keys, between, happens, uniform
from netsim.faults.schedule import FOR_EVER, Schedule


class Wire(NamedTuple):
    """A round's messages, with one entry per receiver of a broadcast."""

    round: int
    message: Ints
    sender: Ints
    receiver: Ints
    key: Keys


class _Batch(NamedTuple):
    """Copies that were sent in one round and arrive in one round."""

    sent_round: int
    sender: Ints
    receiver: Ints
    payload: NDArray[np.object_]
    rank: Floats
    """Their order in the inbox."""
    mutable: bool


class FaultyLinks(Transport):
    perfect = False

    def __init__(self, conditions: Conditions, schedule: Schedule, cast: Cast) -> None:
        self._conditions = conditions
        self._schedule = schedule
        self._ids = cast.network.ids
        self._dice = Dice(cast.seed, self._ids)
        self._batches: dict[int, list[_Batch]] = {}
        self._counts: Counter[str] = Counter()
        self._latest = np.empty((2, 0), np.int64)
        """Links with delayed copies in flight, and those copies' rounds of arrival."""
        self.shuffles = conditions.ever("reorder")

    def carry(self, round: int, sent: Sent, mutable: bool) -> Failure | None:
        message = np.repeat(np.arange(len(sent.senders)), list(map(len, sent.targets)))
        sender = np.array(sent.senders)[message]
        receiver = np.fromiter(chain.from_iterable(sent.targets), np.int64, len(message))
        link = sender * len(self._ids) + receiver
        wire = Wire(
            round,
            message,
            sender,
            receiver,
            self._dice.keys(round, sender, receiver, _places(link)),
        )
        met = self._conditions.at(round, sender, receiver)
        offence = self._over_cap(wire, link, met.max_bytes, sent)

        entry, copies, failure = self._fates(wire, met, sent)
        sent.copies = copies
        for fate, count in zip(Fate, np.bincount(copies.fate).tolist(), strict=False):
            self._counts[fate.name.lower()] += count
        self._counts["delayed"] += int((copies.delivered > round + 1).sum())

        rank = sender[entry] / len(self._ids)
        if self.shuffles:
            drawn = uniform(wire.key[entry] + copies.fate.astype(np.uint64), "order")
            rank = np.where(met.reorder[entry], drawn, rank)
        payloads = np.fromiter(sent.payloads, object, len(sent.payloads))[copies.message]
        columns = sender[entry], copies.receiver, payloads, rank
        order = np.argsort(copies.delivered, kind="stable")
        rounds, starts = np.unique(copies.delivered[order], return_index=True)
        for due, chosen in zip(rounds.tolist(), np.split(order, starts[1:]), strict=True):
            if due >= 0:
                parts: Any = (column[chosen] for column in columns)
                self._batches.setdefault(due, []).append(_Batch._make((round, *parts, mutable)))
        return offence or failure

    def _fates(self, wire: Wire, met: Met, sent: Sent) -> tuple[Ints, Copies, Failure | None]:
        """The copies, after each one's entry in the wire."""
        lost = happens(met.loss, wire.key, "loss") | self._cut_short(wire)
        fate = np.select([met.cut, lost], [Fate.PARTITIONED, Fate.LOST], Fate.DELIVERED)
        twice = happens(met.duplicate, wire.key, "duplicate") & (fate == Fate.DELIVERED)
        entry = np.repeat(np.arange(len(fate)), 1 + twice)
        second = np.diff(entry, prepend=-1) == 0
        fate = np.where(second, Fate.DUPLICATE, fate[entry])
        keys = wire.key[entry] + second.astype(np.uint64)
        due = wire.round + 1 + between(met.least_delay[entry], met.most_delay[entry], keys, "delay")

        receiver = wire.receiver[entry]
        if self._conditions.ever("most_delay"):
            queued = met.fifo[entry] & (fate <= Fate.DUPLICATE)
            link = wire.sender[entry] * len(self._ids) + receiver
            due[queued] = self._in_order(wire.round, link[queued], due[queued])
        if self._schedule.stops_actors:
            fate[self._schedule.is_down(receiver, due) & (fate <= Fate.DUPLICATE)] = Fate.CRASHED
        due[fate > Fate.DUPLICATE] = -1
        return entry, Copies(wire.message[entry], receiver, fate, due), None

    def _cut_short(self, wire: Wire) -> NDArray[np.bool_]:
        """The messages that a sender who crashes midway does not get out."""
        crashing = np.isin(wire.sender, self._schedule.cut_short.get(wire.round, []))
        return happens(crashing / 2, wire.key, "midway")

    def _in_order(self, round: int, link: Ints, due: Ints) -> Ints:
        """Hold each copy back until those before it on its link have arrived."""
        earlier = self._latest[:, self._latest[1] > round + 1]
        links, dues = self._latest = np.concatenate([earlier, [link, due]], axis=1)
        order = np.argsort(links, kind="stable")
        # An offset that grows from link to link makes one running maximum serve them all.
        offset = np.cumsum(np.diff(links[order], prepend=-1) > 0) * (dues.max(initial=0) + 1)
        dues[order] = np.maximum.accumulate(dues[order] + offset) - offset
        held_back: Ints = dues[earlier.shape[1] :]
        return held_back

    def _over_cap(self, wire: Wire, link: Ints, caps: Ints, sent: Sent) -> Failure | None:
        if self._conditions.ever("max_bytes") == FOR_EVER:
            return None
        _, which = np.unique(link, return_inverse=True)
        loads = np.bincount(which, np.array(sent.sizes)[wire.message])[which]
        for entry in np.flatnonzero(loads > caps)[:1]:
            problem = (
                f"sent {loads[entry]:,.0f} bytes to {self._ids[wire.receiver[entry]]!r} in one "
                f"round, but max_bytes is {caps[entry]:,}. Send less, or spread it over rounds."
            )
            return self._blame("broken rule", problem, wire, entry, sent)
        return None

    def _blame(self, status: str, problem: str, wire: Wire, entry: Any, sent: Sent) -> Failure:
        sender, state = self._ids[wire.sender[entry]], sent.states[wire.message[entry]]
        return Failure(status, problem, wire.round, sender, state, of_links=True)

    def next_arrival(self) -> int | None:
        return min(self._batches, default=None)

    def arrivals(self, round: int) -> Mail | None:
        batches = self._batches.pop(round, None)
        return self._as_mail(round, batches) if batches else None

    def in_flight(self) -> Iterator[Mail]:
        return (self._as_mail(*item) for item in sorted(self._batches.items()))

    def _as_mail(self, round: int, batches: list[_Batch]) -> Mail:
        sent_rounds, *columns, mutable = zip(*batches, strict=True)
        sender, receiver, payload, rank = map(np.concatenate, columns)
        late = np.repeat(np.array(sent_rounds) < round - 1, [len(b.sender) for b in batches])
        order = np.argsort(rank, kind="stable")
        late_terms = zip(receiver[late].tolist(), payload[late], strict=True)
        return Mail(
            sender[order].tolist(),
            list(zip(receiver[order].tolist())),
            payload[order].tolist(),
            any(mutable),
            frozenset(position for position, term in late_terms if type(term) is Term),
            rank[order].tolist() if self.shuffles else None,
        )

    def counts(self) -> dict[str, int]:
        return {name: count for name, count in self._counts.items() if count}


def _places(link: Ints) -> Ints:
    """For each message, how many before it in this round use the same link."""
    order = np.argsort(link, kind="stable")
    steps = np.arange(len(link))
    firsts = np.where(np.diff(link[order], prepend=-1) > 0, steps, 0)
    places = np.empty_like(steps)
    places[order] = steps - np.maximum.accumulate(firsts)
    return places
