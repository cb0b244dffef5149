"""Table 2 of Insausti et al. (2021): a person's risk of severe illness from their age."""

import re
from bisect import bisect_right
from collections import Counter
from math import inf
from typing import Annotated

from pydantic import Field

from netsim.tables import Number
from netsim.topology import AttributeRule, Nodes

_BAND_STARTS = (18, 30, 40, 50, 60, 70)
_RISKS = (1 / 6, 1 / 5, 1 / 4, 1 / 3, 1 / 2, 1.0)
_OLDEST = 125
_AGE_NAME = re.compile(r"age(_?\(?(in_)?(years|yrs|group|band|range)\)?)?")

_YEARS = r"(\d+(?:[.,]\d+)?)"
_BAND = rf"[\[(]?{_YEARS} ?(?:-|–|—|to|, ) ?{_YEARS}\]?"
_HALF_OPEN = r"\[(\d+), ?(\d+)\)"
_BELOW = rf"(?:under|below|less than|<) ?{_YEARS}"
_ABOVE = rf"(?:over|above|>=?|≥) ?{_YEARS}|{_YEARS} ?(?:\+|(?:and|or) (?:over|older|more))"
_UNKNOWN = ("", "na", "n/a", "nan", "unknown", "don't know", "prefer not to answer")

Risk = Annotated[Number, Field(gt=0)]


def age_risk(years: float, child: float = _RISKS[0]) -> float:
    """The table starts at 18, and anyone younger gets `child`."""
    return (child, *_RISKS)[bisect_right(_BAND_STARTS, years)]


def age_range(age: object) -> tuple[float, float] | None:
    """The youngest and oldest that `12`, `18-29`, `Under 1` or `70+` can mean. None if unknown."""
    text = re.sub(r" ?(years?|yrs?|y)\b( old)?", "", " ".join(str(age).lower().split()))
    if age is None or text.rstrip(".") in _UNKNOWN:
        return None

    def years(pattern: str) -> list[float]:
        found = re.fullmatch(pattern, text)
        return [float(part.replace(",", ".")) for part in found.groups() if part] if found else []

    if found := years(_YEARS):
        low = high = found[0]
    elif found := years(_HALF_OPEN):
        low, high = found[0], found[1] - 1
    elif found := years(_BAND):
        low, high = found
    elif found := years(_BELOW):
        low, high = 0, max(found[0] - 1, 0)
    elif found := years(_ABOVE):
        low, high = found[0], max(found[0], 90)
    else:
        raise ValueError(age)
    if not low <= high <= _OLDEST:
        raise ValueError(age)
    return low, high


class RiskFromAge(AttributeRule):
    """Each person's `risk`: as given, or else from their `age` by the paper's Table 2."""

    child: Risk = _RISKS[0]
    """The risk of people under 18, whom the table leaves out."""
    unknown: Risk = _RISKS[2]
    """The risk of people with neither a risk nor an age."""

    def apply(self, nodes: Nodes) -> None:
        name = min(filter(_AGE_NAME.fullmatch, nodes.attrs), key=len, default="age")
        if "risk" not in nodes.attrs and name not in nodes.attrs:
            return
        ages = nodes.attrs.get(name, [None] * len(nodes))
        risks = nodes.attrs.setdefault("risk", [None] * len(nodes))
        by_age: dict[str, tuple[float, str]] = {}
        counts: Counter[str] = Counter()
        for position, (given, age) in enumerate(zip(risks, ages, strict=True)):
            if given is not None:
                risks[position] = _as_given(nodes, position)
                continue
            if str(age) not in by_age:
                by_age[str(age)] = self._from_age(nodes, name, position)
            risks[position], note = by_age[str(age)]
            counts[note] += 1
        nodes.notes |= counts
        if counts["children"]:
            nodes.notes["risk_of_children"] = self.child
        if counts["unknown_ages"]:
            nodes.notes["risk_of_unknown_ages"] = self.unknown

    def _from_age(self, nodes: Nodes, name: str, position: int) -> tuple[float, str]:
        """The risk, and the note under which this person is counted."""
        try:
            span = age_range(nodes.attrs[name][position] if name in nodes.attrs else None)
        except ValueError:
            remedy = "Write it like 34, 18-29, Under 1 or 70+, or list it under `missing`."
            raise nodes.error(name, position, "is not an age", remedy) from None
        if span is None:
            return self.unknown, "unknown_ages"
        middle = sum(span) / 2
        if middle < _BAND_STARTS[0]:
            return self.child, "children"
        straddles = age_risk(span[0]) != age_risk(span[1])
        return age_risk(middle), "risks_from_middle_of_age_band" if straddles else "risks_from_age"


def _as_given(nodes: Nodes, position: int) -> float:
    risk = nodes.attrs["risk"][position]
    try:
        if isinstance(risk, str):  # One fraction such as 1/6 makes its whole column text.
            above, _, below = risk.replace(",", ".").partition("/")
            risk = float(above) / float(below or 1)
        risk = float(risk)
    except (TypeError, ValueError, ArithmeticError):
        risk = 0.0
    if not 0 < risk < inf:
        raise nodes.error("risk", position, "is not a risk", "A risk is a finite number above 0.")
    return float(risk)
