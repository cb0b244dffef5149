"""A contact file's times: seconds, Unix time, numbered steps, or dates."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, FiniteFloat

from netsim import InputError

if TYPE_CHECKING:
    from netsim.tables import Column

DAY = 86_400
_UNITS = {
    "milliseconds": 0.001,
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
    "days": DAY,
    "weeks": 7 * DAY,
}
_SHORT_UNITS = {"ms": "milliseconds", "m": "minutes", "secs": "seconds", "mins": "minutes"}
_UNIX_SECONDS = 1e8  # From 1973
_UNIX_MILLISECONDS = (1e11, 1e13)  # 1973 to 2286
_LONGEST_SCAN = 15 * 60
_SOCIOPATTERNS_STEP = 20
_LATEST = 1e12
_DATES = ("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y")
_TIMES = (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "")


def seconds_in(length: object) -> object:
    """Turn `20s`, `5 min`, `8h`, `1d` or `2 weeks` into seconds."""
    if isinstance(length, timedelta):
        return length.total_seconds()
    if not isinstance(length, str):
        return length
    if found := re.fullmatch(r"(\d+\.?\d*)? ?([a-z]+)", length.strip().lower()):
        unit = _SHORT_UNITS.get(found[2], found[2])
        sizes = [size for name, size in _UNITS.items() if name.startswith(unit)]
        if sizes:
            return float(found[1] or 1) * sizes[-1]
    raise ValueError("a length of time is a number of seconds, or like 20s, 5min, 8h, 1d or 2w")


def _date_as_text(moment: object) -> object:
    return moment.isoformat() if hasattr(moment, "isoformat") else moment


Length = Annotated[
    FiniteFloat,
    Field(ge=0.001, le=_LATEST),
    BeforeValidator(seconds_in, json_schema_input_type=float | str),
]
Moment = Annotated[FiniteFloat | str, BeforeValidator(_date_as_text)]
"""A time as the file writes it."""


def _parse_date(text: str, time_format: str | None) -> datetime:
    if time_format:
        return datetime.strptime(text, time_format)
    # With the year first, no order of day and month has to be guessed.
    return datetime.fromisoformat(re.sub(r"^(\d{4})[/.](\d\d)[/.](\d\d)", r"\1-\2-\3", text))


@dataclass(frozen=True)
class Clock:
    times: NDArray[np.float64]
    """Each row's time in seconds."""
    unit: float = 1
    """The seconds in one unit of a numeric column."""
    in_steps: bool = False
    first_date: datetime | None = None
    time_format: str | None = None

    @classmethod
    def read(
        cls, column: "Column", unit: float | None, per_row: float | None, time_format: str | None
    ) -> Self:
        if time_format or not (column.is_numeric or column.number_share > 0.5):
            return cls._read_dates(column, time_format)
        times = column.numbers()
        column.require(np.abs(times) < _UNIX_MILLISECONDS[1], "is not a time", "Correct it.")
        in_steps = False
        if unit is None and times.min() > _UNIX_MILLISECONDS[0]:
            unit = 0.001
        elif unit is None and _like_serial_dates(times):
            remedy = "Set `time_unit: 1d` if it is, or `time_unit: 1s`."
            raise column.error(0, "may be a spreadsheet's date, counted in days", remedy)
        elif unit is None and per_row and times.max() < _UNIX_SECONDS:
            gaps = np.diff(np.unique(times))
            in_steps = bool(len(gaps)) and gaps.min() == 1 == np.quantile(gaps, 0.5, method="lower")
            unit = per_row if in_steps else None
        # To the millisecond, since neither 0.001 nor 20 s as a share of a day is an exact float.
        return cls((times * unit).round(3), unit, in_steps) if unit else cls(times)

    @classmethod
    def _read_dates(cls, column: "Column", time_format: str | None) -> Self:
        texts, codes = column.distinct()
        time_format = time_format or _format_of(texts, column)
        dates: list[datetime] = []
        for code, text in enumerate(texts):
            try:
                dates.append(_parse_date(text, time_format))
            except (ValueError, re.error):
                raise column.error(
                    int(np.argmax(codes == code)),
                    "is not a time",
                    "Write it as a number or like 2021-03-10 14:30:20, or set `time_format`, "
                    'such as "%d/%m/%Y %H:%M:%S".',
                ) from None
        zoned = np.array([date.tzinfo is not None for date in dates])
        column.require(
            (zoned == zoned[0])[codes],
            "differs from the first row in having a time zone or not",
            "Give every time an offset, or none.",
        )
        times = np.array([date.replace(tzinfo=date.tzinfo or UTC).timestamp() for date in dates])
        return cls(times[codes], first_date=min(dates), time_format=time_format)

    def step(self) -> float | None:
        """The interval at which the sensors scanned, if the times leave no doubt about it."""
        gaps = np.diff(np.unique(self.times)).round(3)
        step = float(gaps.min(initial=np.inf))
        if not 1 < step <= _LONGEST_SCAN:
            return None
        regular = np.mean(gaps % step == 0) >= 0.9
        seen = step == _SOCIOPATTERNS_STEP or np.count_nonzero(gaps == step) > max(1, len(gaps) / 4)
        return step if regular and seen else None

    def seconds_at(self, moment: float | str, key: str) -> float:
        """A scenario's time on this clock."""
        for read in (self._as_number, self._as_written, self._as_iso):
            with suppress(ValueError):
                if abs(seconds := read(str(moment))) < _LATEST:
                    return seconds
        raise InputError(f"{moment!r} under `{key}` is not a time of this file", remedy=self.span())

    def span(self) -> str:
        first, last = self.written(self.times.min()), self.written(self.times.max())
        return f"The file's times run from {first} to {last}."

    def _as_number(self, text: str) -> float:
        if self.first_date:
            raise ValueError(text)
        with suppress(ValueError):
            return round(float(text) * self.unit, 3)
        return float(str(seconds_in(text)))

    def _as_written(self, text: str) -> float:
        return self._as_iso(_parse_date(text, self.time_format).isoformat())

    def _as_iso(self, text: str) -> float:
        if self.first_date is None and self.times.min() < _UNIX_SECONDS:
            raise ValueError(text)
        date = _parse_date(text, None)
        zone = date.tzinfo or (self.first_date and self.first_date.tzinfo) or UTC
        return date.replace(tzinfo=zone).timestamp()

    def default_origin(self) -> float:
        """The midnight before the first contact, or the first of numbered steps."""
        first = float(self.times.min())
        offset = self.first_date.utcoffset() if self.first_date else None
        local = first + (offset.total_seconds() if offset else 0)
        return first if self.in_steps else first - local % DAY

    def written(self, seconds: float) -> float | str:
        """A time as the file would give it."""
        if self.first_date is None:
            value = round(float(seconds) / self.unit, 6)
            return int(value) if value.is_integer() else value
        try:
            since_first = seconds - self._as_iso(self.first_date.isoformat())
            return (self.first_date + timedelta(seconds=since_first)).isoformat()
        except OverflowError:
            raise InputError("a period starts before the year 1", remedy="Shorten it.") from None


def _format_of(texts: list[str], column: "Column") -> str | None:
    """The format of dates that put the year last, if their days leave only one."""

    def fits(text: str, time_format: str) -> bool:
        with suppress(ValueError):
            return bool(datetime.strptime(text, time_format))
        return False

    formats = [date + time for date in _DATES for time in _TIMES if fits(texts[0], date + time)]
    days = {text.partition(" ")[0]: text for text in texts}.values()
    fitting = [each for each in formats if all(fits(text, each) for text in days)]
    if len(fitting) > 1:
        remedy = 'Set `time_format: "{}"` or `time_format: "{}"`.'.format(*fitting)
        raise column.error(0, "may have the day or the month first", remedy)
    return next(iter(fitting or formats), None)


def _like_serial_dates(times: NDArray[np.float64]) -> bool:
    from_1990_to_2060 = times.min() > 33_000 and times.max() < 58_500
    return bool(from_1990_to_2060 and (times != times.round(3)).any())
