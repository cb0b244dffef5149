"""Who spends how long with whom on each day, and what phones have seen of it."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu

from algorithms.contacts import duration_weight
from algorithms.pandemic.params import Params
from algorithms.pandemic.population import TYPICAL_HOURS, Ints
from netsim import InputError, Network, Timeline

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

_DAY = 86_400
_TABLE_WEIGHTS = duration_weight(3600 * TYPICAL_HOURS)
_PER_HOUR = {"hours": 1, "minutes": 60, "seconds": 3600}


class Meetings(NamedTuple):
    """Contacts as positions, from the side of `person`."""

    person: Ints
    other: Ints
    hours: Floats


class Diary(ABC):
    """Day 0 is the outbreak's first. It is day `lead_in` of the contacts."""

    description: str
    changes: bool
    """Whether one day's contacts can differ from another's."""

    def __init__(self, pages: dict[int, csr_array], params: Params) -> None:
        self.pages = pages
        """Each distinct day's matrix of hours."""
        self._params = params

    @abstractmethod
    def _page(self, day: int) -> int: ...

    @abstractmethod
    def seen_before(self, day: int) -> Network:
        """The links by which phones group on this day."""

    def meetings(self, day: int, people: Ints) -> Meetings:
        return self._rows(self._page(day + self._params.lead_in), people)

    def traced(self, day: int, people: Ints) -> tuple[Ints, Ints]:
        """Pairs of one of these people and a recent close contact, some more than once."""
        tracing = self._params.tracing
        rows = [self._rows(page, people) for page in self._past(day, tracing.days)]
        person, other, hours = map(np.concatenate, zip(*rows, strict=True))
        close = 60 * hours >= tracing.minutes - 1e-9
        return person[close], other[close]

    def mean_hours(self) -> Floats:
        """Each pair's time together on an average day of the run, once from either side."""
        days = self._params.days
        hours: Floats = self._total(self._past(days, days)).data / days
        return hours

    def _past(self, day: int, span: int) -> Counter[int]:
        today = day + self._params.lead_in
        return Counter(map(self._page, range(max(today - span, 0), today)))

    def _total(self, times: Counter[int]) -> csr_array:
        nothing = csr_array(next(iter(self.pages.values())).shape)
        return sum((self.pages[p] * n for p, n in times.items() if p in self.pages), nothing)

    def _rows(self, page: int, people: Ints) -> Meetings:
        if page not in self.pages:
            return Meetings(people[:0], people[:0], np.zeros(0))
        # Indexing the matrix itself takes longer than the rest of a day.
        matrix = self.pages[page]
        starts = matrix.indptr[people]
        counts = matrix.indptr[people + 1] - starts
        places = np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts)
        return Meetings(np.repeat(people, counts), matrix.indices[places], matrix.data[places])


class Habits(Diary):
    """Links without times: the same contacts on each day of a period, and the last one stays."""

    def __init__(self, network: Network, params: Params) -> None:
        self._periods = network.periods or [network]
        self._starts = [period.notes.get("start", 0) / _DAY for period in network.periods[1:]]
        self.changes = bool(self._starts)
        is_table = np.isin(network.weights, _TABLE_WEIGHTS)
        unit = params.weight_unit or ("table" if is_table.all() else "hours")
        if unit == "table" and not is_table.all():
            raise InputError(
                f"weight_unit: table, but a link has the weight {network.weights[~is_table][0]:g}",
                remedy="Table 3 has 1/16, 1/8, 1/4, 1/2 and 1. Give hours, minutes or seconds.",
            )
        self.description = (
            "typical times of Table 3's weights" if unit == "table" else f"weights as {unit} a day"
        )
        pages = [period.adjacency() for period in self._periods]
        for page in pages:
            if unit == "table":
                page.data = TYPICAL_HOURS[np.searchsorted(_TABLE_WEIGHTS, page.data)]
            else:
                page.data = page.data / _PER_HOUR[unit]
        super().__init__(dict(enumerate(pages)), params)

    def _page(self, day: int) -> int:
        return bisect_right(self._starts, day)

    def seen_before(self, day: int) -> Network:
        return self._periods[self._page(day + self._params.lead_in - 1)]


class Recording(Diary):
    """Timed contacts, each on the day on which it begins."""

    changes = True

    def __init__(self, network: Network, timeline: Timeline, params: Params) -> None:
        self._ids = network.ids
        days = (timeline.time // _DAY - timeline.time[0] // _DAY).astype(np.int64)
        recorded = int(days[-1]) + 1
        lengths = {"cycle": recorded, "weekly": -(-recorded // 7) * 7, "never": None}
        self._length = lengths[params.repeat]
        then = f"repeated every {self._length:,}" if self._length else "not repeated"
        self.description = f"{recorded:,} recorded day{'s' * (recorded > 1)}, {then}"
        needed = np.searchsorted(days, params.lead_in + params.days)
        pages = {}
        for rows in _runs(days[:needed]):
            ends = timeline.first[rows], timeline.second[rows]
            half = csr_array((timeline.seconds[rows] / 3600, ends), shape=(len(network),) * 2)
            pages[int(days[rows.start])] = (half + half.T).tocsr()
        super().__init__(pages, params)

    def _page(self, day: int) -> int:
        return day % self._length if self._length else day

    def seen_before(self, day: int) -> Network:
        pairs = triu(self._total(self._past(day, self._params.memory)))
        weights = duration_weight((3600 * pairs.data).round(3))
        return Network.from_links(self._ids, pairs.row, pairs.col, weights)


def diary_of(network: Network, params: Params) -> Diary:
    if network.timeline is not None and len(network.timeline.time):
        return Recording(network, network.timeline, params)
    return Habits(network, params)


def _runs(values: Ints) -> Iterable[slice]:
    starts = np.flatnonzero(np.diff(values, prepend=-1)).tolist()
    return map(slice, starts, [*starts[1:], len(values)])
