"""A phone that finds its group, counts the group's cases each morning, and decides for itself."""

from math import inf
from typing import NamedTuple

from algorithms.pandemic.counting import DailyCount
from algorithms.pandemic.params import Params
from algorithms.pandemic.policies import View
from algorithms.pandemic.regrouping import RegroupingPhone
from algorithms.spectral import Regroup
from algorithms.spectral.group import sides_of, those_on
from netsim import Id, Message, Next, state
from netsim.parts import Stamped, span, wait_until


class Morning(Message, frozen=True):
    """The world's word to a phone that a day begins."""

    day: int


class Positive(Message, frozen=True):
    """Its owner's test result, which comes just before the morning."""

    day: int
    contacts: tuple[Id, ...]
    """Under a policy that traces: the close contacts in the phone's own record."""


class Vaccinated(Message, frozen=True):
    risk: float


class Alert(Stamped, frozen=True):
    """To a contact: the sender has tested positive."""


class Grouped(NamedTuple):
    """What a phone publishes when it has found its group."""

    group: int
    abstains: bool


class Decision(NamedTuple):
    """What a phone publishes each morning."""

    day: int
    until: float
    """The first day on which it no longer restricts."""
    cases: int
    warned: bool


_NEWS = Morning, Positive, Vaccinated, Regroup


class Phone(RegroupingPhone):
    def __init__(self) -> None:
        self.plan: Params = self.params  # type: ignore[assignment]
        self.params = self.plan.groups
        self.policy = self.plan.policies[self.plan.policy]
        self.window = self.plan.testing.window
        self.count: DailyCount | None = None
        self.positive_on = -inf
        self.until = 0.0

    @state
    async def start(self) -> Next:
        if self.policy.counts == "alone":
            return self.watch
        return await super().start()

    @state
    async def rest(self) -> Next:
        """Agree the masks for all the counts until the next grouping."""
        if self.params.grouping == "bisection":  # It leaves no tree within each side.
            side = self.cuts[-1][0]
            self.among = those_on(side, await sides_of(self, side, self.among))
            self.tree = await span(self, self.among, patience=self.params.patience)
        elif self.plan.regroup_from == "last":
            self.remember()
        self.count = await DailyCount.agreed(self.tree)
        self.publish(Grouped(self.tree.label, self.count.abstains))
        return self.watch

    @state
    async def watch(self) -> Next:
        while True:
            for news in (await self.receive(_NEWS)).payloads:
                if type(news) is Morning:
                    await self._decide(news.day)
                elif type(news) is Positive:
                    self.positive_on = news.day
                    self.broadcast(Alert(news.day), self.weights.keys() & news.contacts)
                elif type(news) is Vaccinated:
                    self.attrs["risk"] = news.risk
                else:
                    return self.regroup if self.past else self.start

    async def _decide(self, day: int) -> None:
        policy, count, dawn = self.policy, self.count, self.round
        is_case = day - self.positive_on < self.window
        cases, size = (await count.of(is_case, day), count.size) if count else (int(is_case), 1)
        warned = False
        if policy.traces:
            await wait_until(self, dawn + 1)
            warned = bool(await self.receive(Alert, timeout=0))
        view = View(day, cases, size, day == self.positive_on, warned, self.attrs.get("risk", 1.0))
        self.until = max(self.until, day + policy.rule(view, self.plan))
        self.publish(Decision(day, self.until, cases, warned))
