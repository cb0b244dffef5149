"""What a phone can work out about its neighbours' test results, beside their risk and group."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from hashlib import shake_128

import numpy as np

from algorithms.pandemic.counting import _DAYS_AT_ONCE, _HALF, Subtotal, Total
from algorithms.pandemic.diary import Floats
from algorithms.pandemic.phone import Alert, Positive
from algorithms.spectral import audit as grouping
from algorithms.spectral.audit.groups import fellows
from algorithms.spectral.audit.sums import Opener, latest
from netsim import Id
from netsim.audit import Finding, Letter, Member, Probe, Truth, View
from netsim.parts import Down, Seed, Up


def estimate_status(view: View) -> dict[Id, Floats]:
    """For each neighbour and day: the chance that it has recently tested positive."""
    params = view.params
    if not any(member.inbox for member in view.members):
        return {}  # Under an authority the phones take no part.
    window = params.testing.window
    chances: dict[Id, Floats] = {id: np.full(params.days, np.nan) for id in view.neighbors}
    exact: list[tuple[Id, slice, float]] = []
    for member in view.members:
        for day, phones, chance, count in _counts(view, member):
            for id in chances.keys() & phones:
                chances[id][day] = chance
                if count == 1 or chance == 1:
                    exact.append((id, slice(day, day + 1), chance))
    for _, sender, _, alert in view.received(Alert):
        exact.append((sender, slice(alert.stamp, alert.stamp + window), 1))
    if chances:
        # For a neighbour outside the group, the best guess is what those inside suggest.
        known = np.ma.masked_invalid(list(chances.values()))
        usual = known.mean(axis=0).filled(0).clip(max=0.5)
        chances = dict(zip(chances, np.where(known.mask, usual, known.data), strict=True))
    for id, days, chance in exact:
        if id in chances:
            chances[id][days] = chance
    return chances


def _counts(view: View, member: Member) -> Iterator[tuple[int, set[Id], float, int]]:
    """A day, some neighbours, and the share of cases among so many phones that include them."""
    opener, answers = Opener(view, member), member.letters(Total)
    agreed, window = member.sent(Seed), view.params.testing.window
    own_tests = [letter.payload.day for letter in member.received(Positive)]
    received = _by_day(member.received(Subtotal), answers)
    passed_up = _by_day([up for each in view.members for up in each.sent(Subtotal)], answers)
    groups: dict[int, tuple[int, set[Id], set[Id]]] = {}
    totals = {letter.payload.stamp: letter for letter in answers}
    for day, (round, _, _, total) in totals.items():
        seeds = latest(agreed, round)
        assert seeds
        if seeds.round not in groups:
            groups[seeds.round] = (
                day,
                fellows(member, seeds.round),
                _abstaining(member, seeds.round),
            )
        first_day, group, abstaining = groups[seeds.round]
        own = member.id not in abstaining and any(0 <= day - on < window for on in own_tests)
        others = opener.tree_size(round) - 1
        yield day, group - abstaining, (total.cases - own) / others, others
        pad = partial(_pad, first_day, day)
        found = opener.open(received[day], passed_up[day], lambda up: up.masked, pad, _HALF)
        for senders, phones, cases in sorted(found, key=lambda opened: -opened.phones):
            if not abstaining.issuperset(senders):
                yield day, set(senders) - abstaining, cases % 2**_HALF / phones, phones


def _abstaining(member: Member, round: int) -> set[Id]:
    """Itself and those of its children that keep their flags, by the sum that follows the seeds."""
    down = next(each.payload for each in member.letters(Down) if each.round >= round)
    ups = {
        up.sender: up.payload.value for up in member.letters(Up) if up.payload.stamp == down.stamp
    }
    subtotal, below = ups.pop(member.id, down.value), sum(ups.values())
    ways = sum(map(bool, [*ups.values(), down.value - below]))
    abstains = {id: not covered for id, covered in ups.items()}
    abstains[member.id] = subtotal == below and ways < 2
    return {id for id in abstains if abstains[id]}


def _by_day(letters: list[Letter], totals: list[Letter]) -> defaultdict[int, list[Letter]]:
    """A subtotal belongs to the day of the next total."""
    days = defaultdict(list)
    for letter in letters:
        place = bisect_left(totals, letter.round, key=lambda total: total.round)
        for total in totals[place : place + 1]:
            days[total.payload.stamp].append(letter)
    return days


def _pad(first_day: int, day: int, seed: bytes) -> int:
    """Pads are drawn for a stretch of days at once, and used from the end."""
    used = (day - first_day) % _DAYS_AT_ONCE
    drawn = shake_128(seed + b"day %d" % (day - used)).digest(8 * (_DAYS_AT_ONCE - used))
    return int.from_bytes(drawn[-8:], "little")


def score_status(chances: dict[Id, Floats], view: View, truth: Truth) -> Iterator[Finding]:
    if not chances:
        return
    run, params = truth.run, view.params
    found_on = run.protocol.outbreak.found_on  # type: ignore[attr-defined]
    since = np.arange(params.days) - found_on[[run.network.index[id] for id in chances], None]
    true = (since >= 0) & (since < params.testing.window)
    guessed = np.array(list(chances.values()))
    if not true.any() or true.all():
        return
    about, certain = "a neighbour's positive test", guessed == 1
    # A false claim counts as a miss.
    cases = (true | certain).any(axis=1).sum()
    known = (true & certain).any(axis=1).sum() / cases
    yield Finding(about, "alerts and opened subtotals", "share known for certain", known, 0, cases)
    method = "and the group's count"
    yield Finding(
        about, method, "AUC over days", _auc(guessed[true], guessed[~true]), 0.5, true.sum()
    )
    # On one day the course of the epidemic, which is public, tells nothing.
    for day in np.flatnonzero(true.any(axis=0) & ~true.all(axis=0)):
        today, positive = guessed[:, day], true[:, day]
        score = _auc(today[positive], today[~positive])
        yield Finding(about, method, "AUC within a day", score, 0.5, positive.sum())


def _auc(positives: Floats, negatives: Floats) -> float:
    """The chance that a positive ranks above a negative, with ties as a half."""
    ordered = np.sort(negatives)
    below = ordered.searchsorted(positives, "left") + ordered.searchsorted(positives, "right")
    return float(below.mean() / (2 * len(ordered)))


PROBES = *grouping.PROBES, Probe(estimate_status, score_status)
