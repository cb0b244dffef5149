"""The runs that are still to do, and who gets which."""

import threading
from collections import deque
from collections.abc import Iterable

from netsim.sweep.journal import Journal, Outcome
from netsim.sweep.trial import Task


class Agenda:
    """Any thread may take a task and hand in its outcome.

    A worker keeps to one seed while that has runs left. So a protocol can reuse what it cached
    for the seed, and an interrupted sweep has whole repetitions rather than whole settings.
    """

    def __init__(self, tasks: Iterable[Task], journal: Journal) -> None:
        self._journal = journal
        self._lock = threading.Lock()
        self._by_seed: dict[int, deque[Task]] = {}
        for task in tasks:
            self._by_seed.setdefault(task.seed, deque()).append(task)
        self._untouched = deque(self._by_seed)
        self.open = sum(map(len, self._by_seed.values()))
        """How many have not been handed in."""
        self.failed = 0

    def take(self, last_seed: int | None) -> Task | None:
        with self._lock:
            if not self._by_seed:
                return None
            if last_seed in self._by_seed:
                seed = last_seed
            elif self._untouched:
                seed = self._untouched.popleft()
            else:
                seed = max(self._by_seed, key=lambda each: len(self._by_seed[each]))
            task = self._by_seed[seed].popleft()
            if not self._by_seed[seed]:
                del self._by_seed[seed]
            return task

    def hand_in(self, key: str, outcome: Outcome) -> None:
        self._journal.add(key, outcome)
        with self._lock:
            self.open -= 1
            self.failed += not outcome["ok"]
