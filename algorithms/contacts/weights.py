"""Table 3 of Insausti et al. (2021): a link's weight from the time that a pair spent together."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

DURATION_WEIGHTS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0)
# The last row is "more than 4 hours", so exactly 4 hours still belongs to the one before.
_BAND_STARTS = (5 * 60, 15 * 60, 3600, np.nextafter(4 * 3600, np.inf))


def duration_weight(seconds: ArrayLike) -> NDArray[np.float64]:
    return np.take(DURATION_WEIGHTS, np.searchsorted(_BAND_STARTS, seconds, side="right"))
