"""The global facts that a scenario may grant its actors."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal

import numpy as np

from netsim.engine.network import Network
from netsim.errors import InputError, RuleError

Fact = Literal["n", "links", "max_degree", "diameter"]


def _diameter(network: Network) -> int:
    """In hops; that of the widest component."""
    from scipy.sparse.csgraph import connected_components, dijkstra

    links = network.adjacency()
    _, component = connected_components(links, directed=False)
    # A search from one node bounds the eccentricity of its whole component from both sides.
    lower = np.zeros(len(network))
    upper = np.bincount(component)[component] - 1.0
    from_edge = False
    while len(open_nodes := np.flatnonzero(upper > lower.max(initial=0))):
        scores = upper[open_nodes] if from_edge else -lower[open_nodes]
        hops = dijkstra(links, indices=open_nodes[scores.argmax()], unweighted=True)
        reached = np.isfinite(hops)
        hops = hops[reached]
        lower[reached] = np.maximum(lower[reached], np.maximum(hops, hops.max() - hops))
        upper[reached] = np.minimum(upper[reached], hops.max() + hops)
        from_edge = not from_edge
    return int(lower.max(initial=0))


_FACTS: dict[str, Callable[[Network], int]] = {
    "n": len,
    "links": lambda network: len(network.targets) // 2,
    "max_degree": lambda network: int(np.diff(network.starts).max(initial=0)),
    "diameter": _diameter,
}


class Granted(Mapping[str, Any]):
    def __init__(self, facts: Mapping[str, Any]) -> None:
        self._facts = dict(facts)

    def __getitem__(self, name: str) -> Any:
        if name not in self._facts:
            raise _NotGrantedError(
                f"the fact {name!r} was not granted. Add `knows: [{name}]` to the scenario, "
                f"or knows=[{name!r}] to the call. The facts are {', '.join(_FACTS)}."
            )
        return self._facts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._facts)

    def __len__(self) -> int:
        return len(self._facts)


class _NotGrantedError(RuleError, KeyError):
    """A KeyError too, so that `in` and `get` work."""

    __str__ = RuleError.__str__


def grant(names: Iterable[str], network: Network) -> Mapping[str, Any]:
    facts = {}
    for name in [names] if isinstance(names, str) else names:
        if name not in _FACTS:
            raise InputError(f"{name!r} is no fact", remedy=f"Choose from {', '.join(_FACTS)}.")
        facts[name] = _FACTS[name](network)
    return Granted(facts)
