"""What one run cost and what it saved."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from algorithms.pandemic.outbreak import Outbreak
from algorithms.pandemic.people import NEVER
from algorithms.pandemic.population import Ints
from algorithms.pandemic.worlds import Circles
from netsim import Run
from netsim.figures import Figure, Lines, Series

_SMALL_OUTBREAK = 0.1
_EARLY = 0.05


def measures_of(outbreak: Outbreak) -> dict[str, Any]:
    people, infected_on = outbreak.people, outbreak.infected_on
    infected = infected_on < NEVER
    infections = int(infected.sum())
    stayed_small = infections - outbreak.first_cases < _SMALL_OUTBREAK * people.size
    return {
        "share_infected": infections / people.size,
        "days_restricted": sum(outbreak.restricted) / people.size,
        "severe_cases": float(people.risk(infected_on)[infected].sum()),
        "infections": infections,
        "died_out": not _ongoing(outbreak) and stayed_small,
        "reproduction_number": _early_offspring(outbreak),
    }


def details_of(outbreak: Outbreak) -> dict[str, Any]:
    """These come last, since a terminal shows only the first measures."""
    shares = daily_shares(outbreak)
    return {
        "days": outbreak.day,
        "person_days_restricted": sum(outbreak.restricted),
        "infected_at_end": _ongoing(outbreak),
        "transmission_per_hour": outbreak.transmission,
        "contact_time": outbreak.diary.description,
        "daily": {name: shares[name].tolist() for name in ("infectious", "restricted")},
    }


def grouping_measures(groupings: Sequence[Circles]) -> dict[str, Any]:
    first, *later = groupings
    sizes = np.bincount(groupings[-1].labels)
    measures: dict[str, Any] = {
        "groups": len(sizes),
        "largest_group": int(sizes.max()),
        "abstaining_phones": int(groupings[-1].abstains.sum()),
        "rounds_of_first_grouping": first.rounds,
    }
    if later:
        mean = float(np.mean([circles.rounds for circles in later]))
        measures["rounds_per_regrouping"] = mean
        measures["rounds_saved_per_regrouping"] = first.rounds - mean
    return measures


def traffic_measures(run: Run, days: int) -> dict[str, Any]:
    phone_days = len(run.network) * days
    watching = run.traffic.by_state.get("watch")
    return {
        "messages_per_phone_day": run.messages / phone_days,
        "bytes_per_phone_day": run.bytes / phone_days,
        "share_of_bytes_for_grouping": 1 - (watching.bytes / run.bytes if watching else 1),
    }


def daily_shares(outbreak: Outbreak) -> dict[str, Any]:
    """The share of people in each condition on each day."""

    def by_then(days: Ints) -> Ints:
        return np.bincount(days[days < outbreak.day], minlength=outbreak.day).cumsum()

    infected, infectious = by_then(outbreak.infected_on), by_then(outbreak.infectious_on)
    recovered = by_then(outbreak.recovered_on)
    counts = {
        "susceptible": outbreak.people.size - infected,
        "exposed": infected - infectious,
        "infectious": infectious - recovered,
        "recovered": recovered,
        "restricted": np.array(outbreak.restricted),
    }
    return {name: count / outbreak.people.size for name, count in counts.items()}


def figures_of(outbreak: Outbreak) -> Iterator[Figure]:
    shares, days = daily_shares(outbreak), np.arange(outbreak.day)
    charts = {
        "The epidemic and the restrictions": ("susceptible", "recovered", "restricted"),
        "Current cases": ("exposed", "infectious"),
    }
    for title, names in charts.items():
        series = [Series(name, days, 100 * shares[name]) for name in names]
        yield Lines(title=title, series=series, x_label="day", y_label="% of people")
    over = outbreak.recovered_on <= outbreak.day
    if over.any():
        weeks, week, cases = np.unique(
            outbreak.infected_on[over] // 7, return_inverse=True, return_counts=True
        )
        means = np.bincount(week, outbreak.offspring[over]) / cases
        yield Lines(
            title="Realised reproduction number",
            caption="How many others a case infected on average, by the week of their infection.",
            series=[Series("cases that have recovered", 7 * weeks, means)],
            x_label="day",
            y_label="infections per case",
        )


def _ongoing(outbreak: Outbreak) -> int:
    return int(np.sum((outbreak.infected_on < NEVER) & (outbreak.recovered_on > outbreak.day)))


def _early_offspring(outbreak: Outbreak) -> float | None:
    """The mean number infected by the cases up to the day when 5% of people had been infected."""
    days = outbreak.infected_on
    last = np.quantile(days, _EARLY, method="lower")
    early = (days <= last) & (outbreak.recovered_on <= outbreak.day)
    return float(outbreak.offspring[early].mean()) if early.any() else None
