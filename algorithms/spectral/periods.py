"""Groups per period: the world that moves from one to the next, and the matching of labels."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from algorithms.spectral.grouping import Grouping
from algorithms.spectral.phone import Membership, Regroup
from algorithms.spectral.scores import adjusted_rand_index
from netsim import Id, World


class Calendar(World):
    """Gives the phones each period's contacts in turn, and keeps what they make of them."""

    def __init__(self) -> None:
        self.groupings: list[Grouping] = []
        self.ends: list[int] = []
        """The round in which each grouping was complete."""

    async def run(self) -> None:
        last: dict[Id, Membership] = {}
        for period in self.network.periods:
            self.rewire(period)
            for id in last:
                self.tell(id, Regroup())
            await self.quiet()
            published = dict(self.published)
            # A crashed phone's result is still that of an earlier period.
            fresh = {id: result for id, result in published.items() if result is not last.get(id)}
            self.groupings.append(Grouping(period, fresh))
            self.ends.append(self.round)
            last = published


def matched_labels(groupings: Sequence[Grouping]) -> list[list[str | None]]:
    """Each period's labels by position, with None for the absent.

    A group takes over the label that its phones last had, the largest overlaps first.
    """
    periods: list[list[str | None]] = []
    last: dict[Id, str] = {}
    for grouping in groupings:
        here = (id for id, p in zip(grouping.network.ids, grouping.present, strict=True) if p)
        own = {id: grouping.results[id].group for id in here if id in grouping.results}
        overlaps = Counter((group, last[id]) for id, group in own.items() if id in last)
        renamed: dict[str, str] = {}
        taken: set[str] = set()
        for (group, earlier), _ in overlaps.most_common():
            if group not in renamed and earlier not in taken:
                renamed[group] = earlier
                taken.add(earlier)
        # The printed solver's labels recur, so an unmatched one may be in use.
        fresh = {group: f"{group}/{len(periods)}" for group in taken}
        labels = {id: renamed.get(group) or fresh.get(group, group) for id, group in own.items()}
        last |= labels
        periods.append([labels.get(id) for id in grouping.network.ids])
    return periods


def stability(groupings: Sequence[Grouping]) -> dict[str, Any]:
    """How alike successive periods are, over the phones present in both."""
    labelled = zip(groupings, map(np.array, matched_labels(groupings)), strict=True)
    indices, kept = [], []
    for (before, old), (after, new) in pairwise(labelled):
        if (both := before.present & after.present).any():
            indices.append(adjusted_rand_index(before.groups[both], after.groups[both]))
            kept.append(np.mean(old[both] == new[both]))
    if not indices:
        return {}
    return {"stability_ari": float(np.mean(indices)), "share_keeping_label": float(np.mean(kept))}
