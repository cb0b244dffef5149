"""A health authority that sees every test result and applies a policy to everyone at once."""

import pickle
from collections.abc import Callable, Sequence
from hashlib import sha256

import numpy as np

from algorithms.pandemic.outbreak import Outbreak
from algorithms.pandemic.policies import Policy, View
from algorithms.pandemic.worlds import Circles
from netsim import World

_PEOPLE_KEPT = 10_000_000
_groupings: dict[bytes, Sequence[Circles]] = {}


class Authority(World):
    def __init__(self, outbreak: Outbreak, policy: Policy, groupings: Sequence[Circles]) -> None:
        self.outbreak, self.policy, self.groupings = outbreak, policy, groupings

    async def run(self) -> None:
        outbreak = self.outbreak
        people, by_day = outbreak.people, {circles.day: circles for circles in self.groupings}
        until = np.zeros(people.size)
        for day in range(self.params.days):
            if day in by_day:
                circles = by_day[day]
                sizes = np.bincount(circles.labels)[circles.labels]
            positive, warned = outbreak.positive, np.zeros(people.size, bool)
            if self.policy.traces:
                warned[outbreak.diary.traced(day, np.flatnonzero(positive))[1]] = True
            cases = circles.cases(outbreak.recently_positive)
            view = View(day, cases, sizes, positive, warned, people.risk(day))
            until = np.maximum(until, day + self.policy.rule(view, self.params))
            outbreak.pass_day(until > day)


def remembered(inputs: object, find: Callable[[], Sequence[Circles]]) -> Sequence[Circles]:
    """Finding groups takes far longer than an epidemic, and a sweep tries many on the same."""
    key = sha256(pickle.dumps(inputs)).digest()
    if key not in _groupings:
        if sum(len(c.labels) for kept in _groupings.values() for c in kept) > _PEOPLE_KEPT:
            _groupings.clear()
        _groupings[key] = find()
    return _groupings[key]
