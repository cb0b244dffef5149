"""What the protocols that spread from one node have in common."""

import numpy as np

from netsim import Actor, Id, InputError, Network, Run


class Rooted(Actor):
    class Params(Actor.Params):
        source: int | str = 0
        """The id of the node that begins."""

    @property
    def is_source(self) -> bool:
        return str(self.id) == str(self.params.source)

    @classmethod
    def check_input(cls, network: Network, params: Params) -> None:
        if str(params.source) not in map(str, network.ids):
            raise InputError(
                f"the source {params.source!r} is not a node",
                remedy=f"Set source to one of the ids, such as {network.ids[0]}.",
            )


def true_distances(run: Run, hops: bool) -> dict[Id, float | None]:
    """From the source, by scipy. None where there is no path."""
    from scipy.sparse.csgraph import dijkstra

    ids = run.network.ids
    source = list(map(str, ids)).index(str(run.params.source))
    found = dijkstra(run.network.adjacency(), indices=source, unweighted=hops)
    return {id: float(d) if d < np.inf else None for id, d in zip(ids, found, strict=True)}
