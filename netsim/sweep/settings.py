"""The scenario key `sweep`."""

import math
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    AllowInfNan,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    model_validator,
)

from netsim.settings import Settings

MAX_SETTINGS = 100_000
MAX_RUNS = 1_000_000

Number = int | Annotated[float, AllowInfNan(False)]


class Range(Settings):
    """Numbers from `from` to `to`, both included. The step is 1 unless it is given."""

    first: Number = Field(alias="from")
    to: Number
    step: Number | None = None
    """What is added each time."""
    times: Number | None = None
    """What each number is multiplied by."""
    count: Annotated[int, Field(ge=2, le=MAX_SETTINGS)] | None = None
    """How many numbers there are, evenly spaced."""

    @model_validator(mode="after")
    def _arrives(self) -> Self:
        if sum(given is not None for given in (self.step, self.times, self.count)) > 1:
            raise ValueError("give only one of `step`, `times` and `count`")
        try:
            steps = self._steps()
        except (ArithmeticError, ValueError):
            steps = -1
        if steps < 0:
            raise ValueError(f"this range never gets from {self.first} to {self.to}")
        if steps >= MAX_SETTINGS:
            raise ValueError(f"this range has more than the limit of {MAX_SETTINGS:,} values")
        return self

    def _steps(self) -> int:
        if self.times is None:
            steps = float((_as_typed(self.to) - _as_typed(self.first)) / self._step())
        else:
            steps = math.log(self.to / self.first, self.times)
        return math.floor(steps + 1e-9)

    def _step(self) -> Fraction:
        if self.count:
            return (_as_typed(self.to) - _as_typed(self.first)) / (self.count - 1)
        return _as_typed(1 if self.step is None else self.step)

    def values(self) -> list[Any]:
        """Whole numbers stay whole, and three steps of 0.1 give 0.3."""
        places = range(self._steps() + 1)
        if self.times is None:
            first, step = _as_typed(self.first), self._step()
            values: list[Any] = [first + step * place for place in places]
        else:
            values = [self.first * self.times**place for place in places]
        if isinstance(self.first, int) and all(value == int(value) for value in values):
            return list(map(int, values))
        return [float(f"{float(value):.15g}") for value in values]


def _as_typed(number: float) -> Fraction:
    return Fraction(repr(number))


class Case(Settings):
    """Scenario keys that change together, each with its one value."""

    model_config = ConfigDict(extra="allow")

    vary: "Axes" = Field(default_factory=dict)
    """Axes that only this case has."""


class Cases(Settings):
    """An axis whose values are named cases."""

    cases: dict[str, Case | None] = Field(min_length=1)


def _form(axis: Any) -> str:
    if isinstance(axis, list):
        return "<list>"
    is_cases = isinstance(axis, Cases) or (isinstance(axis, dict) and "cases" in axis)
    return "<cases>" if is_cases else "<range>"


def _is_an_axis(axis: Any) -> Any:
    if not isinstance(axis, list | dict):
        raise ValueError("give a list such as [1, 2, 3], or a range such as {from: 1, to: 3}")
    if isinstance(axis, dict) and not axis.keys() & {"from", "to", "cases"}:
        raise ValueError(
            "a range needs `from` and `to`, and named cases go under `cases`; "
            "a key inside another is written with dots, as in protocol.depth"
        )
    return axis


def _distinct(values: list[Any]) -> list[Any]:
    if not values:
        raise ValueError("the list is empty; give at least one value")
    if len(set(map(repr, values))) < len(values):
        raise ValueError("a value is listed twice; to run it again, raise `repetitions`")
    return values


Axis = Annotated[
    Annotated[list[Any], AfterValidator(_distinct), Tag("<list>")]
    | Annotated[Range, Tag("<range>")]
    | Annotated[Cases, Tag("<cases>")],
    Discriminator(_form),
    BeforeValidator(_is_an_axis),
]
Axes = dict[str, Axis]


class Sweep(Settings):
    """What `netsim sweep` varies, and how often it repeats each setting."""

    vary: Axes = Field(default_factory=dict)
    """A list, a range or named cases for each dotted key. Every combination is run."""
    repetitions: int = Field(1, ge=1, le=MAX_RUNS)
    """The runs of each setting. Each has a seed of its own, which every setting shares."""
    show: list[str] | None = None
    """The columns to print and to draw. The tables always have all."""
    timeout: float | None = Field(None, gt=0, le=1_000_000)
    """The seconds after which a run is stopped and recorded as failed."""
    may_fail: bool = False
    """Whether failed runs and checks are findings, which leave the exit status at 0."""

    @model_validator(mode="before")
    @classmethod
    def _axes_are_under_vary(cls, keys: Any) -> Any:
        if isinstance(keys, dict) and (dotted := [key for key in keys if "." in str(key)]):
            raise ValueError(f"{dotted[0]} goes under `vary`, as in vary: {{{dotted[0]}: [...]}}")
        return keys
