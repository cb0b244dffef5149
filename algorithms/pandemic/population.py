"""The `population` source: households in districts, and communities that cut across them."""

from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from algorithms.contacts import duration_weight
from netsim.tables import Number
from netsim.topology import Links, Nodes, Period, Source, Wiring, stream

Ints: TypeAlias = NDArray[np.int64]

MONTH = 30
MAX_LINKS = 20_000_000
TYPICAL_HOURS = np.array([2.5 / 60, 10 / 60, 37.5 / 60, 2.5, 8])
"""A day's contact in each row of Table 3: the middle of its band, and 8 hours for the last."""
_OUTSIDE_HOME = (0.1, 0.2, 0.4, 0.3, 0)
"""The share of each row among the contacts outside the home."""


class Population(Source):
    """People in households, with ages, districts, and communities that cut across districts."""

    people: int = Field(4000, ge=1)
    household_size: Number = Field(3, ge=1, le=50)
    """The mean size of a household."""
    districts: int = Field(32, ge=1)
    communities: int = Field(32, ge=1)
    contacts: Number = Field(12, ge=0)
    """How many people outside the home a person meets each day, on average."""
    in_community: Number = Field(0.9, ge=0, le=1)
    """The share of those contacts that lie in the person's community."""
    anywhere: Number = Field(0, ge=0, le=1)
    """The share that are with anyone at all. The rest lie in the person's district."""
    movers: Number = Field(0, ge=0, le=1)
    """The share of households that change community every 30 days."""
    months: int = Field(8, ge=1, le=120)
    """For how many months of 30 days contacts are drawn, if there are movers."""

    @model_validator(mode="after")
    def _within_bounds(self) -> Self:
        if self.in_community + self.anywhere > 1 + 1e-9:
            raise ValueError("in_community and anywhere are shares that add up to 1 at most")
        months = self.months if self.movers else 1
        if months * self.people * (self.contacts + self.household_size + 1) > 2 * MAX_LINKS:
            raise ValueError(f"that is over {MAX_LINKS:,} links; lower people, contacts or months")
        return self

    def wire(self, seed: int) -> Wiring:
        rng = stream(seed, "population")
        sizes = 1 + rng.poisson(self.household_size - 1, self.people)
        home = np.repeat(np.arange(self.people), sizes)[: self.people]
        homes = int(home[-1]) + 1
        district = home * min(self.districts, homes) // homes
        community = (rng.permutation(homes) % min(self.communities, homes))[home]

        chooser = np.repeat(np.arange(self.people), rng.poisson(self.contacts / 2, self.people))
        place = rng.random(len(chooser))
        communal, distant = place < self.in_community, place >= 1 - self.anywhere
        chosen = _anyone_in(district, chooser, rng)
        chosen[distant] = rng.integers(self.people, size=distant.sum())
        chosen[communal] = _anyone_in(community, chooser[communal], rng)
        hours = rng.choice(TYPICAL_HOURS, len(chooser), p=_OUTSIDE_HOME)

        nodes = Nodes(range(self.people))
        columns = {"household": home, "district": district, "community": community}
        nodes.attrs = {"age": _ages(home, rng).tolist()}
        nodes.attrs |= {name: column.tolist() for name, column in columns.items()}
        inside = community[chooser] == community[chosen]
        share = round(float(hours[inside].sum() / (hours.sum() or 1)), 3)
        nodes.notes |= {"households": homes, "outside_contact_in_community": share}

        at_home = _housemates(home)
        outside = Links(chooser, chosen, duration_weight(3600 * hours))
        months = [_once_each(self.people, at_home, outside)]
        if not self.movers:
            return Wiring(nodes, months[0])
        for _ in range(self.months - 1):
            moves = (rng.random(homes) < self.movers)[home]
            others = community[rng.integers(self.people, size=homes)][home]
            community = np.where(moves, others, community)
            # Those who stay also choose newcomers, or a mover would keep half their contacts.
            next_choice = _anyone_in(community, chooser, rng)
            parted = communal & (moves[chooser] | moves[chosen] | moves[next_choice])
            chosen[parted] = next_choice[parted]
            months.append(_once_each(self.people, at_home, outside))
        periods = [
            Period(links, {"period": month, "start": month * MONTH * 86_400})
            for month, links in enumerate(months)
        ]
        return Wiring(nodes, _once_each(self.people, *months), periods=periods)


def _anyone_in(pool: Ints, choosers: Ints, rng: np.random.Generator) -> Ints:
    """For each chooser, a random member of the same pool."""
    sizes, own = np.bincount(pool), pool[choosers]
    starts = np.cumsum(sizes) - sizes
    return np.argsort(pool, kind="stable")[starts[own] + rng.integers(sizes[own])]


def _ages(home: Ints, rng: np.random.Generator) -> Ints:
    """Up to two adults of about one age, and in larger households their children."""
    sizes = np.bincount(home)
    rank = np.arange(len(home)) - np.searchsorted(home, home)
    head = np.where(sizes > 2, rng.integers(28, 62, len(sizes)), rng.integers(21, 90, len(sizes)))
    adult = head[home] + rng.integers(-3, 4, len(home))
    child = head[home] - rng.integers(22, 38, len(home))
    return np.where(rank < 2, adult, child.clip(0))


def _housemates(home: Ints) -> Links:
    gaps = np.arange(1, np.bincount(home).max() + 1)
    firsts = [np.flatnonzero(home[gap:] == home[:-gap]) for gap in gaps]
    first = np.concatenate(firsts)
    return Links(first, first + np.repeat(gaps, list(map(len, firsts))), np.ones(len(first)))


def _once_each(people: int, *lists: Links) -> Links:
    """Without loops, and with the first link of each pair."""
    first, second, weights = map(np.concatenate, zip(*lists, strict=True))
    low, high = np.minimum(first, second), np.maximum(first, second)
    kept = np.unique(low * people + high, return_index=True)[1]
    return Links(low, high, weights).where(kept[low[kept] != high[kept]])
