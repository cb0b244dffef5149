"""From the cells that the cut rule makes to the parts that the stop rule keeps apart."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from algorithms.spectral.group import Floats, Group
from netsim import Id
from netsim.parts import FixedPoint

_NUMBERS = FixedPoint(48, 48)


class Border(NamedTuple):
    """What the stop rule knows of two neighbouring parts of a group."""

    weight: float
    """Of the links between them."""
    within_group: float
    """What that would be if the group's links were rewired at random."""
    within_component: float
    """The same for the whole component: modularity's null model."""
    risk: float
    """The geometric mean of the two parts' mean risks, where the component's is 1."""
    clear: bool
    """Whether the eigenvectors that made them stand out from noise."""
    noise: float
    """The second eigenvalue of the group's walk, were its links random. Small if it is dense."""
    sizes: tuple[int, int]


class Rule(NamedTuple):
    separates: Callable[[Border], bool]
    clear: bool
    noise: float
    component_volume: float


async def join_cells(
    group: Group, cell: int, count: int, around: Mapping[Id, int], risk: float, rule: Rule
) -> bytes:
    """The part of each of `count` cells, given this phone's cell and those `around` it.

    Parts are numbered from 0, so all zeros means that the group stays whole.
    """
    weights = group.phone.weights
    volume = sum(weights.values()) / group.unit
    places, pairs = _layout(count)
    place = places[cell]
    terms = np.zeros(pairs + 3 * count)
    links: dict[int, float] = {}
    for other, theirs in around.items():
        if theirs >= cell:
            links[theirs] = links.get(theirs, 0) + weights[other]
    for theirs, weight in links.items():
        terms[place[theirs]] = weight / group.unit
    terms[pairs + cell :: count] = 1, volume, risk * volume
    parts: bytes = await group.masks.sum(terms, partial(_join, group, count, rule), _NUMBERS)
    return parts


@cache
def _layout(count: int) -> tuple[Any, int]:
    """The place of each pair of cells among the terms, and the number of pairs."""
    rows, columns = np.triu_indices(count)
    places = np.empty((count, count), int)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return places.tolist(), len(rows)


def _join(group: Group, count: int, rule: Rule, total: Floats) -> bytes:
    """Join neighbours, the most tightly linked first, until the stop rule separates all pairs."""
    places, pairs = _layout(count)
    links, tallies = total[np.array(places)], total[pairs:].reshape(3, count)
    part = np.arange(count)
    while pair := _next_to_join(links, tallies, rule):
        kept, gone = pair
        for table in links, links.T, tallies.T:
            table[kept] += table[gone]
            table[gone] = 0
        part[part == gone] = kept
    left = np.flatnonzero(tallies[0])
    group.phone.log.info("split", size=group.tree.size, parts=len(left))
    return bytes((np.searchsorted(left, part) % len(left)).tolist())


def _next_to_join(links: Floats, tallies: Floats, rule: Rule) -> tuple[int, int] | None:
    inner = links.sum(axis=1)
    first, second = np.nonzero(np.triu(links, 1))
    weight, chance = links[first, second], inner[first] * inner[second] / inner.sum()
    size, volume, mass = tallies.tolist()
    for pair in np.argsort(-weight / chance, kind="stable").tolist():
        a, b = int(first[pair]), int(second[pair])
        border = Border(
            weight=float(weight[pair]),
            within_group=float(chance[pair]),
            within_component=volume[a] * volume[b] / rule.component_volume,
            risk=sqrt(mass[a] * mass[b] / (volume[a] * volume[b])),
            clear=rule.clear,
            noise=rule.noise,
            sizes=(int(size[a]), int(size[b])),
        )
        if not rule.separates(border):
            return a, b
    return None
