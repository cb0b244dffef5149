"""The rounds: the worlds act, the hosts run their actors, the observers are told, and the run
moves on to the next round in which anything happens, or ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from netsim.engine import census, failure
from netsim.engine.failure import Failure
from netsim.engine.host import Host, Report, Share
from netsim.engine.hosts import hosting
from netsim.engine.loop import FOREIGN_WAIT
from netsim.engine.observer import Event, Observer
from netsim.errors import RuleError

if TYPE_CHECKING:
    from netsim.engine.world import World

_LOGGED_KEPT = 100_000


def overriding(hook: str, observers: Iterable[Observer]) -> list[Observer]:
    return [each for each in observers if getattr(type(each), hook) is not getattr(Observer, hook)]


class Scheduler:
    def __init__(
        self, share: Share, worlds: Iterable[World], observers: Sequence[Observer], max_rounds: int
    ) -> None:
        self.share = share
        self.network = share.network
        self.hosts = hosting.get()(share)
        self._worlds = list(worlds)
        self._listeners = overriding("event", observers)
        self._watchers = overriding("round_ended", observers)
        self._overhearers = overriding("told", observers)
        self._with_traffic = any(observer.reads_traffic for observer in self._watchers)
        self._max_rounds = max_rounds

        self.round = 0
        self.last_active = 0
        self.live = 0
        self.messages = 0
        self.done = False
        self.failure: Failure | None = None
        self.logged: list[Event] = []
        self._changed_links: dict[int, tuple[tuple[int, ...], Sequence[float]]] = {}
        self._lag = 0
        self._quiet = False

    def begin(self) -> None:
        self.hosts.ask(Host.begin)
        for world in self._worlds:
            world._scheduler, world._until = self, 0
            world._program = world.run()

    def step(self) -> None:
        if self._worlds:
            self._run_worlds()
        report = self.hosts.run_round(self.round, self._lag, self._with_traffic)
        self.live, self.messages, self._lag = report.live, report.messages, report.lag
        if report.active:
            self.last_active = self.round
        self.failure = self.failure or report.failure
        for event in report.events:
            self.announce(event)
        for observer in self._watchers:
            observer.round_ended(report.traffic)
        self._move_on(report)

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

    def _move_on(self, report: Report) -> None:
        self._quiet = report.next_round is None
        coming = [] if report.next_round is None else [report.next_round]
        if not (coming and self.live) and not any(w._keeps_run_going() for w in self._worlds):
            coming = []
        else:
            for world in self._worlds:
                if world._until is not None or self._quiet:
                    coming.append(self.round + 1 if world._until is None else world._until)
        if self.failure is None and coming and min(coming) <= self._max_rounds:
            self.round = min(coming)
            return
        if self.failure is None:
            ending = self._out_of_rounds() if coming else self._deadlock()
            self.failure = self.failure or ending  # Ctrl-C may have come during the census.
        self.done = True

    def _out_of_rounds(self) -> Failure:
        states: Counter[str] = sum(self.hosts.ask(census.working_states), Counter())
        return failure.round_limit(states, self._max_rounds)

    def _deadlock(self) -> Failure | None:
        waiters = sorted(chain.from_iterable(self.hosts.ask(census.waiters)))
        if not waiters:
            return None
        crashed = sorted(chain.from_iterable(self.hosts.ask(census.crashed)))
        return failure.deadlock(waiters, [self.network.ids[p] for p in crashed], self.last_active)

    def stop_for(self, error: BaseException) -> None:
        """End the run after this round. The first reason stands."""
        self.failure = self.failure or failure.from_error(error, self.round)

    def close(self) -> None:
        self.done = True
        self._listeners = []
        self.hosts.close()
        for world in self._worlds:
            world._program.close()

    def announce(self, event: Event) -> None:
        if event.kind == "log" and len(self.logged) < _LOGGED_KEPT:
            self.logged.append(event)
        for listener in self._listeners:
            listener.event(event)

    def record(self, kind: Any, name: str, fields: dict[str, Any]) -> None:
        """An event that concerns no single actor."""
        self.announce(Event(self.round, None, None, kind, name, fields))

    def record_fault(self, name: str, positions: list[int], fields: dict[str, Any]) -> None:
        states = dict(
            chain.from_iterable(map(dict.items, self.hosts.ask(census.states_at, positions)))
        )
        for position in positions:
            id = self.network.ids[position]
            self.announce(Event(self.round, id, states[position], "fault", name, fields))

    def tell(self, position: int, payload: Any) -> None:
        self.hosts.order(Host.tell, position, payload)
        for observer in self._overhearers:
            observer.told(self.round, self.network.ids[position], payload)

    def tell_all(self, payload: Any) -> None:
        self.hosts.ask(Host.tell_all, payload)
        for observer in self._overhearers:
            observer.told(self.round, None, payload)

    def links_at(self, position: int) -> dict[int, float]:
        """The weight of each link that a node has now, by the neighbour's position."""
        network = self.network
        row = slice(*network.starts[position : position + 2])
        links = self._changed_links.get(position)
        targets, weights = links or (network.targets[row].tolist(), network.weights[row].tolist())
        return dict(zip(targets, weights, strict=True))

    def set_links(self, position: int, targets: tuple[int, ...], weights: Sequence[float]) -> None:
        self._changed_links[position] = targets, weights
        self.hosts.order(Host.set_links, position, targets, weights)

    def set_link(self, a: int, b: int, weight: float | None) -> None:
        for position, other in (a, b), (b, a):
            links = self.links_at(position)
            links.pop(other, None)
            if weight is not None:
                links[other] = weight
            targets = tuple(sorted(links))
            self.set_links(position, targets, tuple(map(links.__getitem__, targets)))
