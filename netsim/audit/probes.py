"""How a protocol says what to audit: an estimator that sees a view, and a scorer that sees all."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from netsim.audit.view import View
from netsim.engine.network import Id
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
