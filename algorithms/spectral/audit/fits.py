"""Least-squares fits of a neighbour's mass to a solver's ordinary messages.

Each gives masses in the solver's units, in which the component's mean risk is 1.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from algorithms.spectral.audit.heard import Heard, fit_rows, heard_in, stretches, walked_in
from algorithms.spectral.audit.sums import Opener, decisions, opened_sums
from algorithms.spectral.bisection.accelerated import Step, _chebyshev
from algorithms.spectral.communities.embedding import _NUMBERS, Axes, _low_pass
from algorithms.spectral.group import Floats, Units
from netsim import Id
from netsim.audit import Member, View

_MOST_PASSES = 30
_MOST_ROUNDS = 50
_MOST_UNKNOWNS = 100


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
    rows = fit_rows(
        np.vstack([z, *(np.concatenate(terms[:-1]) for terms in passes)]),
        np.vstack([-sources[0], *map(np.concatenate, changes)]),
    )
    laplacian = np.diag(rows.sum(axis=1)) - rows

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
    masses = per_degree * _degrees(member, runs[0], rows) / units.degree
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
        rows = fit_rows(np.vstack(values), np.vstack(sums))
        masses = _degrees(member, first, rows) / units.degree
        yield from zip(first.phones, masses.tolist(), strict=True)


def embedding_masses(view: View, member: Member, units: Units) -> Iterator[tuple[Id, float]]:
    """Risk enters only a masked sum, but its outcome gives equations in the phones' masses.

    They can be solved where the view hears all phones of the sum, and these are few enough.
    """
    runs, opener = stretches(member, True), Opener(view, member)
    subtotals = list(opened_sums(view, member, Axes, _NUMBERS))
    for decision in decisions(member, Axes):
        before = [run for run in runs if run[0] < decision.round]
        if not before or decision.round > sum(before[-1]) + before[-1][1]:
            return  # Its terms were not kept.
        heard = heard_in(view, member, *before[-1])
        is_whole = len(heard.phones) == opener.tree_size(decision.round)
        opened = [each for letter, each in subtotals if letter is decision]
        opened = [each for each in opened if each.phones < len(heard.phones)]
        if len(heard.phones) > _MOST_UNKNOWNS or not (is_whole or opened):
            continue
        x = heard.values
        changes = walked_in(x, _low_pass(len(x) - 1)) - x[:-1]
        rows = fit_rows(np.concatenate(x[:-1]), np.concatenate(changes))
        degrees = _degrees(member, heard, rows) / units.degree
        solutions = [_from_moments(x[-1], each.total) for each in opened]
        if is_whole:
            own = member.attrs.get("risk", 1) / units.risk * degrees[0]
            solutions.append(own * _from_axes(x[-1], rows, degrees, decision.payload.value))
        for masses in solutions:
            yield from zip(heard.phones, (masses / degrees).tolist(), strict=True)


def _from_moments(v: Floats, total: Floats) -> Floats:
    """A subtotal begins with Σ m [1 v]ᵀ [1 v]."""
    factors = np.vstack([np.ones(v.shape[1]), v])
    left, right = np.triu_indices(len(factors))
    return _solve(factors[left] * factors[right], total[: len(left)])


def _from_axes(v: Floats, rows: Floats, degrees: Floats, axes: Axes) -> Floats:
    """Masses relative to the member's, from the centre and from each vector's Ritz condition."""
    centred = v - axes.center[:, None]
    equations = [centred]
    for entries in axes.mix.T @ centred:
        k = degrees * (rows.sum(axis=1) * entries - rows @ entries)
        equations.append(entries * centred - (centred @ k / (entries @ k))[:, None])
    known = np.vstack([each for each in equations if np.isfinite(each).all()])
    return np.append(1, _solve(known[:, 1:], -known[:, 0]))


def _solve(matrix: Floats, right: Floats) -> Floats:
    scale = np.abs(matrix).max(axis=1) + 1e-300
    solution: Floats = np.linalg.lstsq(matrix / scale[:, None], right / scale, rcond=1e-14)[0]
    return solution


def _links(member: Member, heard: Heard) -> Floats:
    weights = member.weights(heard.start)
    return np.array([weights.get(phone, 0.0) for phone in heard.phones])


def _degrees(member: Member, heard: Heard, rows: Floats) -> Floats:
    """What each phone divides its link weights by, as far as the link to the member shows."""
    links = _links(member, heard)
    degrees: Floats = links / rows[:, 0]
    degrees[0] = links.sum()
    return degrees
