from collections.abc import Iterator

from algorithms.classics.rooted import Rooted, true_distances
from netsim import Check, Run


class Flooding(Rooted):
    """News spreads from a source. The result is the round in which a node hears it.

    It takes at most 2m - (n - 1) messages, and as many rounds as the source's eccentricity.
    """

    async def run(self) -> int:
        informed = set()
        if not self.is_source:
            self.publish(None)  # Stands if the news never comes.
            informed = set((await self.receive()).senders)
        self.broadcast("news", to=[other for other in self.neighbors if other not in informed])
        return self.round

    @classmethod
    def check(cls, run: Run) -> Iterator[Check]:
        distances = true_distances(run, hops=True)
        yield Check.for_all(
            "the source's component hears the news",
            {id: (heard is None) == (distances[id] is None) for id, heard in run.results.items()},
        )
