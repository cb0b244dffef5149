"""The rounds in which sleeps and timeouts end."""

from collections.abc import Iterator
from heapq import heappop, heappush

from netsim.engine.node import Node, Wait


class Timers:
    """A timer counts only while its node still has the wait that it was set for."""

    def __init__(self) -> None:
        self._set: dict[int, list[tuple[Node, Wait | None]]] = {}
        self._rounds: list[int] = []

    def set(self, round: int, node: Node) -> None:
        if round not in self._set:
            self._set[round] = []
            heappush(self._rounds, round)
        self._set[round].append((node, node.wait))

    def ringing(self, round: int) -> Iterator[Node]:
        for node, wait in self._set.pop(round, ()):
            if node.wait is wait:
                yield node

    def next_round(self) -> int | None:
        while self._rounds:
            timers = self._set.get(self._rounds[0], [])
            while timers and timers[-1][0].wait is not timers[-1][1]:
                timers.pop()
            if timers:
                return self._rounds[0]
            self._set.pop(heappop(self._rounds), None)
        return None
