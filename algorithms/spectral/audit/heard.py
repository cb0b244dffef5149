"""The terms of a linear iteration as a view has them, and the fit of a neighbour's row to them."""

from typing import NamedTuple

import numpy as np

from algorithms.spectral.group import Floats
from algorithms.spectral.params import Params
from netsim import Id
from netsim.audit import Member, View


class Heard(NamedTuple):
    """One unbroken run of rounds."""

    start: int
    phones: list[Id]
    """The member itself comes first."""
    values: Floats
    """By round, entry of the vector and phone."""


class Fit(NamedTuple):
    rows: Floats
    """By phone: the weight that it gives each of the others."""
    variance: Floats
    """By phone: that of the weight which it gives the member."""


def settings_of(view: View) -> Params:
    """A pandemic keeps the keys of its grouping apart."""
    settings: Params = getattr(view.params, "groups", view.params)
    return settings


def stretches(member: Member, vectors: bool) -> list[tuple[int, int]]:
    """The first round and the length of each unbroken run of the member's own terms."""
    found = []
    for sender, rounds, values in member.terms:
        if sender == member.id and (values.ndim > 1) == vectors:
            runs = np.split(rounds, np.flatnonzero(np.diff(rounds) != 1) + 1)
            found += [(int(run[0]), len(run)) for run in runs]
    return sorted(found)


def heard_in(view: View, member: Member, start: int, length: int) -> Heard:
    """With the terms that other members got, if they iterated with this one or its neighbours."""
    own = _terms_of(member, start, length)
    columns = {member.id: own[member.id], **own}
    for other in view.members:
        if other is not member and own.keys() & (theirs := _terms_of(other, start, length)).keys():
            columns |= theirs
    return Heard(start, list(columns), np.stack(list(columns.values()), axis=-1))


def _terms_of(member: Member, start: int, length: int) -> dict[Id, Floats]:
    found = {}
    for sender, rounds, values in member.terms:
        first = start + (sender != member.id)
        low, high = rounds.searchsorted((first, first + length))
        if high - low == length:
            found[sender] = values[low:high].reshape(length, -1)
    return found


def walked_in(values: Floats, coefficients: Floats) -> Floats:
    """Undo the recurrence: what each phone's weighted sum came to, in all rounds but the last."""
    a, b, c = coefficients[: len(values) - 1].T[:, :, None, None]
    before = np.concatenate([np.zeros_like(values[:1]), values[:-2]])
    walked: Floats = (values[1:] - b * values[:-1] - c * before) / a
    return walked


def fit_rows(values: Floats, sums: Floats) -> Fit:
    """The least-squares weights that each phone gives to the differences from those heard.

    Both arguments have a row for each equation, and a column for each phone. The neighbours of a
    phone that the view does not hear act as noise; where there are none, the fit is exact.
    """
    spread = values.std(axis=1, keepdims=True)
    # Differences that have shrunk to the size of rounding errors say nothing.
    usable = spread[:, 0] > 1e-9 * np.abs(values).max(axis=1)
    values, sums = values[usable] / spread[usable], sums[usable] / spread[usable]
    # Every phone's differences span the same space, so one solution serves them all.
    differences = values[:, 1:] - values[:, :1]
    inverse = np.linalg.pinv(differences, rcond=1e-10)
    weights = inverse @ sums
    rows = np.vstack([-weights.sum(axis=0), weights]).T
    np.fill_diagonal(rows, 0)
    spare = len(differences) - len(weights)
    noise = ((sums - differences @ weights) ** 2).sum(axis=0) / spare if spare > 0 else np.inf
    return Fit(rows, noise * np.full(len(rows), (inverse.sum(axis=0) ** 2).sum()))
