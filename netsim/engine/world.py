"""The environment of a protocol: it runs between rounds, and none of what it does is traffic."""

from __future__ import annotations

from collections.abc import Coroutine, Iterator, Mapping
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any

from netsim.engine.actor import whole_rounds
from netsim.engine.inbox import Inbox
from netsim.engine.loop import PAUSE
from netsim.engine.network import Id, Network
from netsim.engine.node import UNDECIDED, Node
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
        return self._scheduler.params

    @property
    def round(self) -> int:
        """The round that comes next."""
        return self._scheduler.round

    @cached_property
    def rng(self) -> Random:
        return stream(self._scheduler.seed, "world")

    @cached_property
    def log(self) -> FilteringBoundLogger:
        from netsim.engine.logger import logger_for

        return logger_for(self._scheduler, None)

    @property
    def published(self) -> Mapping[Id, Any]:
        """What each actor has published or returned so far."""
        return Published(self._scheduler)

    def tell(self, id: Id, payload: Any) -> None:
        """Give an actor a local input, which is in its inbox in the next round."""
        node = self._node(id)
        node.add_mail(Inbox.of([None], [Freezer().snapshot(payload)]))
        self._scheduler.notify([node])

    def link(self, a: Id, b: Id, weight: float = 1.0) -> None:
        """Add a link, or change its weight."""
        if a == b or not 0 < weight < float("inf"):
            raise RuleError(f"can't link {a!r} to {b!r} with weight {weight!r}")
        self._set_link(self._node(a), self._node(b), float(weight))
        self._scheduler.record(None, "world", "link", {"between": (a, b), "weight": weight})

    def unlink(self, a: Id, b: Id) -> None:
        """Remove a link if it is there. What is already in flight on it still arrives."""
        self._set_link(self._node(a), self._node(b), None)
        self._scheduler.record(None, "world", "unlink", {"between": (a, b)})

    def rewire(self, network: Network) -> None:
        """Replace all links by those of another network of the same nodes."""
        if network.ids != self.network.ids:
            raise RuleError("rewire needs a network with the same nodes as the run's")
        scheduler = self._scheduler
        weights, starts = network.weights.tolist(), network.starts.tolist()
        rows = zip(scheduler.nodes, scheduler.rows_of(network), starts, strict=False)
        for node, targets, start in rows:
            scheduler.set_links(node, targets, tuple(weights[start : start + len(targets)]))
        scheduler.record(None, "world", "rewire", {"links": len(weights) // 2})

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

    def _node(self, id: Id) -> Node:
        if id not in self.network.index:
            raise RuleError(f"there is no actor {id!r}")
        return self._scheduler.nodes[self.network.index[id]]

    def _set_link(self, a: Node, b: Node, weight: float | None) -> None:
        for node, other in (a, b), (b, a):
            links = dict(zip(node.targets, node.link_weights(), strict=True))
            links.pop(other.position, None)
            if weight is not None:
                links[other.position] = weight
            targets = tuple(sorted(links))
            self._scheduler.set_links(node, targets, tuple(map(links.__getitem__, targets)))


class Published(Mapping[Id, Any]):
    """A live view of the results."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._nodes = scheduler.nodes
        self._index = scheduler.network.index

    def __getitem__(self, id: Id) -> Any:
        result = self._nodes[self._index[id]].result
        if result is UNDECIDED:
            raise KeyError(id)
        return result

    def __iter__(self) -> Iterator[Id]:
        return (node.id for node in self._nodes if node.result is not UNDECIDED)

    def __len__(self) -> int:
        return sum(1 for _ in self)
