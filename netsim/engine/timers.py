"""The rounds in which sleeps and timeouts end."""

from collections.abc import Iterator
from heapq import heappop, heappush

from netsim.engine.node import Node, Wait


class Timers:
    """A node has one at most. It counts only while the node has the wait that it was set for."""

    def __init__(self) -> None:
        self._set: dict[int, dict[Node, Wait | None]] = {}
        self._rounds: list[int] = []

    def set(self, round: int, node: Node) -> None:
        if node.alarm != round and (earlier := self._set.get(node.alarm)):
            earlier.pop(node, None)
            if not earlier:
                del self._set[node.alarm]
        if round not in self._set:
            self._set[round] = {}
            heappush(self._rounds, round)
        self._set[round][node] = node.wait
        node.alarm = round

    def ringing(self, round: int) -> Iterator[Node]:
        for node, wait in self._set.pop(round, {}).items():
            if node.wait is wait:
                yield node

    def next_round(self) -> int | None:
        while self._rounds:
            timers = self._set.get(self._rounds[0], {})
            while timers:
                node, wait = timers.popitem()
                if node.wait is wait:
                    timers[node] = wait
                    return self._rounds[0]
            self._set.pop(heappop(self._rounds), None)
        return None
