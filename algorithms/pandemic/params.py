"""The keys of `protocol:` in a pandemic scenario."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from algorithms.pandemic.policies import POLICIES, Policy
from algorithms.spectral.params import Params as Grouping
from netsim import Settings
from netsim.tables import Number

MAX_DAYS = 10_000
_SMALLEST_GROUP = 10

Share = Annotated[Number, Field(ge=0, le=1)]
Days = Annotated[int, Field(ge=0, le=MAX_DAYS)]
Span = Annotated[int, Field(ge=1, le=MAX_DAYS)]


class Disease(Settings):
    r0: Number | None = Field(None, ge=0)
    """How many a random first case infects, if nobody restricts. By default 2.5."""
    transmission: Number | None = Field(None, ge=0)
    """The rate of infection per hour with an infectious person, in place of `r0`."""
    latent_days: Number = Field(3, ge=1, le=MAX_DAYS)
    """The mean time from being infected to being infectious."""
    infectious_days: Number = Field(6, ge=1, le=MAX_DAYS)
    first_cases: int | None = Field(None, ge=0)
    """How many are infected on day 0. By default 1 in 400, and at least one."""
    imports: Number = Field(0, ge=0)
    """Infections a day from outside, while everyone is susceptible."""

    @model_validator(mode="after")
    def _one_rate(self) -> Self:
        if self.r0 is not None and self.transmission is not None:
            raise ValueError("give r0 or transmission, not both")
        return self


class Testing(Settings):
    found: Share = 0.5
    """The share of cases that ever test positive."""
    delay: Days = 3
    """The days from becoming infectious to having the result."""
    window: Span = 7
    """For how many days a positive result counts towards prevalence."""


class Tracing(Settings):
    days: Span = 5
    """How far back a case's contacts are warned."""
    minutes: Number = Field(15, ge=0)
    """How long a contact must have lasted on one of those days."""


class Vaccination(Settings):
    per_day: Share = 0
    """The share of the population vaccinated each day, the highest risks first."""
    start: Days = 0
    coverage: Share = 1
    """The share of people who accept it."""
    protection: Number = Field(0.9, ge=0, le=0.999999)
    """The share of a person's risk of severe illness that it removes."""
    blocking: Share = 0
    """The share of a person's exposure to infection that it removes."""


class Params(Settings):
    policies: ClassVar[Mapping[str, Policy]] = POLICIES
    """Extend this in a subclass to add your own."""

    policy: str = "groups"
    """groups, groups_and_tracing, tracing, districts, random_groups, everyone or nothing."""
    threshold: Share = 0.01
    """The share of a group with a recent positive test at which its members restrict."""
    hold: Days = 14
    """For how many days a restriction lasts after its last cause."""
    column: str = "district"
    """The node attribute by which the policy `districts` counts."""
    days: Span = 240
    """The length of the run."""
    remaining: Share = 0.25
    """The share of a contact's time that is left while either person restricts."""
    household: str | None = "household"
    """The node attribute whose equal values mark contacts that no restriction cuts."""
    disease: Disease = Field(default_factory=Disease)
    testing: Testing = Field(default_factory=Testing)
    tracing: Tracing = Field(default_factory=Tracing)
    vaccination: Vaccination = Field(default_factory=Vaccination)
    groups: Grouping = Field(default_factory=lambda: Grouping(min_size=_SMALLEST_GROUP))
    """The keys of the protocol `spectral`. Here `min_size` is 10 by default."""
    regroup_every: Span | None = 30
    """The days between groupings, or null to group once."""
    regroup_from: Literal["last", "scratch"] = "last"
    """Whether a regrouping starts from the last result. A bisection never does."""
    decided_by: Literal["phones", "authority"] = "phones"
    """An authority applies the same rule to the phones' groups with no messages, and far faster.
    Districts, random groups and everyone are always an authority's."""
    weight_unit: Literal["table", "hours", "minutes", "seconds"] | None = None
    """What untimed links' weights say of a day's contact. By default `table` if they are all
    weights of Table 3, and otherwise `hours`."""
    repeat: Literal["cycle", "weekly", "never"] = "cycle"
    """What follows a contact file's last day: its first, empty days up to a whole number of
    weeks and then its first, or no contact."""
    lead_in: Span = 1
    """The days of contact that phones have seen before the outbreak."""
    memory: Span = 14
    """How many past days of a contact file a grouping uses."""

    @field_validator("policy")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in cls.policies:
            raise ValueError(f"there is no such policy; give one of {', '.join(cls.policies)}")
        return name

    @field_validator("groups")
    @classmethod
    def _fit_for_counting(cls, groups: Grouping) -> Grouping:
        if groups.mean_of or groups.compare:
            raise ValueError("mean_of and compare belong to the protocol spectral; leave them out")
        if groups.grouping == "bisection" or "min_size" in groups.model_fields_set:
            return groups
        # In a very small group, the count would tell whose test it was.
        room = (groups.max_size + 1) // 2 if groups.max_size else _SMALLEST_GROUP
        return groups.model_copy(update={"min_size": min(_SMALLEST_GROUP, room)})

    @property
    def regroup_days(self) -> range:
        return range(0, self.days, self.regroup_every or self.days)
