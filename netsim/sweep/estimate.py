"""A mean with its 95% interval."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from netsim.runs.wording import text_of

_QUANTILE = 0.975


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
        if not self.runs:
            return ""
        mean, above, below = _text(self.mean), self.high - self.mean, self.mean - self.low
        if not above + below > 0:
            return mean
        if math.isclose(above, below, rel_tol=0.01):
            return f"{mean} ± {_text(float(f'{above:.2g}'))}"
        return f"{mean} ({self.low:.2g} to {self.high:.2g})"


def _text(number: float) -> str:
    return text_of(round(number) if 1000 <= abs(number) < 1e15 else number)
