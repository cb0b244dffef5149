"""The protocol as the experimenter sees it: inputs, who decides, checks and results."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from algorithms.pandemic import outcomes
from algorithms.pandemic.authority import Authority, remembered
from algorithms.pandemic.comparison import compare
from algorithms.pandemic.diary import diary_of
from algorithms.pandemic.outbreak import Outbreak
from algorithms.pandemic.params import Params
from algorithms.pandemic.people import People, classes_of
from algorithms.pandemic.phone import Phone
from algorithms.pandemic.worlds import Circles, Epidemic, Seasons
from algorithms.spectral import Spectral
from netsim import Actor, Check, Id, InputError, Network, Protocol, Rows, Run, World, simulate
from netsim.figures import Figure
from netsim.topology import stream

_CHECKS = {
    "count": "every phone counted its group's cases exactly, every day",
    "warning": "exactly the close contacts of each case were warned",
}
_GROUPS_DEPEND_ON = {
    *("groups", "regroup_every", "regroup_from", "days", "vaccination"),
    *("repeat", "lead_in", "memory"),
}


class Bystander(Actor):
    """Under an authority, phones have nothing to do."""

    async def run(self) -> None:
        return None


class Pandemic(Protocol):
    """An epidemic, in which people restrict contact by the cases in their own group."""

    actor = Phone
    params: Params
    Params = Params
    private = Spectral.private

    def prepare(self, source: Any, seed: int) -> Network:
        network: Network = source
        params = self.params
        self.policy = policy = params.policies[params.policy]
        self._by_phones = params.decided_by == "phones" and not policy.needs_authority
        self._network, self._seed = network, seed
        if policy.counts == "column":
            self._areas = classes_of(network, params.column, "column")
        if self._has_groups:
            Spectral(params.groups).prepare(network, seed)
        if len(network):
            people = People(network, params, seed)
            self.outbreak = Outbreak(people, diary_of(network, params), params, seed)
        return network

    def preview(self, network: Network) -> dict[str, Any]:
        return {
            "decided_by": "phones" if self._by_phones else "authority",
            "contact_time": self.outbreak.diary.description,
            "transmission_per_hour": self.outbreak.transmission,
        }

    def role(self, id: Id) -> type[Actor]:
        return self.actor if self._by_phones else Bystander

    def world(self) -> World:
        self._world: Epidemic | Authority
        if self._by_phones:
            self._world = Epidemic(self.outbreak, self.policy)
        else:
            self._world = Authority(self.outbreak, self.policy, self._circles())
        return self._world

    def check(self, run: Run) -> Iterable[Check]:
        if isinstance(self._world, Epidemic):
            for key, applies in ("count", self._has_groups), ("warning", self.policy.traces):
                if applies:
                    wrong = self._world.wrong.get(key, "")
                    yield Check(_CHECKS[key], not wrong, wrong)

    def table(self, run: Run) -> dict[str, Sequence[Any]]:
        outbreak = self.outbreak
        columns: dict[str, Any] = {"id": run.network.ids}
        if self._has_groups and self._world.groupings:
            columns["group"] = [f"g{label}" for label in self._world.groupings[-1].labels.tolist()]
        days = {
            "infected_on": outbreak.infected_on,
            "found_on": outbreak.found_on,
            "vaccinated_on": outbreak.people.vaccinated_on,
        }
        columns |= {name: np.ma.masked_greater_equal(on, outbreak.day) for name, on in days.items()}
        columns["days_restricted"] = outbreak.days_restricted
        return columns

    def measures(self, run: Run) -> dict[str, Any]:
        outbreak = self.outbreak
        if outbreak.day < self.params.days:  # A part of an epidemic would pass for a mild one.
            return {"days_simulated": outbreak.day}
        measures = {"policy": self.params.policy, **outcomes.measures_of(outbreak)}
        if self._has_groups:
            measures |= outcomes.grouping_measures(self._world.groupings)
        if self._by_phones:
            measures |= outcomes.traffic_measures(run, outbreak.day)
        return measures | outcomes.details_of(outbreak)

    def figures(self, run: Run) -> Iterable[Figure]:
        return outcomes.figures_of(self.outbreak) if self.outbreak.day else ()

    @classmethod
    def audit(cls) -> Iterable[Any]:
        from algorithms.pandemic.audit import PROBES

        return PROBES

    @classmethod
    def sweep_figures(cls, rows: Rows) -> Iterable[Figure]:
        return compare(rows)

    @property
    def _has_groups(self) -> bool:
        return self.policy.counts in ("groups", "random_groups")

    def _circles(self) -> Sequence[Circles]:
        size = len(self._network)
        match self.policy.counts:
            case "alone":
                return [Circles.of(np.arange(size))]
            case "everyone":
                return [Circles.of(np.zeros(size, np.int64))]
            case "column":
                return [Circles.of(self._areas)]
            case "groups":
                return self._phones_groups()
        order = stream(self._seed, "random groups").permutation(size)
        return [
            circles._replace(labels=circles.labels[order], abstains=circles.abstains[order])
            for circles in self._phones_groups()
        ]

    def _phones_groups(self) -> Sequence[Circles]:
        """The groups that the phones find in a simulation of their own, with no epidemic."""
        network, seasons = self._network, Seasons(self.outbreak.people, self.outbreak.diary)

        class Grouping(Protocol):
            actor = self.actor
            Params = type(self.params)

            def world(self) -> World:
                return seasons

        def find() -> Sequence[Circles]:
            run = simulate(network, Grouping, params=self.params, seed=self._seed, strict=False)
            if not run.ok:
                raise InputError(f"the phones found no groups: {run.describe()}")
            return seasons.groupings

        parts = [(p.starts, p.targets, p.weights, p.notes) for p in (network, *network.periods)]
        settings = self.params.model_dump_json(include=_GROUPS_DEPEND_ON)
        people = repr((network.ids, network.attrs.get("risk"), self.actor))
        return remembered((parts, network.timeline, people, settings, self._seed), find)
