from collections.abc import Iterator
from math import fsum, isclose

from pydantic import Field

from netsim import Actor, Breach, Check, Id, Run, Simulation


class PushSum(Actor):
    """Gossip towards the mean of the attribute `value`, with one message per node and round."""

    class Params(Actor.Params):
        rounds: int = Field(100, ge=0)
        """Of the order of log n on a well-connected graph."""
        tolerance: float = Field(1e-6, gt=0)
        """The check's, relative to the largest value."""

    weight = 1.0

    async def run(self) -> float:
        total = float(self.attrs["value"])
        for _ in range(self.params.rounds if self.neighbors else 0):
            total, self.weight = total / 2, self.weight / 2
            self.send(self.rng.choice(self.neighbors), (total, self.weight))
            for more, weight in (await self.next_round()).payloads:
                total += more
                self.weight += weight
        return total / self.weight

    @classmethod
    def invariant(cls, simulation: Simulation) -> Iterator[Breach]:
        weights = {id: actor.weight for id, actor in simulation.actors.items()}
        mass = fsum([*weights.values(), *(message.payload[1] for message in simulation.pending)])
        if not isclose(mass, len(simulation.network)):
            yield Breach(
                f"the weights add up to {mass:.6g}, not {len(simulation.network)}", weights
            )

    @classmethod
    def check(cls, run: Run) -> Iterator[Check]:
        import networkx as nx

        graph = run.network.to_graph()
        value = {id: float(given) for id, given in graph.nodes(data="value")}
        slack = run.params.tolerance * max(map(abs, value.values()))
        close: dict[Id, bool] = {}
        for component in nx.connected_components(graph):
            mean = fsum(value[id] for id in component) / len(component)
            close |= {
                id: abs(run.results[id] - mean) <= slack for id in component & run.results.keys()
            }
        yield Check.for_all("estimates are near the mean", close)
