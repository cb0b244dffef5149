"""The actors that one process runs, and their part of a round.

That part delivers the mail, moves each linear iteration one step, runs the actors that are due,
and hands what they sent to the transport. These hold throughout:

- Actors run in the order of their positions, so sends and inboxes are in sender order unsorted.
- `node.wait` is None while a node runs, and once it has been woken to run.
- No part of a round visits an actor that neither runs nor gets mail.
"""

from __future__ import annotations

import asyncio
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import cache, lru_cache
from inspect import iscoroutine, iscoroutinefunction
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from netsim.engine import failure
from netsim.engine.delivery import Sorter
from netsim.engine.failure import Failure
from netsim.engine.inbox import Inbox
from netsim.engine.iteration import Call
from netsim.engine.loop import RoundLoop
from netsim.engine.network import Id, Network
from netsim.engine.node import CRASHED, NEXT_ROUND, RETURNED, UNDECIDED, Node
from netsim.engine.observer import Event, Iterated, RoundTraffic, Sent
from netsim.engine.payload import Freezer, sizes_of
from netsim.engine.timers import Timers
from netsim.engine.traffic import Tally
from netsim.engine.transport import Transport
from netsim.errors import RuleError

if TYPE_CHECKING:
    from netsim.engine.actor import Actor
    from netsim.engine.cohort import Cohort
    from netsim.engine.hosts import Exchange

_POSITION = attrgetter("position")


class Share(NamedTuple):
    """What a host is given."""

    network: Network
    positions: Sequence[int]
    roles: Sequence[type[Actor]]
    params: Any
    seed: int
    known: Mapping[str, Any]
    byzantine: frozenset[Id]
    transport: Transport
    tells_states: bool
    """Whether anyone wants an event for each change of state."""


class Report(NamedTuple):
    """A host's account of a round."""

    active: bool
    next_round: int | None
    """The next in which it has work, unless mail from elsewhere comes first."""
    live: int
    messages: int
    lag: int
    failure: Failure | None
    events: list[Event]
    traffic: RoundTraffic


class Host:
    def __init__(self, share: Share, exchange: Exchange) -> None:
        self.share = share
        self.network = share.network
        self.transport = share.transport
        self.exchange = exchange
        self.loop = RoundLoop()
        self.freezer = Freezer()
        self.tally = Tally(len(self.network))
        self._outbox: list[Any] = []
        self.post = self._outbox.extend
        """Takes (sender, state, targets, payload). One flat list is the cheapest to fill."""

        self.nodes: list[Any] = [None] * len(self.network)
        """By position. None for those of other hosts."""
        ids = self.network.ids
        for position, targets in self.network.rows(share.positions):
            self.nodes[position] = Node(self, position, ids[position], targets)
        self.own: list[Node] = [self.nodes[position] for position in share.positions]
        self._sorter = Sorter(self.nodes, ids)
        self.slots = np.full(len(ids), -1)
        self.alone = cache(lambda position: (position,))
        """The targets of a send to one node. All its neighbours share the tuple."""
        self.link_epoch = 0

        self.round = 0
        self.live = 0
        """How many actors the run waits for. Byzantine ones need never finish."""
        self.restarts: Counter[int] = Counter()
        self.storage: dict[int, dict[Any, Any]] = {}
        self.transitions: Counter[tuple[type, str, str]] = Counter()
        self._failure: Failure | None = None
        self._events: list[Event] = []
        self._due: list[Node] = []
        self._woken: list[Node] = []
        self._crashed: set[Node] = set()
        """Since the last round. They may still be among the due or the woken."""
        self._timers = Timers()
        self._calls: defaultdict[Any, list[Call]] = defaultdict(list)
        self.cohorts: list[Cohort] = []

    def begin(self) -> None:
        for node, role in zip(self.own, self.share.roles, strict=True):
            self._start(node, role)

    def run_round(self, round: int, lag: int) -> Report:
        self.round, self.transport.lag = round, lag
        if self._crashed:
            self._forget_crashed()
        self._deliver()
        active = bool(self._due or self._woken or self.cohorts)
        self._run_actors()
        traffic = self._collect()
        self.tally.round_ended(traffic)
        if self._due or self.cohorts:
            next_round: int | None = round + 1
        else:
            coming = self._timers.next_round(), self.transport.next_arrival()
            next_round = min((due for due in coming if due is not None), default=None)
        events, self._events = self._events, []
        counts = self.live, self.tally.messages, self.transport.lag
        return Report(active, next_round, *counts, self._failure, events, traffic)

    def _forget_crashed(self) -> None:
        crashed, self._crashed = self._crashed, set()
        self._due = [node for node in self._due if node not in crashed]
        self._woken = [node for node in self._woken if node not in crashed]
        self._woken += (node for node in crashed if node.wait is None)  # Restarted already.

    def _deliver(self) -> None:
        mail = self.exchange.swap(self.transport.arrivals(self.round))
        if mail is not None:
            receivers = self._sorter.deliver(mail)
            if len(self._due) < len(self.own):
                self._notify(receivers)
        for node in self._timers.ringing(self.round):
            self._wake(node)
        if self.cohorts:
            cohorts, self.cohorts = self.cohorts, []
            for cohort in cohorts:
                finished = cohort.advance(mail.late if mail else frozenset())
                if finished is None:
                    self.cohorts.append(cohort)
                for node in finished or ():
                    self._wake(node)

    def _notify(self, receivers: list[Node]) -> None:
        for node in receivers:
            wait = node.wait
            if wait is None or wait is NEXT_ROUND:
                continue
            if wait.for_mail:
                node.wait = None
                self._woken.append(node)
            elif type(wait) is Call:
                wait.got_mail.add(wait.member)
            elif wait is RETURNED or wait is CRASHED:
                node.mail = None

    def _wake(self, node: Node) -> None:
        node.wait = None
        self._woken.append(node)

    def _run_actors(self) -> None:
        due = self._due
        if self._woken:
            due += self._woken
            due.sort(key=_POSITION)
            self._woken = []
        again = self._due = []
        loop = self.loop
        for node in due:
            node.wait = None
            try:
                node.context.run(node.resume)
            except SystemExit:  # Tasks keep every error to themselves but these two.
                pass
            except KeyboardInterrupt:
                self._file(node)
                break
            node.resume = loop.resume
            if node.wait is NEXT_ROUND:
                again.append(node)
            else:
                self._file(node)
        if loop.saw_ctrl_c:
            self._failure = self._failure or failure.from_error(KeyboardInterrupt(), self.round)

    def _file(self, node: Node) -> None:
        """Note what a node that has just run is waiting for."""
        wait = node.wait
        if wait is None or node.task.done():
            self._ended(node)
        elif type(wait) is Call:
            self._calls[wait.rounds, wait.shape].append(wait)
        elif wait.until is not None:
            self._timers.set(wait.until, node)

    def _ended(self, node: Node) -> None:
        if not node.task.done():
            self._failure = self._failure or failure.foreign_wait(node, self.round)
            return
        try:
            result = node.task.result()
        except BaseException as error:
            if self.loop.saw_ctrl_c:  # A library may have made another error of it.
                error = KeyboardInterrupt().with_traceback(error.__traceback__)
            self._failure = self._failure or failure.from_error(error, self.round, node)
            return
        if result is not None or node.result is UNDECIDED:
            node.result = result
        node.wait, node.mail = RETURNED, None
        self.live -= node.id not in self.share.byzantine

    def _collect(self) -> RoundTraffic:
        sent = carried = self._sent(in_order=True)
        iterated = self._iterate() if self._calls or self.cohorts else []
        if len(self._outbox) > 4 * len(sent.senders):
            carried = self._sent(in_order=False)
            if not self.transport.perfect:
                sent = carried
        self._outbox.clear()
        if carried.senders:
            refusal = self.transport.carry(self.round, carried, self.freezer.saw_mutable)
            self._failure = self._failure or refusal
            self.freezer.saw_mutable = False
        return RoundTraffic(self.round, sent, iterated)

    def _sent(self, in_order: bool) -> Sent:
        outbox = self._outbox
        columns = [outbox[0::4], outbox[1::4], outbox[2::4], outbox[3::4]]
        if not in_order:
            order = sorted(range(len(outbox) // 4), key=columns[0].__getitem__)
            columns = [list(map(column.__getitem__, order)) for column in columns]
        senders, states, targets, payloads = columns
        return Sent(senders, states, targets, payloads, [*map(type, payloads)], sizes_of(payloads))

    def _iterate(self) -> list[Iterated]:
        if self._calls:
            from netsim.engine.cohort import Cohort  # Only runs that iterate load scipy.

            for _, calls in sorted(self._calls.items()):
                try:
                    self.cohorts.append(Cohort(self, calls))
                except RuleError as error:
                    refusal = failure.from_error(error, self.round, calls[0].node)
                    self._failure = self._failure or refusal
            self._calls.clear()
        return [block for cohort in self.cohorts if (block := cohort.send())]

    def _start(self, node: Node, role: type[Actor]) -> None:
        actor = node.actor = role.__new__(role)
        actor._node, actor.id, actor.params = node, node.id, self.share.params
        actor.neighbors = node.neighbors
        node.state, node.result, node.attrs, node.rng = "run", UNDECIDED, None, None
        program = actor.run() if _starts_plainly(cast(Hashable, role)) else _guarded_start(actor)
        node.context = copy_context()
        loop = self.loop.as_asyncio()
        node.task = asyncio.Task(program, loop=loop, name=role.__name__, context=node.context)
        node.resume = self.loop.resume
        self.live += node.id not in self.share.byzantine
        self._wake(node)

    def close(self) -> None:
        """Actors can still be looked at. The rest is let go, to make room for the results."""
        for node in self.own:
            if not hasattr(node, "resume"):  # Ctrl-C came before it was started.
                break
            self._abandon(node)
            del node.task, node.context, node.resume
        self._sorter = Sorter([], [])

    def _abandon(self, node: Node) -> None:
        """Closing runs the actor's `finally` blocks, which must have no effect on the run."""
        if not node.task.done():
            result, events = node.result, len(self._events)
            with suppress(Exception):
                node.task.get_coro().close()
            node.result = result
            del self._events[events:], self._outbox[:]

    def enter_state(self, node: Node, state: str) -> None:
        self.transitions[type(node.actor), node.state, state] += 1
        if self.share.tells_states:
            self.record(node, "state", state, {})
        node.state = state

    def record(self, node: Node, kind: Any, name: str, fields: dict[str, Any]) -> None:
        self._events.append(Event(self.round, node.id, node.state, kind, name, fields))

    # What worlds and faults order between rounds.

    def tell(self, position: int, payload: Any, sender: Id = None) -> None:
        self._hand([self.nodes[position]], payload, sender)

    def tell_all(self, payload: Any) -> None:
        self._hand(self.own, payload, None)

    def _hand(self, nodes: list[Node], payload: Any, sender: Id) -> None:
        freezer = Freezer()
        payload = freezer.snapshot(payload)
        for node in nodes:
            copy = freezer.snapshot(payload) if freezer.saw_mutable else payload
            node.add_mail(Inbox.of([sender], [copy]))
        self._notify(nodes)

    def set_links(self, position: int, targets: tuple[int, ...], weights: Sequence[float]) -> None:
        node = self.nodes[position]
        node.weights = weights
        vars(node.actor).pop("weights", None)
        if targets != node.targets:
            node.link_to(targets)
            node.actor.neighbors = node.neighbors
            self.link_epoch += 1

    def crash(self, position: int) -> None:
        """Stop an actor where it is. Its mail is lost."""
        node = self.nodes[position]
        self._crashed.add(node)
        if node.wait is not RETURNED:
            self.live -= node.id not in self.share.byzantine
        self._abandon(node)
        node.wait, node.mail = CRASHED, None

    def restart(self, position: int, round: int) -> None:
        node = self.nodes[position]
        self.restarts[position] += round > 0
        self._start(node, type(node.actor))


@lru_cache(maxsize=64)
def _starts_plainly(role: Any) -> bool:
    """Whether calling `run` can't fail. Most roles can so do without one more frame per actor."""
    is_async = iscoroutinefunction(role.run) and role.run.__code__.co_argcount == 1
    return is_async and role.__init__ is object.__init__


async def _guarded_start(actor: Actor) -> Any:
    """Runs the user's `__init__` in the task too, where its errors and sends belong."""
    actor.__init__()  # type: ignore[misc]
    program = actor.run()
    if not iscoroutine(program):
        raise RuleError(f"{type(actor).__name__}.run must be `async def`, and must not yield")
    return await program
