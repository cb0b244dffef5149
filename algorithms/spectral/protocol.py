"""The protocol as the experimenter sees it: inputs, checks, results and summary."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from algorithms.spectral.checks import checks_of
from algorithms.spectral.grouping import Grouping
from algorithms.spectral.params import Params
from algorithms.spectral.periods import Calendar, matched_labels
from algorithms.spectral.phone import Phone
from algorithms.spectral.summary import (
    convergence,
    measures_of,
    measures_of_periods,
    periods_figure,
    sizes_figure,
)
from algorithms.spectral.sweeps import growth_figures
from netsim import Check, InputError, Network, Protocol, Rows, Run, World
from netsim.figures import Figure

_LARGEST = 1e50
"""Masked sums hold numbers from the inverse of this up to it."""


class Spectral(Protocol):
    """Phones form groups by contact time and risk, with no central party (Insausti et al.)."""

    params: Params
    actor = Phone
    Params = Params
    private = "risk", "age"
    _calendar: Calendar | None = None

    def prepare(self, source: Any, seed: int) -> Network:
        network: Network = source
        mean_of = tuple(_attribute(network, "mean_of", name) for name in self.params.mean_of)
        compare = self.params.compare and _attribute(network, "compare", self.params.compare)
        self.params = self.params.model_copy(update={"mean_of": mean_of, "compare": compare})
        _require_numbers(network, "risk", 1 / _LARGEST)
        for name in self.params.mean_of:
            _require_numbers(network, name, -_LARGEST)
        for weight in network.weights[np.abs(np.log(network.weights)) > np.log(_LARGEST)][:1]:
            raise InputError(
                f"a link has the weight {weight:g}",
                remedy=f"Scale the weights to lie between {1 / _LARGEST:g} and {_LARGEST:g}.",
            )
        self._calendar = Calendar() if network.periods else None
        return network

    def world(self) -> World | None:
        return self._calendar

    def groupings(self, run: Run) -> list[Grouping]:
        """One for each period that ended, or a single one if there are no periods."""
        return self._calendar.groupings if self._calendar else [Grouping(run.network, run.results)]

    def check(self, run: Run) -> Iterable[Check]:
        """With periods, each check stands once: for the first period that fails it, if any."""
        checks: dict[str, Check] = {}
        for grouping in self.groupings(run):
            for check in checks_of(grouping, self.params):
                if self._calendar:
                    period = f"period {grouping.network.notes['period']}: {check.detail}"
                    check = check._replace(detail="" if check.holds else period)
                if check.name not in checks or checks[check.name].holds:
                    checks[check.name] = check
        return checks.values()

    def table(self, run: Run) -> dict[str, Sequence[Any]]:
        ids, groupings = run.network.ids, self.groupings(run)
        columns: dict[str, Sequence[Any]] = {}
        if self._calendar:
            for note in "period", "start":
                columns[note] = [g.network.notes.get(note) for g in groupings for _ in ids]
        columns["id"] = ids * len(groupings)
        columns["group"] = [label for labels in matched_labels(groupings) for label in labels]
        if self._calendar:
            columns["present"] = [here for g in groupings for here in g.present.tolist()]
        members = [g.results.get(id) for g in groupings for id in ids]
        for place, name in enumerate(self.params.mean_of):
            rows = zip(members, columns["group"], strict=True)
            columns[f"mean_{name}"] = [m.means[place] if m and group else None for m, group in rows]
        return columns

    def measures(self, run: Run) -> dict[str, Any]:
        groupings = [grouping for grouping in self.groupings(run) if grouping.is_complete]
        if not groupings:
            return {}
        if self._calendar:
            return measures_of_periods(groupings, self.params)
        return measures_of(groupings[0], self.params)

    def figures(self, run: Run) -> Iterable[Figure]:
        """With periods, the convergence is that of the first."""
        end = self._calendar.ends[0] if self._calendar and self._calendar.ends else run.rounds
        yield from convergence([event for event in run.logged if event.round <= end])
        if groupings := [grouping for grouping in self.groupings(run) if grouping.is_complete]:
            yield periods_figure(groupings) if self._calendar else sizes_figure(groupings[0])

    @classmethod
    def audit(cls) -> Iterable[Any]:
        from algorithms.spectral.audit import PROBES

        return PROBES

    @classmethod
    def sweep_figures(cls, rows: Rows) -> Iterable[Figure]:
        return growth_figures(rows)


def _attribute(network: Network, key: str, typed: str) -> str:
    """The attribute that a scenario means, which may spell it as the node table's header does."""
    from netsim.topology import attribute_name

    for name in typed, attribute_name(typed):
        if name in network.attrs:
            return name
    raise InputError(
        f"{key}: no node has an attribute {typed!r}",
        remedy=f"The attributes are: {', '.join(network.attrs) or 'none'}.",
    )


def _require_numbers(network: Network, name: str, least: float) -> None:
    for id, value in zip(network.ids, network.attrs.get(name, ()), strict=False):
        is_number = isinstance(value, Real | np.bool_)
        if value is not None and not (is_number and least <= value <= _LARGEST):
            raise InputError(
                f"node {id!r} has {name} {value!r}",
                remedy=f"Give a number from {least:g} to {_LARGEST:g}, or no value.",
            )
