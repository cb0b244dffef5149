from collections.abc import Iterator
from typing import NamedTuple

from algorithms.classics.rooted import Rooted, true_distances
from netsim import Check, Id, Message, Run


class Visit(Message):
    depth: int
    to_parent: bool


class Place(NamedTuple):
    parent: Id
    depth: int | None
    children: list[Id]


class BreadthFirst(Rooted):
    """A breadth-first tree from a source. Each node learns its parent, depth and children.

    Every link carries one message each way: 2m in all, in the tree's depth + 1 rounds.
    """

    async def run(self) -> Place:
        parent, depth, heard = None, 0, []
        if not self.is_source:
            self.publish(Place(None, None, []))
            first = await self.receive(Visit)
            parent, depth, heard = first[0].sender, first[0].payload.depth + 1, first.senders
            self.send(parent, Visit(depth, to_parent=True))
        self.broadcast(Visit(depth, to_parent=False), to=set(self.neighbors) - {parent})
        rest = await self.receive(Visit, senders=set(self.neighbors) - set(heard))
        return Place(parent, depth, [sender for sender, visit in rest if visit.to_parent])

    @classmethod
    def check(cls, run: Run) -> Iterator[Check]:
        hops, places = true_distances(run, hops=True), run.results
        yield Check.for_all(
            "depths are distances", {i: p.depth == hops[i] for i, p in places.items()}
        )
        listed = {(id, child) for id, place in places.items() for child in place.children}
        yield Check.for_all(
            "each node is a child of its parent",
            {id: not p.depth or (p.parent, id) in listed for id, p in places.items()},
        )
