"""The phones' world: it hands them their contacts and results, and obeys their decisions."""

from typing import Any, NamedTuple

import numpy as np

from algorithms.pandemic.diary import Diary, Flags
from algorithms.pandemic.outbreak import Outbreak
from algorithms.pandemic.people import People
from algorithms.pandemic.phone import Decision, Grouped, Morning, Positive, Vaccinated
from algorithms.pandemic.policies import Policy
from algorithms.pandemic.population import Ints
from algorithms.spectral import Regroup
from algorithms.spectral.scores import codes_of
from netsim import Id, World


class Circles(NamedTuple):
    """The sets of people among whom cases are counted, from a given day on."""

    labels: Ints
    abstains: Flags
    """Whose result only they themselves count."""
    day: int = 0
    rounds: int = 0
    """How long the phones took to find them."""

    def cases(self, recently_positive: Flags) -> Ints:
        """The count that each person should have."""
        shared = self.labels[recently_positive & ~self.abstains]
        totals = np.bincount(shared, minlength=len(self.labels))
        return totals[self.labels] + (recently_positive & self.abstains)

    @classmethod
    def of(cls, labels: Ints) -> "Circles":
        return cls(labels, np.zeros(len(labels), bool))


class Seasons(World):
    """Only regroups the phones, on schedule. Their groups do not depend on the epidemic."""

    def __init__(self, people: People, diary: Diary) -> None:
        self.people, self.diary = people, diary
        self.groupings: list[Circles] = []

    async def run(self) -> None:
        for day in self.params.regroup_days:
            await self.regroup(day)

    async def regroup(self, day: int) -> None:
        ids, began = self.network.ids, self.round
        if self.diary.changes:
            self.rewire(self.diary.seen_before(day))
        if day:
            self.tell_risks(self.groupings[-1].day, day)
            self.tell_all(Regroup())
        await self.quiet()
        results = self.results(Grouped)
        labels = codes_of(r.group if r else (id,) for id, r in zip(ids, results, strict=True))
        abstains = np.array([not result or result.abstains for result in results])
        self.groupings.append(Circles(labels, abstains, day, self.round - began - 1))

    def tell_risks(self, first: int, last: int) -> None:
        """To those vaccinated on these days."""
        on = self.people.vaccinated_on
        if len(vaccinated := np.flatnonzero((first <= on) & (on <= last))):
            risks = self.people.risk(last)
            for person in vaccinated.tolist():
                self.tell(self.network.ids[person], Vaccinated(float(risks[person])))

    def results(self, kind: type) -> list[Any]:
        """By position, with None for a phone that has crashed before publishing one."""
        found = map(self.published.get, self.network.ids)
        return [result if type(result) is kind else None for result in found]


class Epidemic(Seasons):
    """Each day: results reach the phones, the phones decide, and the disease spreads."""

    def __init__(self, outbreak: Outbreak, policy: Policy) -> None:
        super().__init__(outbreak.people, outbreak.diary)
        self.outbreak, self.policy = outbreak, policy
        self.wrong: dict[str, str] = {}
        """The first wrong count and the first wrong warning, if there are any."""

    async def run(self) -> None:
        ids, outbreak = self.network.ids, self.outbreak
        circles, until = Circles.of(np.arange(len(ids))), np.zeros(len(ids))
        for day in range(self.params.days):
            if self.policy.counts == "groups" and day in self.params.regroup_days:
                await self.regroup(day)
                circles = self.groupings[-1]
            self.tell_risks(day, day)
            warned = self._hand_out_results(day)
            await self.quiet()
            silent = Decision(-1, 0, 0, False)
            decisions = [decision or silent for decision in self.results(Decision)]
            days, decided, *learned = map(np.array, zip(*decisions, strict=True))
            truths = {"count": circles.cases(outbreak.recently_positive), "warning": warned}
            for (name, truth), held in zip(truths.items(), learned, strict=True):
                for person in np.flatnonzero((held != truth) & (days == day))[:1]:
                    wrong = f"{ids[person]!r} had {held[person]} for {truth[person]} on day {day}"
                    self.wrong.setdefault(name, wrong)
            until = np.maximum(until, decided)  # A restriction outlasts a phone that stops.
            outbreak.pass_day(until > day)

    def _hand_out_results(self, day: int) -> Flags:
        """Returns who should be warned."""
        ids, positive = self.network.ids, np.flatnonzero(self.outbreak.positive)
        contacts: dict[int, dict[Id, None]] = {case: {} for case in positive.tolist()}
        warned = np.zeros(len(ids), bool)
        if self.policy.traces:
            cases, others = self.diary.traced(day, positive)
            warned[others] = True
            for case, other in zip(cases.tolist(), others.tolist(), strict=True):
                contacts[case][ids[other]] = None
        for case, met in contacts.items():
            if self.diary.changes:  # They may have met since the links were last set.
                for other in met:
                    self.link(ids[case], other)
            self.tell(ids[case], Positive(day, tuple(met)))
        self.tell_all(Morning(day))
        return warned
