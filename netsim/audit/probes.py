"""How a protocol says what to audit: an estimator that sees a view, and a scorer that sees all."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from math import isfinite
from numbers import Real
from typing import Any, NamedTuple, TypeVar

import numpy as np

from netsim.audit.view import View
from netsim.engine.failure import user_frames
from netsim.engine.network import Id
from netsim.errors import InputError
from netsim.run import Run

T = TypeVar("T")


class Finding(NamedTuple):
    """How well one method recovers one thing."""

    about: str
    method: str
    measure: str
    """What `score` is, such as "share right" or "R²". More means more disclosed."""
    score: float
    chance: float
    """What guessing scores, without the messages."""
    cases: int


@dataclass(frozen=True, eq=False)
class Truth:
    run: Run
    actors: Mapping[Id, Any]
    """Those that had not crashed, as they ended."""
    _worked_out: dict[Any, Any] = field(default_factory=dict)

    def once(self, work: Callable[["Truth"], T]) -> T:
        """`work(truth)`, kept for the scoring of other views."""
        if work not in self._worked_out:
            self._worked_out[work] = work(self)
        result: T = self._worked_out[work]
        return result


class Probe(NamedTuple):
    estimate: Callable[[View], Any]
    score: Callable[[Any, View, Truth], Iterable[Finding]]
    """Takes what `estimate` returned."""


def findings_of(probe: Probe, view: View, truth: Truth) -> list[Finding]:
    """An error in the probe's code is reported with the view and the user's own lines."""
    try:
        findings = probe.score(probe.estimate(view), view, truth)
        findings = list(findings) if isinstance(findings, Iterable) else [findings]
    except Exception as error:
        whose = ", ".join(repr(member.id) for member in view.members)
        problem = f"a probe failed on the view of {whose}: {type(error).__name__}: {error}"
        raise InputError(problem, remedy=user_frames(error).strip()) from error
    for finding in findings:
        if not (isinstance(finding, Finding) and all(map(_is_finite, finding[3:]))):
            remedy = "Yield a Finding for each result, whose score, chance and cases are finite."
            raise InputError(f"a probe's score gave {finding!r}", remedy=remedy)
    return findings


def _is_finite(number: Any) -> bool:
    return isinstance(number, Real | np.bool_) and isfinite(number)


def averaged(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each thing, method and measure, over all their cases."""
    sums: dict[tuple[str, str, str], tuple[float, float, int]] = {}
    for about, method, measure, score, chance, cases in findings:
        if cases:
            a, b, n = sums.get((about, method, measure), (0, 0, 0))
            sums[about, method, measure] = a + score * cases, b + chance * cases, n + int(cases)
    means = [Finding(*key, float(a / n), float(b / n), n) for key, (a, b, n) in sums.items()]
    order = list(dict.fromkeys(finding.about for finding in means))
    return sorted(means, key=lambda finding: order.index(finding.about))
