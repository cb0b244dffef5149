"""Keeping what reaches and leaves some actors, and cutting each one's share out of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from netsim.audit.view import Letter, Member, Series
from netsim.engine.network import Floats, Id, Network
from netsim.engine.observer import Fate, Iterated, Senders, Sent
from netsim.engine.payload import Term

MOST_TERM_BYTES = 2**28
_BYTES_OF_LOOSE_TERM = 100
_BYTES_OF_ARRAY = 150


class _Streak:
    """The rounds of one iteration, for those of its senders that matter."""

    def __init__(self, senders: Senders, watched: Collection[int]) -> None:
        self.rows: list[int] = []
        self.heard: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        """For each watched actor: a sender, and its place among the rows."""
        for row, sender in enumerate(senders.positions.tolist()):
            if hearers := [at for at in (sender, *senders.targets[row]) if at in watched]:
                for at in hearers:
                    self.heard[at].append((sender, len(self.rows)))
                self.rows.append(row)
        self.rounds: list[int] = []
        self.values: Any = []


class Recording:
    def __init__(self, network: Network, positions: Collection[int]) -> None:
        self._network, self._watched = network, set(positions)
        self._inbox: dict[int, list[tuple[int, Id, Any]]] = {at: [] for at in positions}
        self._outbox: dict[int, list[tuple[int, tuple[int, ...], Any]]] = {
            at: [] for at in positions
        }
        self._links: dict[int, dict[int, dict[Id, float]]] = {at: {} for at in positions}
        self._streaks: dict[Senders, _Streak] = {}
        self._term_bytes = 0
        self.terms_end: int | None = None
        """The round from which terms were too many to keep."""
        for at in positions:
            row = slice(*network.starts[at : at + 2])
            others = map(network.ids.__getitem__, network.targets[row].tolist())
            self.link(at, 0, dict(zip(others, network.weights[row].tolist(), strict=True)))

    def link(self, at: int, round: int, weights: dict[Id, float]) -> None:
        links = self._links[at]
        if not links or weights != links[max(links)]:
            links[round] = weights

    def tell(self, round: int, at: int | None, payload: Any) -> None:
        for receiver in self._watched if at is None else self._watched & {at}:
            self._inbox[receiver].append((round, None, payload))

    def add(self, round: int, sent: Sent, iterated: list[Iterated]) -> None:
        if self.terms_end is None and self._term_bytes > MOST_TERM_BYTES:
            self.terms_end = round
        keeps_terms, ids = self.terms_end is None, self._network.ids
        for place in [n for n, sender in enumerate(sent.senders) if sender in self._watched]:
            if keeps_terms or sent.types[place] is not Term:
                send = round, sent.targets[place], sent.payloads[place]
                self._outbox[sent.senders[place]].append(send)
        for place, at, arrival in self._arrivals(round, sent):
            is_term = sent.types[place] is Term
            if keeps_terms or not is_term:
                self._term_bytes += is_term * _BYTES_OF_LOOSE_TERM
                self._inbox[at].append((arrival, ids[sent.senders[place]], sent.payloads[place]))
        for senders, values in iterated if keeps_terms else ():
            if senders not in self._streaks:
                self._streaks[senders] = _Streak(senders, self._watched)
            if (streak := self._streaks[senders]).rows:
                streak.rounds.append(round)
                streak.values.append(values[streak.rows])
                self._term_bytes += streak.values[-1].nbytes + _BYTES_OF_ARRAY

    def _arrivals(self, round: int, sent: Sent) -> Iterator[tuple[int, int, int]]:
        watched, copies = self._watched, sent.copies
        if copies is None:
            for place, targets in enumerate(sent.targets):
                for at in watched.intersection(targets):
                    yield place, at, round + 1
            return
        came = np.isin(copies.fate, (Fate.DELIVERED, Fate.DUPLICATE))
        columns = (c[came].tolist() for c in (copies.message, copies.receiver, copies.delivered))
        yield from (copy for copy in zip(*columns, strict=True) if copy[1] in watched)

    def member(self, at: int, result: Any, last_round: int) -> Member:
        """What was still in flight after the last round is left out."""
        ids, own = self._network.ids, self._network.ids[at]
        arrived = sorted((x for x in self._inbox[at] if x[0] <= last_round), key=lambda x: x[0])
        inbox = [Letter(when, sender, own, payload) for when, sender, payload in arrived]
        loose = [letter for letter in inbox if _is_term(letter.payload)]
        outbox: list[Letter] = []
        for when, targets, payload in self._outbox[at]:
            if _is_term(payload):
                loose.append(Letter(when, own, own, payload))
            else:
                outbox += [Letter(when, own, ids[target], payload) for target in targets]
        return Member(
            id=own,
            attrs=self._network.attrs_at(at),
            links=self._links[at],
            inbox=[letter for letter in inbox if not _is_term(letter.payload)],
            outbox=outbox,
            terms=list(self._series(at, loose)),
            result=result,
        )

    def _series(self, at: int, loose: list[Letter]) -> Iterator[Series]:
        pieces: defaultdict[Any, list[tuple[Any, Floats]]] = defaultdict(list)
        for when, sender, _, term in loose:
            pieces[sender, np.shape(term.value)].append(([when], np.array([term.value], float)))
        for streak in self._streaks.values():
            if at in streak.heard:
                streak.values, rounds = np.asarray(streak.values), np.array(streak.rounds)
                for sender, place in streak.heard[at]:
                    key = self._network.ids[sender], streak.values.shape[2:]
                    pieces[key].append((rounds + (sender != at), streak.values[:, place]))
        for (sender, _), parts in pieces.items():
            # Copies, since a slice would lead back to the terms that others received.
            rounds, values = map(np.concatenate, zip(*parts, strict=True))
            order = np.argsort(rounds, kind="stable")
            yield Series(sender, rounds[order], values[order])


def _is_term(payload: Any) -> bool:
    """An actor may also send a `Term` by hand, with anything in it."""
    if type(payload) is not Term:
        return False
    value = payload.value
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype == float)
