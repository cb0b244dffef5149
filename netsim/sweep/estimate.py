"""A mean with its 95% interval."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from netsim.runs.wording import text_of

_QUANTILE = 0.975
_MOST_PLACES = 6


class Estimate(NamedTuple):
    """What can't be known, such as the interval from one value, is NaN."""

    mean: float
    low: float
    high: float
    runs: int

    @classmethod
    def of(cls, values: Iterable[Any]) -> "Estimate":
        """Student's interval for numbers, Wilson's for booleans. Other values are left out."""
        from scipy.special import ndtri, stdtrit

        numbers = [value for value in values if isinstance(value, int | float)]
        n = len(numbers)
        if n > 1 and all(isinstance(value, bool) for value in numbers):
            share, z = sum(numbers) / n, float(ndtri(_QUANTILE))
            centre = (share * n + z * z / 2) / (n + z * z)
            half = z * math.sqrt(share * (1 - share) * n + z * z / 4) / (n + z * z)
            return cls(share, max(centre - half, 0), min(centre + half, 1), n)
        if n < 2 or not all(map(math.isfinite, numbers)):
            return cls(float(sum(numbers)) if n else math.nan, math.nan, math.nan, n)
        # Measured from one of the values, equal values give exactly their own mean.
        mean = numbers[0] + sum(value - numbers[0] for value in numbers) / n
        spread = math.hypot(*(value - mean for value in numbers)) / math.sqrt(n * (n - 1))
        half = float(stdtrit(n - 1, _QUANTILE)) * spread
        return cls(mean, mean - half, mean + half, n)

    def __str__(self) -> str:
        """With no more digits than the interval bears out."""
        above, below = self.high - self.mean, self.mean - self.low
        if not 0 < above + below < math.inf:
            return _text(self.mean) if self.runs else ""
        places = 1 - math.floor(math.log10(max(above, below)))
        mean, low, high, half = (_text(x, places) for x in (self.mean, self.low, self.high, above))
        even = math.isclose(above, below, rel_tol=0.01)
        return f"{mean} ± {half}" if even else f"{mean} ({low} to {high})"


def _text(number: float, places: int | None = None) -> str:
    if places is not None and places <= _MOST_PLACES and abs(number) < 1e15:
        return f"{number:z,.{max(places, 0)}f}"
    return text_of(round(number) if 1000 <= abs(number) < 1e15 else number)
