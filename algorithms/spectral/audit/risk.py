"""A neighbour's risk band: which of the six weights of the paper's Table 2 is nearest its risk."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import inf, log
from statistics import fmean, mode

import numpy as np

from algorithms.spectral.audit.fits import accelerated_masses, power_masses
from algorithms.spectral.audit.heard import settings_of
from algorithms.spectral.audit.sums import decisions
from algorithms.spectral.audit.totals import BANDS, from_cells, from_census, from_mean
from algorithms.spectral.bisection.printed import Risk
from algorithms.spectral.group import Units
from netsim import Id
from netsim.audit import Finding, Truth, View

Estimates = dict[str, dict[Id, float]]


def band_of(risk: float) -> float:
    return min(BANDS, key=lambda band: abs(log(risk / band)))


def estimate_risks(view: View) -> Estimates:
    """By method, the fullest last: a band for each neighbour about which it has something."""
    if told := view.received(Risk):
        return {"sent in clear": _bands((sender, each.risk) for _, sender, _, each in told)}
    firsts = [(member, each) for member in view.members for each in decisions(member, Units)[:1]]
    if not firsts:
        return {}
    readers, settings = (from_census, from_mean, from_cells), settings_of(view)
    totals = _bands(pair for first in firsts for read in readers for pair in read(view, *first))
    if settings.grouping == "communities":  # Its terms hold no risk, so there is nothing to fit.
        return {"totals of a few phones": totals}
    fit = power_masses if settings.solver == "power" else accelerated_masses
    with np.errstate(all="ignore"):
        fitted = _bands(
            (id, mass * census.payload.value.risk)
            for member, census in firsts
            for id, mass in fit(view, member, census.payload.value)
        )
    return {"totals of a few phones": totals, "least-squares fit": fitted, "both": fitted | totals}


def _bands(risks: Iterable[tuple[Id, float]]) -> dict[Id, float]:
    """The band that comes up most often for each phone."""
    votes = defaultdict(list)
    for id, risk in risks:
        if 0 < risk < inf:
            votes[id].append(band_of(risk))
    return {id: mode(bands) for id, bands in votes.items()}


def score_risks(estimates: Estimates, view: View, truth: Truth) -> Iterator[Finding]:
    """Where a method has nothing, it makes the baseline's guess: the commonest band of all."""
    bands, commonest = truth.once(_true_bands)
    neighbors = [id for id in view.neighbors if id in bands]
    if not (neighbors and estimates):
        return
    about, cases = "a neighbour's risk band", len(neighbors)
    counts = Counter(bands[id] for id in neighbors)
    for method, found in estimates.items():
        right = Counter(bands[id] for id in neighbors if found.get(id, commonest) == bands[id])
        chance = counts[commonest] / cases
        yield Finding(about, method, "share right", right.total() / cases, chance, cases)
    # Where one band is very common, a method can learn much and still be right less often.
    score = fmean(right[band] / count for band, count in counts.items())
    chance = (commonest in counts) / len(counts)
    yield Finding(about, method, "share right, mean by band", score, chance, cases)


def _true_bands(truth: Truth) -> tuple[dict[Id, float], float]:
    network = truth.run.network
    risks = network.attrs.get("risk", ())
    band = {risk: band_of(risk) for risk in set(risks) - {None}}
    bands = {id: band[r] for id, r in zip(network.ids, risks, strict=False) if r is not None}
    counts = Counter(bands.values())
    return (bands, counts.most_common(1)[0][0]) if len(counts) > 1 else ({}, 0)
