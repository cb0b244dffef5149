from collections.abc import Iterator

from netsim import Actor, Check, Id, Run


class LeaderElection(Actor):
    """FloodMax: the largest id of each component leads. Needs `knows: [diameter]`.

    A node speaks only when it has news, so it takes D rounds and at most 2mD messages.
    """

    async def run(self) -> Id:
        leader, is_news = self.id, True
        for _ in range(self.known["diameter"]):
            if is_news:
                self.broadcast(leader)
            best = max([leader, *(await self.next_round()).payloads])
            leader, is_news = best, best != leader
        return leader

    @classmethod
    def check(cls, run: Run) -> Iterator[Check]:
        import networkx as nx

        largest: dict[Id, Id] = {}
        for component in nx.connected_components(run.network.to_graph()):
            largest |= dict.fromkeys(component, max(component))
        yield Check.for_all(
            "the largest id leads",
            {id: leader == largest[id] for id, leader in run.results.items()},
        )
