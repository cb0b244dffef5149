"""A phone that finds its group, counts the group's cases each morning, and decides for itself."""

from typing import ClassVar, NamedTuple

from algorithms import spectral
from algorithms.pandemic.params import Params
from algorithms.pandemic.policies import Policy, View
from algorithms.spectral import Regroup
from algorithms.spectral.group import sides_of, those_on
from netsim import Id, Message, Next, state
from netsim.parts import FixedPoint, Masks, Stamped, share_masks, span, wait_until

_C = FixedPoint(32, 0)


class Morning(Message, frozen=True):
    """The world's word to a phone that a day begins."""

    day: int
    positive: bool = False
    contacts: tuple[Id, ...] = ()
    """With a positive result: the close contacts in the phone's own record."""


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


class Phone(spectral.Phone):
    policy: ClassVar[Policy]

    def __init__(self) -> None:
        self.plan: Params = self.params  # type: ignore[assignment]
        self.params = self.plan.groups
        self.masks: Masks | None = None
        self.positive_until = 0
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
        self.masks = await share_masks(self.tree)
        self.publish(Grouped(self.tree.label, self.masks.exposed))
        return self.watch

    @state
    async def watch(self) -> Next:
        while True:
            for news in (await self.receive((Morning, Vaccinated, Regroup))).payloads:
                if type(news) is Morning:
                    await self._decide(news)
                elif type(news) is Vaccinated:
                    self.attrs["risk"] = news.risk
                else:
                    return self.start

    async def _decide(self, morning: Morning) -> None:
        day, policy, masks, dawn = morning.day, self.policy, self.masks, self.round
        if morning.positive:
            self.positive_until = day + self.plan.testing.window
            self.broadcast(Alert(day), [c for c in morning.contacts if c in self.weights])
        cases, size = int(day < self.positive_until), 1
        if masks:
            # No mask hides a term from a phone's only neighbour, so that phone keeps its result.
            kept = cases * masks.exposed
            cases, size = kept + int((await masks.sum([cases - kept], numbers=_C))[0]), masks.tree.size
        warned = False
        if policy.traces:
            await wait_until(self, dawn + 1)
            warned = bool(await self.receive(Alert, timeout=0))
        view = View(day, cases, size, morning.positive, warned, self.attrs.get("risk", 1.0))
        self.until = max(self.until, day + policy.rule(view, self.plan))
        self.publish(Decision(day, self.until, cases, warned))
