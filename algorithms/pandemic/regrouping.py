"""Regrouping from the last result: phones move first, and only groups that changed are cut anew."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from algorithms import spectral
from algorithms.pandemic.diary import Floats
from algorithms.spectral.communities.moves import move
from algorithms.spectral.group import sides_of, those_on
from algorithms.spectral.phone import _hides_risk
from netsim import Id, Next, state
from netsim.parts import FixedPoint

_NUMBERS = FixedPoint(48, 48)
_LEAST_KEPT = 0.7
"""A phone that has less than this of its former share of contact in its group leaves it."""
_MOST_LEAK = 0.1
"""By how much the share of its contact that a group keeps inside may fall."""
_MOST_TURNOVER = 0.5
"""The share of a group's contact that may have come or gone."""
_MOST_RISK_CHANGE = 1.5
"""The factor by which a group's risk may change, relative to its component's."""


class Verdict(IntEnum):
    KEEP = 0
    SPLIT = 1
    """The group may have come apart."""
    POOL = 2
    """It may belong with others, so it joins its neighbours of this verdict before the split."""


class Past(NamedTuple):
    """A phone's situation when its group was last cut."""

    weights: Mapping[Id, float]
    inside: float
    """The share of its contact that lay in its group."""
    risk: float


class RegroupingPhone(spectral.Phone):
    past: Past | None = None

    @state
    async def regroup(self) -> Next:
        """Move to where the contacts now are, starting from the last labels."""
        params, label = self.params, self.tree.label
        share = self.tree.size / self.component.size
        await super().start()
        await super().meet()
        self.among = those_on(label, await sides_of(self, label, self.neighbors))
        if self.past and self._inside() < _LEAST_KEPT * self.past.inside:
            # Or else the members of a household that has moved would hold each other back.
            label, share = int.from_bytes(self.component.random("label", 6)), 1.0
        self.among = await move(self.component, label, share, params.moves, params.resolution)
        return self.review

    @state
    async def review(self) -> Next:
        """Each group finds out how much it has changed since it was last cut."""
        params = self.params
        await self._span()
        await self._form_group()
        verdict = await self._verdict()
        if await self.component.barrier(verdict != Verdict.KEEP, params.patience):
            around = await sides_of(self, int(verdict), self.neighbors)
            if verdict == Verdict.KEEP:
                return self.refine
            self.past = None
            if verdict == Verdict.SPLIT:
                return self.split
            self.among = tuple([other for other in around if around[other] == Verdict.POOL])
            return self.elect
        if params.max_size and self.tree.size > params.max_size:
            return self.shrink
        return self.enlarge if params.min_size > 1 else self.rest

    def remember(self) -> None:
        """Call this when the group is settled."""
        if self.past is None:
            self.past = Past(self.weights, self._inside(), self.risk)

    def _inside(self) -> float:
        weights = self.weights
        return (
            sum([weights[other] for other in self.among]) / sum(weights.values()) if weights else 1
        )

    async def _verdict(self) -> Verdict:
        if not self.neighbors:
            self.volume = 0
            return Verdict.KEEP
        past, weights, unit = self.past, self.weights, self.units.degree
        assert past
        self.volume = volume = sum(weights.values()) / unit
        if not self.among:
            return Verdict.KEEP if self.params.min_size > 1 else Verdict.POOL
        new = sum([max(now - past.weights.get(other, 0), 0) for other, now in weights.items()])
        lost = new + sum(past.weights.values()) - sum(weights.values())
        risks = (past.risk, self.risk) if _hides_risk(self.group.masks) else (1, 1)
        terms = volume, volume * (past.inside - self._inside()), max(new, lost) / unit, *risks
        self.volume, verdict = await self.group.masks.sum(terms, _judge, _NUMBERS)
        # A group that is too small is about to join another in any case.
        return Verdict.KEEP if self.tree.size < self.params.min_size else Verdict(verdict)


def _judge(total: Floats) -> tuple[float, int]:
    volume, leaked, changed, risk_then, risk_now = total.tolist()
    if leaked > _MOST_LEAK * volume or risk_then > _MOST_RISK_CHANGE * risk_now:
        return volume, Verdict.POOL.value
    if changed > _MOST_TURNOVER * volume or risk_now > _MOST_RISK_CHANGE * risk_then:
        return volume, Verdict.SPLIT.value
    return volume, Verdict.KEEP.value
