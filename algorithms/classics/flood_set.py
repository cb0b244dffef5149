from collections.abc import Iterator
from typing import Any

from pydantic import Field

from netsim import Actor, Check, InputError, Network, Run


class FloodSet(Actor):
    """Consensus on the least `value` (or id) in a complete graph, despite up to f crashes.

    It takes f + 1 rounds, which is the fewest possible, and (f + 1) n (n - 1) messages at most.
    """

    class Params(Actor.Params):
        crashes: int = Field(1, ge=0)
        """The most crashes that it must survive: f."""

    async def run(self) -> Any:
        least: Any = self.attrs.get("value", self.id)
        for _ in range(self.params.crashes + 1):
            self.broadcast(least)
            least = min([least, *(await self.next_round()).payloads])
        return least

    @classmethod
    def check_input(cls, network: Network, params: Params) -> None:
        if len(network.targets) != len(network) * (len(network) - 1):
            raise InputError(
                "this consensus needs a link between every two nodes",
                remedy="Use the generator complete_graph.",
            )

    @classmethod
    def check(cls, run: Run) -> Iterator[Check]:
        decided = set(run.results.values())
        proposed = {run.network.attrs_at(p).get("value", id) for id, p in run.network.index.items()}
        yield Check("agreement", len(decided) <= 1, f"decided {sorted(decided)}")
        yield Check("validity", decided <= proposed, "every decision was proposed")
