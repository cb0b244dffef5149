"""The scheduler's hosts, when each rank is one."""

import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import chain
from types import SimpleNamespace
from typing import Any

from netsim.engine import census
from netsim.engine.host import Host, Report, Share
from netsim.engine.hosts import Hosts
from netsim.engine.network import Ints
from netsim.engine.node import UNDECIDED
from netsim.engine.observer import RoundTraffic, Sent
from netsim.ranks.crew import Crew, Task
from netsim.ranks.exchange import RankExchange
from netsim.ranks.merge import merged
from netsim.ranks.partition import owners, share_of


class SpreadHosts(Hosts):
    def __init__(self, share: Share, crew: Crew) -> None:
        self._crew = crew
        self._network = share.network
        self._owner = owner = owners(share.network, crew.size)
        self._orders: list[list[Task]] = [[] for _ in range(crew.size)]
        self._results: dict[int, Any] | None = None
        crew.prepare()
        ranks = range(crew.size)
        crew.ask([[(_set_up, (share_of(share, owner, rank), owner))] for rank in ranks])
        crew.busy = True
        self.local = crew.host

    def run_round(self, round: int, lag: int, with_traffic: bool) -> Report:
        reports = self.ask(_run_round, round, lag, with_traffic)
        has_actors = any(report.failure or report.events for report in reports)
        return merged(reports, self._network.index if has_actors else {})

    def ask(self, query: Callable[..., Any], *args: Any, **_: Any) -> list[Any]:
        orders, self._orders = self._orders, [[] for _ in self._orders]
        self._results = None
        return self._crew.ask([[*theirs, (_on_host, (query, *args))] for theirs in orders])

    def order(self, command: Callable[..., None], position: int, *args: Any) -> None:
        self._orders[self._owner[position]].append((_on_host, (command, position, *args)))
        if command is Host.restart:
            self._results = None

    def result_at(self, position: int) -> Any:
        if self._results is None:
            self._results = _joined(self.ask(census.results))
        return self._results.get(position, UNDECIDED)

    def actors(self) -> Mapping[int, Any]:
        """Copies, with whatever of each actor's attributes can be pickled."""
        actors = {}
        for position, (role, place, sealed) in sorted(_joined(self.ask(_portraits)).items()):
            actor = actors[position] = role.__new__(role)
            actor.id, actor.neighbors, state, attrs = place
            actor.params = self.local.share.params
            actor._node = SimpleNamespace(state=state, host=self.local, attrs=attrs)
            vars(actor).update({name: pickle.loads(value) for name, value in sealed.items()})
        return actors

    def close(self) -> None:
        self.ask(Host.close)
        self._crew.busy = False


def _joined(parts: list[dict[int, Any]]) -> dict[int, Any]:
    return dict(chain.from_iterable(map(dict.items, parts)))


def _set_up(crew: Crew, share: Share, owner: Ints) -> None:
    crew.host = Host(share, RankExchange(crew, owner))


def _on_host(crew: Crew, function: Callable[..., Any], *args: Any) -> Any:
    return function(crew.host, *args)


def _run_round(host: Host, round: int, lag: int, with_traffic: bool) -> Report:
    report = host.run_round(round, lag)
    if with_traffic:
        return report
    return report._replace(traffic=RoundTraffic(round, Sent([], [], [], [], [], []), []))


def _portraits(host: Host) -> dict[int, Any]:
    portraits = {}
    for position, actor in census.live_actors(host).items():
        sealed = {}
        for name, value in vars(actor).items():
            with suppress(Exception):
                sealed[name] = pickle.dumps(value)
        place = actor.id, actor.neighbors, actor.state, actor.attrs
        portraits[position] = type(actor), place, sealed
    return portraits
