"""Running a protocol from Python: all at once, or round by round."""

from __future__ import annotations

import asyncio
import sys
import time
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from numbers import Integral
from operator import itemgetter
from os import PathLike
from typing import Any, NamedTuple, TypedDict, Unpack

from netsim.checking import Invariants, apply_checks
from netsim.engine import census
from netsim.engine.actor import Actor
from netsim.engine.host import Share
from netsim.engine.network import Id, Network
from netsim.engine.observer import Event, Observer
from netsim.engine.scheduler import Scheduler, overriding
from netsim.engine.traffic import Traffic
from netsim.engine.world import Published
from netsim.errors import InputError
from netsim.facts import grant
from netsim.faults.plan import plan
from netsim.faults.settings import Faults
from netsim.protocol import Protocol, protocol_of
from netsim.registry import find_protocol
from netsim.run import Run, RunFailed
from netsim.settings import Settings, validated

MAX_ROUNDS = 10_000_000


class Pending(NamedTuple):
    sender: Id
    receiver: Id
    payload: Any


class Simulation:
    """A run that has not finished. `simulate` takes the same arguments and runs to the end."""

    def __init__(
        self,
        graph: Any,
        protocol: str | type[Actor] | type[Protocol],
        *,
        params: Mapping[str, Any] | Settings | None = None,
        seed: int = 0,
        knows: Iterable[str] = (),
        faults: Mapping[str, Any] | Faults | None = None,
        reliable: bool = False,
        max_rounds: int = MAX_ROUNDS,
        check: bool = True,
        log: bool | str | PathLike[str] | Mapping[str, Any] = False,
        observers: Iterable[Observer] = (),
    ) -> None:
        for name, number in ("seed", seed), ("max_rounds", max_rounds):
            if not isinstance(number, Integral):
                raise InputError(f"{name} = {number!r}", remedy="Give a whole number.")
        kind = find_protocol(protocol) if isinstance(protocol, str) else protocol_of(protocol)
        self.protocol = kind(validated(kind.Params, params or {}, "params"))
        self.network = self.protocol.prepare(_source(graph, kind), seed)
        if not len(self.network):
            raise InputError("the network has no nodes", remedy="Give it at least one.")
        self.sites = graph if kind.takes == "sites" else None
        self.seed = seed
        self._check = check
        self._observers = list(observers)
        if log is not False:
            from netsim.log import Recorder

            self._observers.append(Recorder(log))
        if kind.invariant is not Protocol.invariant:
            self._observers.append(Invariants())
        world = self.protocol.world()
        planned = plan(validated(Faults, faults or {}, "faults"), reliable, self.network, seed)
        self._byzantine = list(planned.byzantine)
        share = Share(
            network=self.network,
            positions=range(len(self.network)),
            roles=[planned.byzantine.get(id) or self.protocol.role(id) for id in self.network.ids],
            params=self.protocol.params,
            seed=seed,
            known=grant(knows, self.network),
            byzantine=frozenset(planned.byzantine),
            transport=planned.transport,
            tells_states=bool(overriding("event", self._observers)),
        )
        worlds = [*planned.worlds, world] if world else planned.worlds
        self._scheduler = Scheduler(share, worlds, self._observers, max_rounds)
        self._run: Run | None = None
        for observer in self._observers:
            observer.started(self)
        # Otherwise dropping a run before its first step draws a warning for every actor.
        self._if_dropped = weakref.finalize(self, self._scheduler.hosts.local.close)
        with self._running():
            self._scheduler.begin()
        for id, role in planned.byzantine.items():
            self._scheduler.announce(
                Event(0, id, "run", "fault", "byzantine", {"runs": role.__name__})
            )

    @property
    def round(self) -> int:
        """The round that is running, or that the next step runs."""
        return self._scheduler.round

    @property
    def done(self) -> bool:
        return self._scheduler.done

    @property
    def messages(self) -> int:
        """How many have been sent so far."""
        return self._scheduler.messages

    @property
    def actors(self) -> dict[Id, Any]:
        """The actors that have not crashed, to look at."""
        ids = self.network.ids
        return {ids[position]: actor for position, actor in self._scheduler.hosts.actors().items()}

    @property
    def results(self) -> Mapping[Id, Any]:
        """What each actor has published or returned so far."""
        return Published(self._scheduler)

    @property
    def pending(self) -> list[Pending]:
        """The messages that no actor has taken yet: those in inboxes, then those in flight."""
        ids, ask = self.network.ids, self._scheduler.hosts.ask
        unread = sorted(chain.from_iterable(ask(census.unread)), key=itemgetter(0))
        in_flight = sorted(chain.from_iterable(ask(census.in_flight)), key=itemgetter(0))
        held = [Pending(sender, ids[to], payload) for to, sender, payload in unread]
        return held + [Pending(ids[sender], ids[to], payload) for sender, to, payload in in_flight]

    def step(self, rounds: int = 1) -> None:
        """Run this many rounds, not counting those in which nothing happens."""
        if self.done:
            return
        self._advance(rounds)
        if self._scheduler.hosts.local.loop.saw_ctrl_c:
            raise KeyboardInterrupt  # It must also stop the loop that called us.

    def interrupt(self) -> None:
        """End the run after the current round."""
        self._scheduler.stop_for(KeyboardInterrupt())

    def finish(self) -> Run:
        """Run to the end, however that comes, and apply the checks."""
        if self._run is None:
            self._advance()
            self._run = self._conclude()
        return self._run

    def _advance(self, rounds: int = sys.maxsize, deadline: float | None = None) -> None:
        scheduler = self._scheduler
        with self._ctrl_c_ends_the_round(), self._running():
            for _ in range(rounds):
                if scheduler.done or (deadline is not None and time.monotonic() >= deadline):
                    break
                scheduler.step()

    def _running(self) -> Any:
        return self._scheduler.hosts.local.loop.running(len(self.network))

    @contextmanager
    def _ctrl_c_ends_the_round(self) -> Iterator[None]:
        scheduler = self._scheduler

        def between_actors() -> None:
            if scheduler.failure:
                raise KeyboardInterrupt  # Asked twice.
            self.interrupt()

        try:
            with scheduler.hosts.local.loop.catching_ctrl_c(between_actors):
                yield
        except KeyboardInterrupt:
            self.interrupt()
            scheduler.done = True  # A round that was cut short can't be followed by another.

    def _conclude(self) -> Run:
        scheduler = self._scheduler
        self._if_dropped.detach()
        with self._running():
            parts = scheduler.hosts.ask(census.closing)
            scheduler.close()
        ids = self.network.ids
        results = dict(chain.from_iterable(part.results.items() for part in parts))
        crashed = {position for part in parts for position in part.crashed}
        faults: Counter[str] = sum((Counter(part.faults) for part in parts), Counter())
        if "ticks" in faults:
            faults["ticks"] = max(part.faults.get("ticks", 0) for part in parts)
        run = Run(
            network=self.network,
            protocol=self.protocol,
            seed=self.seed,
            failure=scheduler.failure,
            rounds=scheduler.last_active,
            traffic=Traffic(ids, [(part.series, part.per_actor) for part in parts]),
            results={ids[position]: results[position] for position in sorted(results)},
            crashed=[ids[position] for position in sorted(crashed)],
            undecided=[id for p, id in enumerate(ids) if p not in results and p not in crashed],
            byzantine=self._byzantine,
            roles=dict(zip(ids, scheduler.share.roles, strict=True)),
            transitions=sum((part.transitions for part in parts), Counter()),
            logged=scheduler.logged.copy(),
            faults=dict(sorted(faults.items())),
        )
        if self._check and run.failure is None:
            apply_checks(run)
        for observer in self._observers:
            observer.ended(run)
        return run


def _source(graph: Any, protocol: type[Protocol]) -> Any:
    is_graph = hasattr(graph, "adjacency")
    if is_graph != (protocol.takes == "topology"):
        wanted = "a list of sites" if is_graph else "a networkx graph or a netsim.Network"
        raise InputError(f"{protocol.__name__} runs on {wanted}, not on a {type(graph).__name__}")
    return Network.from_graph(graph) if is_graph and not isinstance(graph, Network) else graph


class Options(TypedDict, total=False):
    params: Mapping[str, Any] | Settings | None
    seed: int
    knows: Iterable[str]
    faults: Mapping[str, Any] | Faults | None
    reliable: bool
    max_rounds: int
    check: bool
    log: bool | str | PathLike[str] | Mapping[str, Any]
    observers: Iterable[Observer]


def simulate(
    graph: Any,
    protocol: str | type[Actor] | type[Protocol],
    *,
    strict: bool = True,
    **options: Unpack[Options],
) -> Run:
    """Run a protocol to its end. Unless `strict` is off, a run that is not `ok` raises."""
    return _handed_over(Simulation(graph, protocol, **options).finish(), strict)


async def simulate_async(
    graph: Any,
    protocol: str | type[Actor] | type[Protocol],
    *,
    strict: bool = True,
    **options: Unpack[Options],
) -> Run:
    """`simulate`, letting the caller's other tasks run between rounds."""
    simulation = Simulation(graph, protocol, **options)
    try:
        while not simulation.done:
            simulation._advance(deadline=time.monotonic() + 0.02)
            await asyncio.sleep(0)
    except asyncio.CancelledError:
        simulation.interrupt()
        simulation.finish()
        raise
    return _handed_over(simulation.finish(), strict)


def _handed_over(run: Run, strict: bool) -> Run:
    if run.status == "interrupted":
        raise KeyboardInterrupt  # Ctrl-C must also stop the loop that called us.
    if strict and not run.ok:
        raise RunFailed(run)
    return run
