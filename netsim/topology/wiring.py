"""What a source of links hands over, before node tables, weights and attributes are added."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netsim import Network, Settings, Timeline
from netsim.topology.nodes import Nodes

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


class Links(NamedTuple):
    """Each pair once, as two positions among the nodes, and its weight."""

    first: Ints
    second: Ints
    weights: Floats

    def where(self, keep: NDArray[Any]) -> "Links":
        return Links(self.first[keep], self.second[keep], self.weights[keep])


class Period(NamedTuple):
    links: Links
    notes: dict[str, Any]


@dataclass
class Wiring:
    nodes: Nodes
    links: Links
    timeline: Timeline | None = None
    periods: list[Period] = field(default_factory=list)

    def to_network(self) -> Network:
        notes = self.nodes.notes | {
            "ids_that_look_alike": self.nodes.lookalikes(),
            "ids_that_are_not_numbers": self.nodes.odd_ids(),
        }
        notes = {key: fact for key, fact in notes.items() if fact}
        whole = Network.from_links(self.nodes.ids, *self.links, attrs=self.nodes.attrs)
        if self.timeline is None and not self.periods:
            return replace(whole, notes=notes)
        position = np.array([whole.index[id] for id in self.nodes.ids], np.int64)
        timeline = self.timeline and self.timeline._replace(
            first=position[self.timeline.first], second=position[self.timeline.second]
        )
        periods = []
        for (first, second, weights), facts in self.periods:
            part = Network.from_links(whole.ids, position[first], position[second], weights)
            attrs = {**whole.attrs, "present": (np.diff(part.starts) > 0).tolist()}
            periods.append(replace(part, ids=whole.ids, attrs=attrs, notes=facts))
        return replace(whole, notes=notes, timeline=timeline, periods=periods)


class Source(Settings):
    """A way to get links. One registered under `netsim.topologies` becomes a key of `topology`."""

    @abstractmethod
    def wire(self, seed: int) -> Wiring: ...
