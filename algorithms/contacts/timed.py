"""The `contacts` source: timed rows `t i j`, as SocioPatterns' sensors record them."""

from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from algorithms.contacts.clock import Clock, Length, Moment
from algorithms.contacts.weights import duration_weight
from netsim import InputError, Timeline
from netsim.tables import ColumnKey
from netsim.topology import (
    GraphFile,
    Links,
    Nodes,
    PairTable,
    Period,
    Source,
    Wiring,
    is_graph_file,
    number_pairs,
    refuse_id_as_time,
)

if TYPE_CHECKING:
    from netsim.tables import Column, Table

MAX_PERSON_PERIODS = 20_000_000
MAX_PERIODS = 10_000
_TIME_NAMES = (
    *("time", "t", "timestamp", "contact_time", "datetime", "time_step"),
    *("start", "start_time", "onset", "date"),
)
_END_NAMES = ("end", "end_time", "stop", "terminus")
_DURATION_UNITS = {"seconds": 1, "duration_s": 1, "minutes": 60, "hours": 3600, "duration": None}


class Contacts(PairTable, Source):
    """Timed contacts. A link's weight comes from the pair's total time, by the paper's Table 3."""

    time: ColumnKey | None = None
    """The column of times."""
    time_unit: Length | None = None
    """What one unit of a numeric time column stands for."""
    time_format: str | None = None
    """A strptime format, for dates whose form netsim can't tell."""
    duration: ColumnKey | None = None
    """A column that multiplies `seconds_per_row`, for rows of different lengths."""
    seconds_per_row: Length | None = None
    """How long a row's contact lasts. Needed unless the times establish it."""
    window: tuple[Moment | None, Moment | None] | None = None
    """Keep the rows from the first time up to, but not including, the second."""
    period: Length | None = None
    """Cut the contacts into periods of this length."""
    origin: Moment | None = None
    """When a period starts."""
    weight: Literal["table", "seconds"] = "table"
    """Whether total time goes through Table 3 or is itself the weight."""

    @model_validator(mode="after")
    def _origin_needs_period(self) -> Self:
        if self.origin is not None and self.period is None:
            raise ValueError("`origin` goes with `period`")
        return self

    def wire(self, seed: int) -> Wiring:
        try:
            return self._wire_graph(seed) if is_graph_file(self.file) else self._wire_table()
        except InputError as error:
            error.path = error.path or self.file
            raise

    def _wire_graph(self, seed: int) -> Wiring:
        """A graph file whose links carry each pair's total time."""
        self._need_no_times()
        if self.where:
            raise InputError("`where` filters a table's rows", remedy="Leave it out for a graph.")
        wiring = GraphFile(file=self.file, weight=str(self.duration or "duration")).wire(seed)
        seconds = wiring.links.weights * (self.seconds_per_row or 1)
        return Wiring(wiring.nodes, wiring.links._replace(weights=self._weigh(seconds)))

    def _wire_table(self) -> Wiring:
        nodes, contacts, clock = self._read()
        contacts = _tidy(contacts, nodes, timed=clock is not None)
        wiring = Wiring(nodes, self._links(contacts, len(nodes)), contacts if clock else None)
        if clock and self.period:
            wiring.periods = self._periods(contacts, clock, self.period, len(nodes))
            nodes.notes["periods"] = len(wiring.periods)
        return wiring

    def _read(self) -> tuple[Nodes, Timeline, Clock | None]:
        table = self.read_pairs([self.time, self.duration, *_TIME_NAMES, *_DURATION_UNITS])
        duration, per_row = self._duration_column(table)
        time = self._time_column(table, duration)
        end = table.find(*_END_NAMES) if time is not None and not per_row else None
        ends = self.ends(table, time, duration, end)
        ids, first, second = number_pairs(table, ends)
        clock = None
        if time is not None:
            step = per_row if duration is None else None
            clock = Clock.read(time, self.time_unit, step, self.time_format)
        if clock and end is not None:
            seconds = Clock.read(end, clock.unit, None, clock.time_format).times - clock.times
            end.require(seconds >= 0, "is before the contact's start", "Correct it.")
        else:
            per_row = per_row or (clock.step() if clock else None)
            seconds = _lengths(len(table), duration, per_row)
        contacts = Timeline(clock.times if clock else np.zeros(len(table)), first, second, seconds)
        outside = 0
        if clock and self.window:
            ids, contacts = _within(self.window, clock, ids, contacts)
            outside = len(table) - len(contacts.time)
        nodes = Nodes(ids)
        nodes.note_table("contact", table, table.unused(time, duration, end, *ends))
        nodes.notes["rows_outside_window"] = outside
        nodes.notes["seconds_per_row"] = per_row if duration is None else None
        nodes.notes["seconds_per_time_unit"] = clock and clock.unit != 1 and clock.unit
        return nodes, contacts, clock

    def _duration_column(self, table: "Table") -> tuple["Column | None", float | None]:
        """The column of durations if there is one, and the seconds in one of its units."""
        names = _DURATION_UNITS
        column = table.column(self.duration) if self.duration else table.find(*names)
        if column is None or (self.time and column is table.column(self.time)):
            return None, self.seconds_per_row
        unit = next((unit for name, unit in names.items() if table.find(name) is column), None)
        if self.duration:
            return column, self.seconds_per_row or unit or 1
        if self.seconds_per_row:
            return None, self.seconds_per_row
        if unit is None:
            raise InputError(
                f"column {column.name} doesn't say in what unit it is",
                remedy=f"Set `duration: {column.name}` if it is in seconds, and add "
                "`seconds_per_row: 60` for minutes. `seconds_per_row` alone ignores the column.",
            )
        return column, unit

    def _time_column(self, table: "Table", duration: "Column | None") -> "Column | None":
        if self.time:
            return table.column(self.time)
        if (named := table.find(*_TIME_NAMES)) is not None:
            return named
        taken = [duration, *(table.column(key) for key in (self.source, self.target) if key)]
        free = [column for column in table.columns if column not in taken]
        if not table.has_header and len(free) + len(taken) > 3:
            if not any(taken):
                refuse_id_as_time(table)
            return free[0]
        if duration is None:
            raise InputError(
                f"can't tell which of the columns {', '.join(table.names)} holds the time",
                remedy="Name it with `time`. A table of links without times goes under `edges`.",
            )
        self._need_no_times()
        return None

    def _need_no_times(self) -> None:
        if self.window or self.period:
            raise InputError(
                "`window` and `period` need timed rows, and this file has only durations",
                remedy="Leave them out, or name a table's column of times with `time`.",
            )

    def _weigh(self, seconds: NDArray[np.float64]) -> NDArray[np.float64]:
        return duration_weight(seconds) if self.weight == "table" else seconds

    def _links(self, contacts: Timeline, people: int) -> Links:
        pairs, seconds = contacts.first * people + contacts.second, contacts.seconds
        if self.duration is None and len(seconds) and seconds.min() == seconds.max():
            pairs, rows = np.unique(pairs, return_counts=True)
            totals = rows * seconds[0]
        else:
            pairs, pair_of_row = np.unique(pairs, return_inverse=True)
            totals = np.bincount(pair_of_row, seconds).astype(float)
        # Rounding keeps 3000 rows of 0.1 s from falling just short of 5 minutes.
        return Links(*np.divmod(pairs, people), self._weigh(totals.round(6)))

    def _periods(
        self, contacts: Timeline, clock: Clock, length: float, people: int
    ) -> list[Period]:
        given = self.origin
        origin = clock.default_origin() if given is None else clock.seconds_at(given, "origin")
        numbers = np.floor((contacts.time - origin) / length)
        starts = np.flatnonzero(np.diff(numbers, prepend=-np.inf))
        limit = min(MAX_PERIODS, MAX_PERSON_PERIODS // people)
        if len(starts) > limit:
            raise InputError(
                f"`period` makes {len(starts):,} periods, and the limit for {people:,} people "
                f"is {limit:,}",
                remedy="A bare number is in seconds: write 1d for a day, or set a `window`.",
            )
        periods = []
        for start, end in zip(starts, [*starts[1:], None], strict=False):
            number = int(numbers[start])
            notes = {"period": number, "start": clock.written(origin + number * length)}
            periods.append(Period(self._links(_rows(contacts, slice(start, end)), people), notes))
        return periods


def _lengths(rows: int, duration: "Column | None", per_row: float | None) -> NDArray[np.float64]:
    if not per_row:
        raise InputError(
            "the times don't establish how long the contact of one row lasts",
            remedy="Set `seconds_per_row`, such as 300 for a scan every 5 minutes.",
        )
    if duration is None:
        return np.broadcast_to(float(per_row), rows)
    seconds = duration.numbers() * per_row
    good = (seconds >= 0) & (seconds < 1e12)
    duration.require(good, "is not a duration", "A duration is a number, 0 or more.")
    return seconds


def _rows(contacts: Timeline, which: Any) -> Timeline:
    return Timeline(*(column[which] for column in contacts))


def _within(
    window: tuple[Moment | None, Moment | None], clock: Clock, ids: list[Any], contacts: Timeline
) -> tuple[list[Any], Timeline]:
    """The contacts inside a window, and only the people who have one."""
    start = -np.inf if window[0] is None else clock.seconds_at(window[0], "window")
    end = np.inf if window[1] is None else clock.seconds_at(window[1], "window")
    time, first, second, seconds = _rows(contacts, (contacts.time >= start) & (contacts.time < end))
    if not len(time):
        raise InputError("no row lies in the `window`", remedy=clock.span())
    present = np.zeros(len(ids), bool)
    present[first] = present[second] = True
    position = np.cumsum(present) - 1
    kept = [ids[index] for index in np.flatnonzero(present)]
    return kept, Timeline(time, position[first], position[second], seconds)


def _tidy(contacts: Timeline, nodes: Nodes, timed: bool) -> Timeline:
    """In order of time and pair, without self contacts, empty ones or a second record of one."""
    time, first, second, seconds = contacts
    loops, empty = first == second, seconds == 0
    nodes.notes |= {"self_loops": int(loops.sum()), "zero_durations": int(empty.sum())}
    contacts = Timeline(time, np.minimum(first, second), np.maximum(first, second), seconds)
    if loops.any() or empty.any():
        contacts = _rows(contacts, ~(loops | empty))
    if not timed:
        return contacts
    if (contacts.time[1:] < contacts.time[:-1]).any():
        contacts = _rows(contacts, np.argsort(contacts.time))
    moment = np.cumsum(np.diff(contacts.time, prepend=-np.inf) > 0)
    keys = contacts.first * len(nodes) + contacts.second
    if len(keys) and int(moment[-1]) * len(nodes) ** 2 >= 2**62:
        keys = np.unique(keys, return_inverse=True)[1]
    keys += moment * (keys.max(initial=0) + 1)
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    # Both phones may record one meeting, and the longer record stands for it.
    nodes.notes["repeated_rows"] = len(keys) - len(starts)
    longest = np.maximum.reduceat(contacts.seconds[order], starts)
    return _rows(contacts, order[starts])._replace(seconds=longest)
