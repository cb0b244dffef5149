"""The rounds.

A round lets the worlds act, delivers the mail, moves each linear iteration one step, runs the
actors that are due, and hands what they sent to the transport. These hold throughout:

- Actors run in the order of their positions, so sends and inboxes are in sender order unsorted.
- `node.wait` is None exactly while a node is due or running.
- No part of a round visits an actor that neither runs nor gets mail, and idle rounds are skipped.
"""

from __future__ import annotations

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from contextvars import copy_context
from heapq import heappop, heappush
from inspect import iscoroutine
from itertools import pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.engine import failure
from netsim.engine.delivery import Sorter
from netsim.engine.failure import Failure
from netsim.engine.iteration import Call
from netsim.engine.loop import FOREIGN_WAIT, RoundLoop
from netsim.engine.network import Id, Network
from netsim.engine.node import CRASHED, NEXT_ROUND, RETURNED, UNDECIDED, Node, Wait
from netsim.engine.observer import Event, Iterated, Observer, RoundTraffic, Sent
from netsim.engine.payload import Freezer, Term, sizes_of
from netsim.engine.transport import Transport
from netsim.errors import RuleError

if TYPE_CHECKING:
    from netsim.engine.actor import Actor
    from netsim.engine.cohort import Cohort
    from netsim.engine.world import World

_POSITION = attrgetter("position")
_LOGGED_KEPT = 100_000


class Scheduler:
    def __init__(
        self,
        network: Network,
        role: Callable[[Id], type[Actor]],
        *,
        byzantine: Mapping[Id, type[Actor]],
        params: Any,
        seed: int,
        known: Mapping[str, Any],
        transport: Transport,
        worlds: Iterable[World],
        observers: Sequence[Observer],
        max_rounds: int,
    ) -> None:
        self.network = network
        self.params = params
        self.seed = seed
        self.known = known
        self.transport = transport
        self.loop = RoundLoop()
        self.freezer = Freezer()
        self._role = role
        self.byzantine = byzantine
        self._worlds = list(worlds)
        self._observers = observers
        self._listeners = [o for o in observers if type(o).event is not Observer.event]
        self._max_rounds = max_rounds

        self._outbox: list[Any] = []
        self.post = self._outbox.extend
        """Takes (sender, state, targets, payload). One flat list is the cheapest to fill."""
        self.nodes = [Node(self, position, id) for position, id in enumerate(network.ids)]
        for node, targets in zip(self.nodes, self.rows_of(network), strict=True):
            node.targets = targets
        self._sorter = Sorter(self.nodes)
        self.slots = np.full(len(network), -1)
        self.link_epoch = 0

        self.round = 0
        self.last_active = 0
        self.done = False
        self.failure: Failure | None = None
        self.live = 0
        """How many actors the run waits for. Byzantine ones need never finish."""
        self.storage: dict[int, dict[Any, Any]] = {}
        self.restarts: Counter[int] = Counter()
        self.transitions: Counter[tuple[type, str, str]] = Counter()
        self.logged: list[Event] = []
        self._due: list[Node] = []
        self._woken: list[Node] = []
        self._timers: dict[int, list[tuple[Node, Wait]]] = {}
        self._timer_rounds: list[int] = []
        self._calls: defaultdict[Any, list[Call]] = defaultdict(list)
        self._cohorts: list[Cohort] = []
        self._quiet = False

    def begin(self) -> None:
        for node in self.nodes:
            self.start(node)
        for id, role in self.byzantine.items():
            node = self.nodes[self.network.index[id]]
            self.record(node, "fault", "byzantine", {"runs": role.__name__})
        for world in self._worlds:
            world._scheduler, world._until = self, 0
            world._program = world.run()

    def step(self) -> None:
        """Run one round, and move on to the next in which anything happens."""
        self._run_worlds()
        self._deliver()
        self._run_actors()
        traffic = self._collect()
        for observer in self._observers:
            observer.round_ended(traffic)
        self._plan()

    def in_flight(self) -> Iterator[tuple[int, tuple[int, ...], Any]]:
        """The sender, targets and payload of each send that has not arrived."""
        for mail in self.transport.in_flight():
            yield from zip(mail.senders, mail.targets, mail.payloads, strict=True)
        for cohort in self._cohorts:
            yield from cohort.in_flight()

    def stop(self, reason: Failure | None) -> None:
        """End the run after this round. The first reason stands."""
        self.failure = self.failure or reason

    def stop_for(self, error: BaseException, node: Node | None = None) -> None:
        if self.failure is None:
            self.stop(failure.from_error(error, self.round, node))

    def close(self) -> None:
        self.done = True
        self._listeners = []
        for node in self.nodes:
            self._abandon(node)
        for world in self._worlds:
            world._program.close()

    def _run_worlds(self) -> None:
        for world in list(self._worlds):
            if world._until == self.round or (world._until is None and self._quiet):
                world._waits = False
                try:
                    world._program.send(None)
                    if not world._waits:
                        raise RuleError(FOREIGN_WAIT)
                except StopIteration:
                    self._worlds.remove(world)
                except Exception as error:
                    self.stop_for(error)

    def _deliver(self) -> None:
        mail = self.transport.arrivals(self.round)
        if mail is not None:
            self.notify(self._sorter.deliver(mail))
        for node, wait in self._timers.pop(self.round, ()):
            if node.wait is wait:
                self._wake(node)
        if not self._cohorts:
            return
        self.last_active = self.round
        posted, late = False, set()
        if mail is not None and Term in map(type, mail.payloads):
            posted = True
            late = {mail.targets[i][0] for i in mail.late if type(mail.payloads[i]) is Term}
        cohorts, self._cohorts = self._cohorts, []
        for cohort in cohorts:
            finished = cohort.advance(posted, late)
            if finished is None:
                self._cohorts.append(cohort)
            for node in finished or ():
                self._wake(node)

    def notify(self, receivers: list[Node]) -> None:
        """Wake those that wait for mail."""
        if len(self._due) == len(self.nodes):
            return
        for node in receivers:
            wait = node.wait
            if wait is None or wait is NEXT_ROUND:
                continue
            if wait.for_mail:
                node.wait = None
                self._woken.append(node)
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
        if due:
            self.last_active = self.round
        again = self._due = []
        loop = self.loop
        for node in due:
            node.wait = None
            try:
                node.context.run(node.resume)
            except (KeyboardInterrupt, SystemExit):  # Tasks keep every other error to themselves.
                self._file(node)
                break
            node.resume = loop.resume
            if node.wait is NEXT_ROUND:
                again.append(node)
            else:
                self._file(node)

    def _file(self, node: Node) -> None:
        """Note what a node that has just run is waiting for."""
        wait = node.wait
        if wait is None or node.task.done():
            self._ended(node)
        elif type(wait) is Call:
            self._calls[wait.rounds, wait.shape].append(wait)
        elif wait.until is not None:
            if wait.until not in self._timers:
                self._timers[wait.until] = []
                heappush(self._timer_rounds, wait.until)
            self._timers[wait.until].append((node, wait))

    def _ended(self, node: Node) -> None:
        if not node.task.done():
            self.stop(failure.foreign_wait(node, self.round))
            return
        try:
            result = node.task.result()
        except BaseException as error:
            self.stop_for(error, node)
            return
        if result is not None or node.result is UNDECIDED:
            node.result = result
        node.wait, node.mail = RETURNED, None
        self.live -= node.id not in self.byzantine

    def _collect(self) -> RoundTraffic:
        outbox = self._outbox
        sent_by_actors = len(outbox)
        iterated = self._iterate() if self._calls or self._cohorts else []
        columns = [outbox[0::4], outbox[1::4], outbox[2::4], outbox[3::4]]
        if len(outbox) > sent_by_actors:
            order = sorted(range(len(outbox) // 4), key=columns[0].__getitem__)
            columns = [list(map(column.__getitem__, order)) for column in columns]
        outbox.clear()
        senders, states, targets, payloads = columns
        sent = Sent(senders, states, targets, payloads, [*map(type, payloads)], sizes_of(payloads))
        if senders:
            self.stop(self.transport.carry(self.round, sent, self.freezer.saw_mutable))
            self.freezer.saw_mutable = False
        return RoundTraffic(self.round, sent, iterated)

    def _iterate(self) -> list[Iterated]:
        if self._calls:
            from netsim.engine.cohort import Cohort  # Only runs that iterate load scipy.

            for calls in self._calls.values():
                try:
                    self._cohorts.append(Cohort(self, calls))
                except RuleError as error:
                    self.stop_for(error, calls[0].node)
            self._calls.clear()
        return [block for cohort in self._cohorts if (block := cohort.send())]

    def _plan(self) -> None:
        if self.failure:
            self.done = True
            return
        busy = self.round + 1 if self._due or self._cohorts else self._next_wake()
        self._quiet = busy is None
        coming = [] if busy is None or not self.live else [busy]
        if coming or any(world._keeps_run_going() for world in self._worlds):
            coming += [world._until for world in self._worlds if world._until is not None]
            if self._quiet and any(world._until is None for world in self._worlds):
                coming.append(self.round + 1)
            coming += [] if busy is None else [busy]
        if not coming:
            self._conclude()
        elif min(coming) > self._max_rounds:
            self.stop(failure.round_limit(self.nodes, self._max_rounds))
            self.done = True
        else:
            self.round = min(coming)

    def _next_wake(self) -> int | None:
        arrival = self.transport.next_arrival()
        rounds = self._timer_rounds
        while rounds:
            timers = self._timers.get(rounds[0], [])
            while timers and timers[-1][0].wait is not timers[-1][1]:
                timers.pop()  # Mail woke this one before its time.
            if timers:
                return rounds[0] if arrival is None else min(arrival, rounds[0])
            self._timers.pop(heappop(rounds), None)
        return arrival

    def _conclude(self) -> None:
        self.done = True
        stuck = [node for node in self.undecided() if node.id not in self.byzantine]
        if stuck:
            crashed = [node.id for node in self.nodes if node.wait is CRASHED]
            self.stop(failure.deadlock(stuck, crashed, self.last_active))

    def undecided(self) -> list[Node]:
        return [n for n in self.nodes if n.result is UNDECIDED and n.wait is not CRASHED]

    def start(self, node: Node) -> None:
        """Give a node a new actor, which runs in this round."""
        role = self.byzantine.get(node.id) or self._role(node.id)
        actor = node.actor = role.__new__(role)
        actor._node, actor.id, actor.params = node, node.id, self.params
        actor.neighbors = node.neighbors()
        node.state = "run"
        try:
            actor.__init__()  # type: ignore[misc]
            program = actor.run()
            if not iscoroutine(program):
                raise RuleError(f"{role.__name__}.run must be `async def`, and must not yield")
        except Exception as error:
            program = _raising(error)
        node.context = copy_context()
        node.task = asyncio.Task(
            program, loop=self.loop.as_asyncio(), name=role.__name__, context=node.context
        )
        node.resume = self.loop.resume
        self.live += node.id not in self.byzantine
        self._wake(node)

    def crash(self, nodes: list[Node]) -> None:
        """Stop these actors where they are, between rounds. Their mail is lost."""
        for node in nodes:
            if node.wait is not RETURNED and node.wait is not CRASHED:
                self.live -= node.id not in self.byzantine
            self._abandon(node)
            node.wait, node.mail = CRASHED, None
        self._due = [node for node in self._due if node.wait is not CRASHED]
        self._woken = [node for node in self._woken if node.wait is not CRASHED]

    def _abandon(self, node: Node) -> None:
        """Closing runs the actor's `finally` blocks, which must have no effect on the run."""
        if not node.task.done():
            result, listeners, self._listeners = node.result, self._listeners, []
            with suppress(Exception):
                node.task.get_coro().close()
            node.result, self._listeners = result, listeners
            self._outbox.clear()

    def rows_of(self, network: Network) -> Iterator[tuple[int, ...]]:
        """Each node's targets. They share one int per position, which saves 32 bytes a link."""
        positions = np.array(list(map(_POSITION, self.nodes)), object)
        targets = tuple(positions[network.targets])
        return (targets[start:end] for start, end in pairwise(network.starts.tolist()))

    def set_links(self, node: Node, targets: tuple[int, ...], weights: tuple[float, ...]) -> None:
        node.weights = weights
        vars(node.actor).pop("weights", None)
        if targets != node.targets:
            node.targets, node.routes = targets, None
            node.actor.neighbors = node.neighbors()
            self.link_epoch += 1

    def enter_state(self, node: Node, state: str) -> None:
        self.transitions[type(node.actor), node.state, state] += 1
        if self._listeners:
            self.record(node, "state", state, {})
        node.state = state

    def record(self, node: Node | None, kind: Any, name: str, fields: dict[str, Any]) -> None:
        id, state = (node.id, node.state) if node else (None, None)
        event = Event(self.round, id, state, kind, name, fields)
        if kind == "log" and len(self.logged) < _LOGGED_KEPT:
            self.logged.append(event)
        for listener in self._listeners:
            listener.event(event)


async def _raising(error: Exception) -> None:
    raise error
