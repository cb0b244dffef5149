"""The environment of a protocol: it runs between rounds, and none of what it does is traffic."""

from __future__ import annotations

from collections.abc import Coroutine, Iterator, Mapping
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any

from netsim.engine.actor import whole_rounds
from netsim.engine.loop import PAUSE
from netsim.engine.network import Id, Network
from netsim.engine.node import UNDECIDED
from netsim.engine.payload import Freezer
from netsim.engine.streams import stream
from netsim.errors import RuleError

if TYPE_CHECKING:
    from structlog.typing import FilteringBoundLogger

    from netsim.engine.scheduler import Scheduler


class World:
    """Write `run`. It starts before round 0, and the run can't end well while it sleeps,
    unless every actor has returned."""

    _scheduler: Scheduler
    _program: Coroutine[Any, Any, None]
    _until: int | None
    """The round before which it continues, or None to wait for quiet."""
    _waits: bool

    async def run(self) -> None:
        raise RuleError(f"{type(self).__name__} needs a method `async def run(self)`")

    @property
    def network(self) -> Network:
        """The network as it was at the start."""
        return self._scheduler.network

    @property
    def params(self) -> Any:
        return self._scheduler.share.params

    @property
    def round(self) -> int:
        """The round that comes next."""
        return self._scheduler.round

    @cached_property
    def rng(self) -> Random:
        """The world's own random numbers, fixed by the seed."""
        return stream(self._scheduler.share.seed, "world")

    @cached_property
    def log(self) -> FilteringBoundLogger:
        from netsim.engine.logger import logger_to

        return logger_to(self._scheduler.record)

    @property
    def published(self) -> Mapping[Id, Any]:
        """What each actor has published or returned so far."""
        return Published(self._scheduler)

    def tell(self, id: Id, payload: Any) -> None:
        """Give an actor a local input, which is in its inbox in the next round."""
        self._scheduler.tell(self._position(id), Freezer().snapshot(payload))

    def tell_all(self, payload: Any) -> None:
        """Give every actor the same input."""
        self._scheduler.tell_all(Freezer().snapshot(payload))

    def link(self, a: Id, b: Id, weight: float = 1.0) -> None:
        """Add a link, or change its weight."""
        if a == b or not 0 < weight < float("inf"):
            raise RuleError(f"can't link {a!r} to {b!r} with weight {weight!r}")
        self._scheduler.set_link(self._position(a), self._position(b), float(weight))
        self._scheduler.record("world", "link", {"between": (a, b), "weight": weight})

    def unlink(self, a: Id, b: Id) -> None:
        """Remove a link if it is there. What is already in flight on it still arrives."""
        self._scheduler.set_link(self._position(a), self._position(b), None)
        self._scheduler.record("world", "unlink", {"between": (a, b)})

    def rewire(self, network: Network) -> None:
        """Replace all links by those of another network of the same nodes."""
        if network.ids != self.network.ids:
            raise RuleError("rewire needs a network with the same nodes as the run's")
        scheduler = self._scheduler
        weights, starts = network.weights.tolist(), network.starts.tolist()
        for position, targets in network.rows(range(len(network))):
            scheduler.set_links(position, targets, weights[starts[position] : starts[position + 1]])
        scheduler.record("world", "rewire", {"links": len(weights) // 2})

    async def sleep(self, rounds: int) -> None:
        """Let this many rounds pass."""
        if whole_rounds(rounds):
            await self._pause(self.round + rounds)

    async def quiet(self) -> None:
        """Wait until every live actor waits for mail and nothing is in flight."""
        await self._pause(None)

    async def _pause(self, until: int | None) -> None:
        self._until, self._waits = until, True
        await PAUSE

    def _keeps_run_going(self) -> bool:
        return self._scheduler.live > 0

    def _position(self, id: Id) -> int:
        if id not in self.network.index:
            raise RuleError(f"there is no actor {id!r}")
        return self.network.index[id]


class Published(Mapping[Id, Any]):
    """A live view of the results."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._result_at = scheduler.hosts.result_at
        self._index = scheduler.network.index

    def __getitem__(self, id: Id) -> Any:
        result = self._result_at(self._index[id])
        if result is UNDECIDED:
            raise KeyError(id)
        return result

    def get(self, id: Id, default: Any = None) -> Any:
        # Worlds ask this of every actor, and Mapping's own way is through two more calls.
        position = self._index.get(id)
        result = UNDECIDED if position is None else self._result_at(position)
        return default if result is UNDECIDED else result

    def __iter__(self) -> Iterator[Id]:
        return (id for id, at in self._index.items() if self._result_at(at) is not UNDECIDED)

    def __len__(self) -> int:
        return sum(1 for _ in self)
