"""One actor alone, with its mail written by the test."""

from collections.abc import Iterable, Mapping
from typing import Any

from netsim.engine.actor import Actor
from netsim.engine.network import Id, Network
from netsim.engine.node import RETURNED
from netsim.engine.observer import Observer, RoundTraffic
from netsim.engine.payload import Term
from netsim.engine.world import World
from netsim.errors import InputError
from netsim.facts import Granted
from netsim.protocol import Protocol
from netsim.run import RunFailed
from netsim.simulation import Simulation


class Solo:
    """Making one runs the actor's round 0. Each `deliver` runs one more."""

    def __init__(
        self,
        subject: type[Actor],
        *,
        id: Id = 0,
        neighbors: Iterable[Id] | Mapping[Id, float] = (),
        attrs: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        known: Mapping[str, Any] | None = None,
        seed: int = 0,
    ) -> None:
        """`neighbors` may map each to the weight of its link."""
        weights = neighbors if isinstance(neighbors, Mapping) else dict.fromkeys(neighbors, 1.0)
        columns = {name: [value] + [None] * len(weights) for name, value in (attrs or {}).items()}
        star = [0] * len(weights), range(1, len(weights) + 1), list(weights.values())
        network = Network.from_links([id, *weights], *star, columns)

        class Alone(Protocol):
            actor = subject

            def role(self, other: Id) -> type[Actor]:
                return subject if other == id else _Silent

            def world(self) -> World:
                return _Clock()

        self._sends = _Sends(network.ids)
        self._simulation = Simulation(
            network, Alone, params=params, seed=seed, observers=[self._sends]
        )
        self._scheduler = self._simulation._scheduler
        self._host = self._scheduler.hosts.local
        self._host.share = self._host.share._replace(known=Granted(known or {}))
        self._node = self._host.nodes[network.index[id]]
        self.actor: Any = self._node.actor
        self._step()

    @property
    def sent(self) -> list[tuple[Id, Any]]:
        """The receiver and payload of each message of the last round."""
        return self._sends.last

    @property
    def done(self) -> bool:
        """Whether the actor has returned."""
        return self._node.wait is RETURNED

    @property
    def result(self) -> Any:
        """What it has returned or published, or None."""
        return self._simulation.results.get(self.actor.id)

    def deliver(
        self, mail: Mapping[Id, Any] | Iterable[tuple[Id, Any]] = ()
    ) -> list[tuple[Id, Any]]:
        """Run a round in which these (sender, payload) pairs arrive, and return `sent`."""
        for sender, payload in mail.items() if isinstance(mail, Mapping) else mail:
            if sender is not None and sender not in self.actor.neighbors:
                raise InputError(f"{sender!r} is no neighbour", remedy="Add it to `neighbors`.")
            self._host.tell(self._node.position, payload, sender)
        self._step()
        return self.sent

    def _step(self) -> None:
        self._simulation.step()
        if self._scheduler.failure:
            raise RunFailed(self._simulation.finish())


class _Silent(Actor):
    async def run(self) -> None:
        pass


class _Clock(World):
    """Keeps every round from being skipped, and the run from ending."""

    def _keeps_run_going(self) -> bool:
        return True

    async def run(self) -> None:
        while True:
            await self.sleep(1)


class _Sends(Observer):
    def __init__(self, ids: list[Id]) -> None:
        self._ids = ids
        self.last: list[tuple[Id, Any]] = []

    def round_ended(self, traffic: RoundTraffic) -> None:
        sends = list(zip(traffic.sent.targets, traffic.sent.payloads, strict=True))
        for senders, (value,) in traffic.iterated:
            sends.append((senders.targets[0], Term(value if value.ndim else float(value))))
        self.last = [(self._ids[to], payload) for targets, payload in sends for to in targets]
