"""Actors that began a linear iteration together, carried forward by one sparse product a round."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.engine.iteration import Call, Outcome
from netsim.engine.network import Floats
from netsim.engine.node import Node
from netsim.engine.observer import Iterated, Senders
from netsim.engine.payload import Term, sizes_of
from netsim.engine.wiring import Wiring
from netsim.errors import RuleError

if TYPE_CHECKING:
    from netsim.engine.host import Host


class Cohort:
    """All members have the same first round, length and shape of value."""

    def __init__(self, host: Host, calls: list[Call]) -> None:
        self._host = host
        self._calls = calls
        self._shape = calls[0].shape
        self._rounds = calls[0].rounds
        self._step = 0
        self._x = np.array([call.outcome.value for call in calls], np.float64)
        self._previous = self._stack([call.outcome.previous for call in calls])
        self._source = self._stack([call.source for call in calls])
        self._tables, self._table_of = self._coefficient_tables()
        self._clean = np.ones(len(calls), bool)
        self._key = host.round, self._rounds, self._shape
        self._got_mail: set[int] = set()
        for member, call in enumerate(calls):
            call.member, call.got_mail = member, self._got_mail
            del call.outcome, call.source  # They are stacked now, and a million of them is much.
            if (mail := call.node.mail) and Term in map(type, mail.payloads):
                self._got_mail.add(member)
                self._clean[member] = False  # That term belongs to an earlier round.
        self._wire()

    def _stack(self, values: list[Any]) -> Floats | None:
        if all(value is None for value in values):
            return None
        zero = np.zeros(self._shape)
        return np.array([zero if value is None else value for value in values], np.float64)

    def _coefficient_tables(self) -> tuple[Floats | None, Any]:
        """The distinct tables as [step, a b c, table], and which of them each member uses."""
        given = [call.coefficients for call in self._calls]
        distinct = dict(zip(map(id, given), given, strict=True))
        if len(distinct) == 1 and given[0] is None:
            return None, None
        try:
            tables = [np.array((1, 0, 0) if c is None else c, float) for c in distinct.values()]
            shape = (self._rounds, 3) if any(table.ndim == 2 for table in tables) else (1, 3)
            stacked = np.stack([np.broadcast_to(table, shape) for table in tables], axis=-1)
        except (TypeError, ValueError):
            raise RuleError("the coefficients of an iteration must be triples of numbers") from None
        if len(distinct) == 1:
            return stacked, 0
        place = dict(zip(distinct, range(len(distinct)), strict=True))
        return stacked, np.array([place[id(c)] for c in given]).reshape(-1, *[1] * len(self._shape))

    def _wire(self) -> None:
        host = self._host
        rows = [call.row for call in self._calls]
        wiring = rows[0].wiring
        if wiring is None or wiring.epoch != host.link_epoch or wiring.rows != rows:
            perfect = host.transport.perfect
            wiring = rows[0].wiring = Wiring(rows, host.slots, perfect, host.link_epoch)
        self._wiring = wiring
        self._outer: list[int] = np.flatnonzero(~wiring.inner).tolist()
        members = [member for member, targets in enumerate(wiring.targets) if targets]
        if not host.transport.perfect:
            members = []  # Their terms are reported with the post, and so are the terms' fates.
        self._reported = slice(None) if len(members) == len(rows) else np.array(members, np.int64)
        self._senders = Senders(
            cohort=self._key,
            positions=wiring.positions[self._reported],
            states=[rows[member].node.state for member in members],
            targets=[wiring.targets[member] for member in members],
            size=sizes_of([self._term(0)])[0],
        )

    def _term(self, member: int) -> Term:
        value = self._x[member]
        return Term(
            np.ndarray(self._shape, float, value.tobytes()) if self._shape else float(value)
        )

    def send(self) -> Iterated | None:
        """Post the outer members' terms, and return what observers are told of."""
        if self._wiring.epoch != self._host.link_epoch:
            self._wire()
        for member in self._outer:
            call, targets = self._calls[member], self._wiring.targets[member]
            node = call.node
            if targets and node.wait is call:
                node.post((node.position, node.state, targets, self._term(member)))
        return Iterated(self._senders, self._x[self._reported]) if self._senders.states else None

    def in_flight(self) -> Iterator[tuple[int, tuple[int, ...], Term]]:
        wiring = self._wiring
        for member in np.flatnonzero(wiring.inner).tolist():
            yield int(wiring.positions[member]), wiring.targets[member], self._term(member)

    def advance(self, late: frozenset[int]) -> list[Node] | None:
        """Add up the last round's terms. After the last round, return the members to wake."""
        if self._got_mail or self._wiring.expects_post:
            total = self._sum_with_post(late)
        else:
            total = self._wiring.matrix @ self._x
        if self._source is not None or self._tables is not None:
            total = self._recur(total)
        self._previous, self._x = self._x, total
        self._step += 1
        return self._finish() if self._step == self._rounds else None

    def _sum_with_post(self, late: frozenset[int]) -> Floats:
        index = self._host.network.index
        members: list[int] = []
        senders: list[int] = []
        values: list[Any] = []
        for member in sorted(self._got_mail):
            call = self._calls[member]
            node = call.node
            if node.wait is call and (terms := node.take_matching(Term)):
                members += [member] * len(terms.payloads)
                senders += map(index.__getitem__, terms._senders)
                values += [term.value for term in terms.payloads]
                if node.position in late:
                    self._clean[member] = False
        self._got_mail.clear()
        posted, fits = self._as_terms(values)
        receivers = np.array(members, np.int64)
        matrix, unclean = self._wiring.with_posted(
            receivers[fits], np.array(senders, np.int64)[fits]
        )
        self._clean[unclean] = self._clean[receivers[~fits]] = False
        total: Floats = matrix @ np.concatenate([self._x, posted])
        return total

    def _as_terms(self, values: list[Any]) -> tuple[Floats, Any]:
        """A term of another shape is left over from another iteration, and counts as missing."""
        shape = self._shape
        if not shape and {float}.issuperset(map(type, values)):
            return np.array(values, np.float64), np.ones(len(values), bool)
        fits = [
            isinstance(value, float | int | np.ndarray) and getattr(value, "shape", ()) == shape
            for value in values
        ]
        fitting = [value for value, fit in zip(values, fits, strict=True) if fit]
        return np.array(fitting, np.float64).reshape(len(fitting), *shape), np.array(fits, bool)

    def _recur(self, total: Floats) -> Floats:
        # A diverging iteration overflows as Python's floats do, without numpy's warnings.
        with np.errstate(all="ignore"):
            if self._source is not None:
                total += self._source
            if self._tables is not None:
                a, b, c = self._tables[self._step % len(self._tables)][:, self._table_of]
                total *= a
                total += b * self._x
                if self._previous is not None:
                    total += c * self._previous
        return total

    def _finish(self) -> list[Node]:
        assert self._previous is not None
        # Copies, since observers may keep the arrays and actors may write to their rows.
        x, previous = (a.copy() if self._shape else a.tolist() for a in (self._x, self._previous))
        woken = []
        outcomes = map(Outcome._make, zip(x, previous, self._clean.tolist(), strict=True))
        for call, outcome in zip(self._calls, outcomes, strict=True):
            if call.node.wait is call:
                call.outcome = outcome
                woken.append(call.node)
        return woken
