"""A neighbour's group, as far as it shows in the last grouping."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from math import comb
from statistics import fmean
from typing import Any

import numpy as np

from algorithms.spectral.audit.heard import heard_in, settings_of, stretches
from algorithms.spectral.audit.sums import decisions
from algorithms.spectral.bisection.accelerated import Step
from algorithms.spectral.communities.moves import Label, Stay
from algorithms.spectral.communities.sizes import Choice, Size
from algorithms.spectral.group import Floats, Side
from algorithms.spectral.phone import Regroup
from netsim import Id
from netsim.audit import Finding, Member, Truth, View
from netsim.parts import Echo, Ready, Wave

OWN = "own"
Labels = dict[Id, Hashable]


def estimate_groups(view: View) -> dict[Id, Labels]:
    """For each member, a label for each neighbour: `OWN`, or one that only tells others apart."""
    found = {}
    for member in view.members:
        labels: Labels = {id: (id,) for id in member.weights()}
        if settings_of(view).grouping == "bisection":
            labels |= _sides(member)
        labels |= _told_labels(member)
        last_term = max((s.rounds[-1] for s in member.terms if s.sender == member.id), default=-1)
        spans = member.letters((Ready, Side, Stay, Choice))
        if spans and spans[-1].round > last_term:
            labels |= dict.fromkeys(fellows(member), OWN)
        elif last_term >= 0:
            labels |= _by_signs(view, member)
        found[member.id] = labels
    return found


def fellows(member: Member, before: float = float("inf")) -> set[Id]:
    """The neighbours in the member's last tree: only they took part in building it."""
    letters = member.letters((Wave, Echo, Ready, Side, Stay, Choice))
    found: set[Id] = set()
    is_over = False
    for round, sender, receiver, message in letters:
        if round >= before:
            break
        if isinstance(message, Ready):
            is_over = True
            continue
        if is_over or not isinstance(message, Wave | Echo):
            found, is_over = set(), False
        if isinstance(message, Wave | Echo):
            found |= {sender, receiver}
    return found - {member.id}


def _told_labels(member: Member) -> Labels:
    """Of communities. Two that chose to join the same third are one, though no tree says so."""
    letters = member.letters((Label, Size, Choice))
    labels = {sender: told.label for _, sender, _, told in letters if told.label is not None}
    own = labels.pop(member.id, None)
    has_joined = letters and isinstance(letters[-1].payload, Choice)
    return {id: OWN if has_joined and label == own else label for id, label in labels.items()}


def _sides(member: Member) -> Labels:
    """The sides that each neighbour has told of, since the last grouping began."""
    began = max((letter.round for letter in member.received(Regroup)), default=0)
    sides: defaultdict[Id, tuple[int, ...]] = defaultdict(tuple)
    for round, sender, _, told in member.received(Side):
        if round > began:
            sides[sender] += (told.side,)
    return {**sides}


def _by_signs(view: View, member: Member) -> Labels:
    """A last bisection tells no sides, but the terms show the signs."""
    steps = [letter.payload.value for letter in decisions(member, Step)]
    alone = View([member], view.params, view.known)
    if steps:
        ends = [n + 1 for n, step in enumerate(steps[:-1]) if step.converged]
        steps = steps[max(ends, default=0) :]
        runs = [heard_in(alone, member, *run) for run in stretches(member, True)[-len(steps) :]]
        heard, held = runs[-1], np.vstack([runs[0].values[0], 0 * runs[0].values[0]])
        for run, step in zip(runs, steps, strict=False):
            held = step.mix.T @ (np.vstack([held, run.values[-1]]) - step.center[:, None])
        entries: Floats = held[0]
    else:
        start, length = stretches(member, False)[-1]
        heard = heard_in(alone, member, start + length - min(length, 2), min(length, 2))
        entries = heard.values[-1, 0]
        if settings_of(view).solver == "printed":
            with np.errstate(all="ignore"):
                entries = entries - heard.values[0, 0]
    same = ((entries > 0) == (entries[0] > 0)).tolist()
    return {id: OWN if here else "across" for id, here in zip(heard.phones, same, strict=True)}


def score_groups(estimates: dict[Id, Labels], view: View, truth: Truth) -> Iterator[Finding]:
    """Guessing gives the answer that is commoner in the whole network."""
    groups, mostly_inside, mostly_together = truth.once(_true_groups)
    for member in view.members:
        labels, own = estimates[member.id], groups.get(member.id)
        others = [id for id in member.weights() if id not in view.ids and groups.get(id)]
        if not (own and others):
            continue
        right = fmean((labels[id] == OWN) == (groups[id] == own) for id in others)
        chance = fmean(mostly_inside == (groups[id] == own) for id in others)
        about, method = "whether a neighbour is in its group", "labels and signs"
        yield Finding(about, method, "share right", right, chance, len(others))

        outside = [id for id in others if groups[id] != own]
        if pairs := comb(len(outside), 2):
            together, guessed = _pairs(map(groups.get, outside)), _pairs(map(labels.get, outside))
            wrong = together + guessed - 2 * _pairs((groups[id], labels[id]) for id in outside)
            chance = together / pairs if mostly_together else 1 - together / pairs
            about = "whether two others share a group"
            yield Finding(about, method, "share right", 1 - wrong / pairs, chance, pairs)


def _pairs(labels: Iterable[Any]) -> int:
    return sum(comb(count, 2) for count in Counter(labels).values())


def _true_groups(truth: Truth) -> tuple[dict[Id, Any], bool, bool]:
    run = truth.run
    # With periods the table has rows for each, and the last ones stand.
    table = run.protocol.table(run)
    groups = dict(zip(table["id"], table.get("group", ()), strict=False))
    links = leaving = pairs = together = 0
    for id, actor in truth.actors.items():
        outside = [group for group in map(groups.get, actor.neighbors) if group != groups.get(id)]
        links, leaving = links + len(actor.neighbors), leaving + len(outside)
        pairs, together = pairs + comb(len(outside), 2), together + _pairs(outside)
    return groups, 2 * leaving <= links, 2 * together > pairs
