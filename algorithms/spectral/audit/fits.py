"""Least-squares fits of a neighbour's mass to a solver's ordinary messages.

Each gives masses in the solver's units, in which the component's mean risk is 1.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from algorithms.spectral.audit.heard import Fit, Heard, fit_rows, heard_in, stretches, walked_in
from algorithms.spectral.audit.sums import decisions
from algorithms.spectral.bisection.accelerated import Step, _chebyshev
from algorithms.spectral.group import Floats, Units
from netsim import Id
from netsim.audit import Member, View

_MOST_PASSES = 30
_MOST_ROUNDS = 50
_SPREAD = 0.3
"""How far degrees are taken to lie from their mean, relatively, before a fit says more."""


def accelerated_masses(view: View, member: Member, units: Units) -> Iterator[tuple[Id, float]]:
    """A pass starts from a phone's residual over its degree d, which is K z / d - θ z δ / d.

    Its z follows from its terms and the root's steps, and K z / d nearly so. That leaves δ / d,
    and d is the weight of the shared link over the weight that the phone's row gives it.
    """
    steps = [letter.payload.value for letter in decisions(member, Step)][:_MOST_PASSES]
    steps = steps[: next((n + 1 for n, step in enumerate(steps) if step.converged), len(steps))]
    runs = [heard_in(view, member, *run) for run in stretches(member, True)[: len(steps)]]
    if len(runs) < 2 or any(run.phones != runs[0].phones for run in runs):
        return
    z = runs[0].values[0]
    passes = [runs[0].values[1:], *(run.values for run in runs[1:])]
    sources = [1.5 * terms[0] for terms in passes]
    # What the walk adds to each term: minus K / d of it.
    changes = [
        walked_in(terms, _chebyshev(len(terms))) - source - terms[:-1]
        for terms, source in zip(passes, sources, strict=True)
    ]
    fit = fit_rows(
        np.vstack([z, *(np.concatenate(terms[:-1]) for terms in passes)]),
        np.vstack([-sources[0], *map(np.concatenate, changes)]),
    )
    laplacian = np.diag(fit.rows.sum(axis=1)) - fit.rows

    # K z / d and K p / d, each as a constant above a multiple of δ / d.
    block, p = len(z), np.zeros_like(z)
    kz, kp = np.stack([sources[0], p]), np.zeros((2, *z.shape))
    slopes, gaps = [], []
    for (terms, _), change, source, step in zip(
        pairwise(passes), changes, sources[1:], steps, strict=False
    ):
        w, (of_z, of_p, of_w) = terms[-1], np.split(step.mix[:, :block].T, 3, axis=1)
        z, p = np.split(step.mix.T @ (np.vstack([z, p, w]) - step.center[:, None]), 2)
        next_kz = np.stack([source, step.values[:, None] * z])
        next_kp = next_kz - of_z @ kz
        kw = np.linalg.pinv(of_w) @ (next_kp - of_p @ kp)
        likely_kw = (w - terms[-2]) @ laplacian.T - change[-1]
        error = np.linalg.norm(w - terms[-2], axis=1, keepdims=True) + 1e-300
        slopes.append(kw[1] / error)
        gaps.append((likely_kw - kw[0]) / error)
        kz, kp = next_kz, next_kp
    slope, gap = np.vstack(slopes), np.vstack(gaps)
    per_degree = (slope * gap).sum(axis=0) / (slope * slope).sum(axis=0)
    masses = per_degree * _divisors(member, runs[0], fit, units)
    yield from zip(runs[0].phones, masses.tolist(), strict=True)


def power_masses(view: View, member: Member, units: Units) -> Iterator[tuple[Id, float]]:
    """A phone's row weighs each link by σ / δ. The member's own terms show each stretch's gain."""
    own_mass = member.attrs.get("risk", 1) / units.risk
    values, sums, first = [], [], None
    for start, length in stretches(member, False)[:_MOST_PASSES]:
        heard = heard_in(view, member, start, min(length, _MOST_ROUNDS))
        if heard.phones != (first := first or heard).phones:
            break
        x, links = heard.values[:, 0], _links(member, heard) / (units.degree * own_mass)
        own = np.column_stack([(x[:-1] - x[:-1, :1]) @ links, x[:-1, 0]])
        (gain, kept), _, rank, _ = np.linalg.lstsq(own, x[1:, 0], rcond=1e-8)
        if rank == 2:
            values.append(x[:-1])
            sums.append((x[1:] - np.rint(kept) * x[:-1]) / gain)
    if first and values:
        masses = _divisors(member, first, fit_rows(np.vstack(values), np.vstack(sums)), units)
        yield from zip(first.phones, masses.tolist(), strict=True)


def _links(member: Member, heard: Heard) -> Floats:
    weights = member.weights(heard.start)
    return np.array([weights.get(phone, 0.0) for phone in heard.phones])


def _divisors(member: Member, heard: Heard, fit: Fit, units: Units) -> Floats:
    """What each phone divides its link weights by, as far as its link to the member shows.

    Where a phone has many contacts the fit is noisy, and leans on the component's mean.
    """
    links = _links(member, heard) / units.degree
    usual = np.minimum(links, 1)
    trust = 1 / (1 + fit.variance / (_SPREAD * usual) ** 2)
    divisors: Floats = links / np.maximum(usual + trust * (fit.rows[:, 0] - usual), usual / 4)
    return divisors
