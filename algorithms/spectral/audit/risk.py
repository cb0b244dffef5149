"""A neighbour's risk band: which of the six weights of the paper's Table 2 is nearest its risk."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations_with_replacement
from math import inf, isclose, log
from statistics import mode
from typing import Any

import numpy as np

from algorithms.contacts.risk import age_risk
from algorithms.spectral.audit.fits import accelerated_masses, embedding_masses, power_masses
from algorithms.spectral.audit.sums import Opener, decisions, opened_sums
from algorithms.spectral.bisection.printed import Risk
from algorithms.spectral.group import Units
from netsim import Id
from netsim.audit import Finding, Member, Truth, View
from netsim.parts import WIDE

BANDS = sorted({age_risk(years) for years in range(100)})
_MOST_IN_A_TOTAL = 4
_NEAR = 0.02
"""A solution of too few equations is noise, unless it lands this near to a band."""

Estimates = dict[str, dict[Id, float]]


def band_of(risk: float) -> float:
    return min(BANDS, key=lambda band: abs(log(risk / band)))


def estimate_risks(view: View) -> Estimates:
    """By method, the surest first: a band for each neighbour about which it has something."""
    grouping = getattr(view.params, "groups", view.params)  # A pandemic has these keys apart.
    if grouping.solver == "printed":
        return {"sent in clear": _bands((s, m.risk) for _, s, _, m in view.received(Risk))}
    totals: list[tuple[Id, float]] = []
    fitted: list[tuple[Id, float]] = []
    is_exact = grouping.grouping == "communities"
    fit = {"accelerated": accelerated_masses, "power": power_masses}[grouping.solver]
    for member in view.members:
        for census in decisions(member, Units)[:1]:
            units = census.payload.value
            totals += _from_census(view, member, units, census.round)
            with np.errstate(all="ignore"):
                masses = (embedding_masses if is_exact else fit)(view, member, units)
                fitted += [(id, mass * units.risk) for id, mass in masses if 0 < mass < inf]
    if is_exact:
        fitted = [(id, risk) for id, risk in fitted if isclose(risk, band_of(risk), rel_tol=_NEAR)]
    found = {"totals of a few phones": _bands(totals), "least-squares fit": _bands(fitted)}
    return found | {"both": _bands(fitted) | _bands(totals)}


def _bands(risks: Iterable[tuple[Id, float]]) -> dict[Id, float]:
    """The band that comes up most often for each phone."""
    votes: dict[Id, list[float]] = {}
    for id, risk in risks:
        votes.setdefault(id, []).append(band_of(risk))
    return {id: mode(bands) for id, bands in votes.items()}


def _from_census(
    view: View, member: Member, units: Units, round: int
) -> Iterator[tuple[Id, float]]:
    """Few sums of bands have two readings, so the total risk of a few phones gives their bands."""
    totals = [
        (opened.senders, opened.total[1], int(opened.total[2]))
        for decision, opened in opened_sums(view, member, Units, WIDE)
        if decision.round == round
    ]
    size = Opener(view, member).tree_size(round)
    others = units.risk * size - member.attrs.get("risk", 1)
    totals.append((list(member.weights(round)), others, size - 1))
    for phones, total, count in totals:
        if count == 1 and len(phones) == 1 and total > 0 and size > 2:
            yield phones[0], total
        elif 0 < count <= _MOST_IN_A_TOTAL:
            readings = combinations_with_replacement(BANDS, count)
            if bands := [b for each in readings if isclose(sum(each), total) for b in each]:
                yield from ((phone, mode(bands)) for phone in phones)


def score_risks(estimates: Estimates, view: View, truth: Truth) -> Iterator[Finding]:
    """Where a method has nothing, it makes the baseline's guess: the commonest band of all."""
    bands, commonest = truth.once(_true_bands)
    neighbors = [id for id in view.neighbors if id in bands]
    if neighbors:
        chance = sum(bands[id] == commonest for id in neighbors) / len(neighbors)
        for method, found in estimates.items():
            right = sum(found.get(id, commonest) == bands[id] for id in neighbors) / len(neighbors)
            about = "a neighbour's risk band"
            yield Finding(about, method, "share right", right, chance, len(neighbors))


def _true_bands(truth: Truth) -> tuple[dict[Id, float], Any]:
    network = truth.run.network
    risks = network.attrs.get("risk", ())
    band = {risk: band_of(risk) for risk in set(risks) - {None}}
    bands = {id: band[r] for id, r in zip(network.ids, risks, strict=False) if r is not None}
    counts = Counter(bands.values())
    return (bands, counts.most_common(1)[0][0]) if len(counts) > 1 else ({}, None)
