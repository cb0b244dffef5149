"""Risks read off totals over a few phones: means that are announced, and subtotals that open."""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from math import inf, isclose
from statistics import mode

from algorithms.contacts.risk import age_risk
from algorithms.spectral.audit.sums import Opener, decisions, opened_sums
from algorithms.spectral.communities.cells import _NUMBERS
from algorithms.spectral.group import Side, Units
from netsim import Id
from netsim.audit import Letter, Member, View
from netsim.parts import WIDE, Up

BANDS = sorted({age_risk(years) for years in range(100)})
_FEW = 4


def from_mean(view: View, member: Member, census: Letter) -> Iterator[tuple[Id, float]]:
    """If few others gave a risk, they are the whole component, or likely the member's partners."""
    mean, own = census.payload.value.risk, member.attrs.get("risk", 1)
    if mean == 1:
        return  # Nobody gave one.
    others = Opener(view, member).tree_size(census.round) - 1
    ups = [up for up in member.letters(Up) if up.payload.stamp == census.payload.stamp]
    in_tree = {id for up in ups for id in (up.sender, up.receiver)}
    for count in range(min(others, _FEW), 0, -1):
        phones = [id for id in member.weights(census.round) if count == others or id not in in_tree]
        if band := _commonest(mean * (count + 1) - own, count):
            yield from ((phone, band) for phone in phones)
            return


def from_census(view: View, member: Member, census: Letter) -> Iterator[tuple[Id, float]]:
    for decision, (senders, _, total) in opened_sums(view, member, Units, WIDE):
        _, risks, count = total.tolist()
        if decision.round == census.round and 0 < count <= _FEW:
            band = risks if count == 1 else _commonest(risks, int(count))
            yield from ((phone, band) for phone in senders if band)


def from_cells(view: View, member: Member, census: Letter) -> Iterator[tuple[Id, float]]:
    """A split adds up each cell's size, its contact time, and that time weighted by risk."""
    later = (each.round for each in decisions(member, Units) if each.round > census.round)
    end, told = min(later, default=inf), member.received(Side)
    for decision, (senders, _, total) in opened_sums(view, member, bytes, _NUMBERS):
        if decision.round > end:
            return  # Vaccination may have changed the risks since.
        cells = {each.sender: each.payload.side for each in told if each.round < decision.round}
        sizes, volumes, masses = total[-3 * len(decision.payload.value) :].reshape(3, -1)
        for phone in senders:
            cell = cells[phone]
            # A mean of exactly 1 is that of phones which kept their risks to themselves.
            if sizes[cell] <= _FEW and not isclose(masses[cell], volumes[cell]):
                yield phone, masses[cell] / volumes[cell] * census.payload.value.risk


def _commonest(total: float, count: int) -> float | None:
    """Few sums of bands have two readings, so a total over a few phones gives their bands."""
    readings = combinations_with_replacement(BANDS, count)
    bands = [band for each in readings if isclose(sum(each), total) for band in each]
    return mode(bands) if bands else None
