from collections.abc import Iterator
from math import inf, isclose
from typing import NamedTuple, NoReturn

from algorithms.classics.rooted import Rooted, true_distances
from netsim import Check, Id, Run


class Route(NamedTuple):
    distance: float
    via: Id


class BellmanFord(Rooted):
    """Shortest paths to a source, with link weights as lengths. Delays do it no harm.

    Without them it is quiet after at most n rounds and 2m(n - 1) messages.
    """

    async def run(self) -> NoReturn:
        best = Route(0.0 if self.is_source else inf, None)
        if self.is_source:
            self.broadcast(best.distance)
        while True:
            self.publish(best)
            offers = (Route(far + self.weights[via], via) for via, far in await self.receive())
            offer = min(offers, key=lambda route: route.distance)
            if offer.distance < best.distance:
                best = offer
                self.broadcast(best.distance)

    @classmethod
    def check(cls, run: Run) -> Iterator[Check]:
        truth = {id: inf if d is None else d for id, d in true_distances(run, hops=False).items()}
        yield Check.for_all(
            "distances equal Dijkstra's",
            {id: isclose(route.distance, truth[id]) for id, route in run.results.items()},
        )
