"""The rules by which people restrict their contacts."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from algorithms.pandemic.params import Params


class View(NamedTuple):
    """What a person knows one morning.

    A phone's rule gets numbers. An authority's gets numpy arrays, with an entry for each person.
    """

    day: int
    cases: Any
    """How many in the person's group have a recent positive test."""
    size: Any
    positive: Any
    """Whether the person's own positive result came today."""
    warned: Any
    """Whether a recent contact's did, under a policy that traces."""
    risk: Any

    @property
    def prevalence(self) -> Any:
        return self.cases / self.size


class Policy(NamedTuple):
    rule: Callable[[View, Params], Any]
    """For how many days from today to restrict. It never shortens a restriction."""
    counts: Literal["groups", "random_groups", "column", "everyone", "alone"] = "groups"
    """Among whom cases are counted."""
    traces: bool = False

    @property
    def needs_authority(self) -> bool:
        """Phones can count only among people whom contacts connect, and who know that they do."""
        return self.counts not in ("groups", "alone")


def never(view: View, params: Params) -> int:
    return 0


def above_threshold(view: View, params: Params) -> Any:
    return params.hold * (view.prevalence >= params.threshold)


def when_traced(view: View, params: Params) -> Any:
    return params.hold * (view.positive | view.warned)


def above_threshold_or_traced(view: View, params: Params) -> Any:
    return above_threshold(view, params) | when_traced(view, params)


POLICIES = {
    "nothing": Policy(never, "everyone"),
    "everyone": Policy(above_threshold, "everyone"),
    "districts": Policy(above_threshold, "column"),
    "groups": Policy(above_threshold),
    "random_groups": Policy(above_threshold, "random_groups"),
    "tracing": Policy(when_traced, "alone", traces=True),
    "groups_and_tracing": Policy(above_threshold_or_traced, traces=True),
}
