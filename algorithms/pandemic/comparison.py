"""Policies compared over a sweep's rows, each at the best of the settings that were tried.

Nothing is interpolated: stamping an outbreak out can cost less than half-hearted control, so what
lies between two settings need not lie between their results.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from algorithms.pandemic.diary import Floats
from netsim import Estimate, Rows
from netsim.figures import Figure, Lines, Series, Table

GOAL = 0.2
"""The share of people to which infections are to be held."""
_BUDGETS = (0.05, 0.1, 0.2, 0.4)
"""Days restricted, as shares of the run's length."""
_RESAMPLES = 2000
_DIALS = {f"protocol.{key}" for key in ("threshold", "hold", "tracing.days", "tracing.minutes")}
_NAMING = {"policy", "protocol.policy"}
_OUTCOMES = {
    "% infected": ("share_infected", 100),
    "severe cases": ("severe_cases", 1),
    "days restricted": ("days_restricted", 1),
    "% died out": ("died_out", 100),
    "messages per phone-day": ("messages_per_phone_day", 1),
    "bytes per phone-day": ("bytes_per_phone_day", 1),
}


class Tuning(NamedTuple):
    """One policy's settings, and their means in the sweep (column 0) and in resamples of it."""

    settings: list[Rows]
    days: Floats
    infected: Floats

    def days_to_hold(self) -> Floats:
        least: Floats = np.where(self.infected <= GOAL, self.days, np.inf).min(axis=0)
        return least

    def infected_within(self, budget: float) -> Floats:
        least: Floats = np.where(self.days <= budget, self.infected, np.inf).min(axis=0)
        return least

    @property
    def best(self) -> Rows:
        """The cheapest setting that meets the goal, or else the one that comes nearest."""
        missed_by = np.maximum(self.infected[:, 0] - GOAL, 0)
        return self.settings[int(np.lexsort((self.days[:, 0], missed_by))[0])]


def compare(rows: Rows) -> Iterator[Figure]:
    """Axes that tune a policy are searched for its best. Any other makes a comparison apart."""
    rows = rows.finished
    dials = [a for a in rows.axes if a in _DIALS or any(a not in row for row in rows)]
    conditions = [axis for axis in rows.axes if axis not in {*dials, *_NAMING}]
    for values, alike in rows.by(*conditions).items():
        where = ", ".join(f"{axis}: {v}" for axis, v in zip(conditions, values, strict=True))
        if tunings := _tunings(alike):
            yield from _figures(tunings, dials, f" ({where})" if where else "")


def _tunings(rows: Rows) -> dict[str, Tuning]:
    """Over the repetitions that every setting finished, resampled together to keep the pairs."""
    settings = rows.by("setting").values()
    shared = sorted(set.intersection(*(set(each.column("repetition")) for each in settings)))
    if not shared:
        return {}
    count = len(shared)
    picks = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    shares = np.vstack([np.ones(count), picks]).T / count
    paired = sorted((r for r in rows if r["repetition"] in shared), key=lambda r: r["repetition"])
    tunings = {}
    for (name,), own in Rows(paired).by("policy").items():
        tried = list(own.by("setting").values())
        days, infected = (
            np.array([each.column(column) for each in tried]) @ shares
            for column in ("days_restricted", "share_infected")
        )
        tunings[str(name)] = Tuning(tried, days, infected)
    return tunings


def _figures(tunings: Mapping[str, Tuning], dials: list[str], where: str) -> Iterator[Figure]:
    reference = "districts" if "districts" in tunings else next(iter(tunings))
    best = {name: tuning.best for name, tuning in tunings.items()}
    yield Lines(
        title=f"Infections against days restricted{where}",
        caption="Each policy's settings that no other of its own beats on both counts. "
        "Lower left is better. Means over repetitions.",
        series=[_trade_off(name, tuning) for name, tuning in tunings.items()],
        x_label="days restricted per person",
        y_label="% of people infected",
    )
    columns: dict[str, list[str]] = {"policy": list(best)}
    columns["setting"] = [_setting(rows, dials) for rows in best.values()]
    for title, (key, unit) in _OUTCOMES.items():
        columns[title] = [
            str(Estimate(unit * mean, unit * low, unit * high, runs))
            for mean, low, high, runs in (rows.mean(key) for rows in best.values())
        ]
    columns[f"days against {reference}"] = [
        _saving(tuning, tunings[reference]) for tuning in tunings.values()
    ]
    yield Table(
        title=f"Holding infections to {GOAL:.0%}{where}",
        caption="Each policy's cheapest setting that does so on average, or else its nearest. "
        "Intervals are 95%. Those of the last column resample the repetitions and tune again: "
        f"+∞ is where the policy then misses, and -100 where {reference} does.",
        columns={title: column for title, column in columns.items() if any(column)},
    )
    if len(tunings) > 1:
        yield _at_equal_days(tunings, reference, where)
    for condition in "infectious", "restricted":
        curves = (_daily(name, rows, f"daily.{condition}") for name, rows in best.items())
        if series := [curve for curve in curves if len(curve.x)]:
            yield Lines(
                title=f"People {condition} at each policy's best setting{where}",
                series=series,
                x_label="day",
                y_label=f"% of people {condition}",
            )


def _trade_off(name: str, tuning: Tuning) -> Series:
    days, infected = tuning.days[:, 0], tuning.infected[:, 0]
    order = np.lexsort((infected, days))
    least_so_far = np.minimum.accumulate(infected[order])
    unbeaten = order[np.diff(least_so_far, prepend=np.inf) < 0]
    return Series(name, days[unbeaten], 100 * infected[unbeaten])


def _daily(name: str, rows: Rows, column: str) -> Series:
    days = zip(*(row.get(column, ()) for row in rows), strict=False)
    estimates = np.array([Estimate.of(day)[:3] for day in days]).reshape(-1, 3)
    return Series(name, np.arange(len(estimates)), *(100 * estimates.T).clip(0, 100))


def _at_equal_days(tunings: Mapping[str, Tuning], reference: str, where: str) -> Table:
    others = [name for name in tunings if name != reference]
    length = tunings[reference].settings[0][0]["days"]
    columns: dict[str, Any] = {"policy": others}
    for budget in (share * length for share in _BUDGETS):
        least = {name: tuning.infected_within(budget) for name, tuning in tunings.items()}
        # Doing nothing is within every budget.
        idle = least.get("nothing", np.inf)
        least = {name: np.minimum(infected, idle) for name, infected in least.items()}
        cell = partial(_interval, np.subtract, "")
        columns[f"{budget:g} days"] = [cell(least[name], least[reference]) for name in others]
    return Table(
        title=f"Infections against {reference} at equal days restricted{where}",
        caption="The paired difference in percentage points, each policy at its best setting "
        "within the budget, with a 95% bootstrap interval. Empty where either has none.",
        columns=columns,
    )


def _saving(own: Tuning, reference: Tuning) -> str:
    days, theirs = own.days_to_hold(), reference.days_to_hold()
    if np.isinf(days[0]):
        return f"misses {GOAL:.0%}"
    if own is reference:
        return ""
    if np.isinf(theirs[0]):
        return f"holds {GOAL:.0%}"
    return _interval(lambda a, b: a / b - 1, "%", days, theirs)


def _interval(gap: Callable[[Floats, Floats], Floats], unit: str, a: Floats, b: Floats) -> str:
    with np.errstate(all="ignore"):
        gaps = 100 * gap(a, b)
    if not np.isfinite([a[0], b[0], gaps[0]]).all():
        return ""
    low, high = np.nanquantile(gaps, [0.025, 0.975], method="nearest")
    spread = f" ({low:+z.0f} to {high:+z.0f})" if high > low + 1e-6 else ""
    return f"{gaps[0]:+z.0f}{unit}{spread}".replace("inf", "∞")


def _setting(rows: Rows, dials: list[str]) -> str:
    return ", ".join(f"{d.rpartition('.')[2]} {rows[0][d]}" for d in dials if d in rows[0])
