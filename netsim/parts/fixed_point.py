"""A vector of floats as one long integer, so that adding the integers adds the vectors."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

_LIMB = 32


class FixedPoint:
    """Each entry takes `whole` bits before the point, sign included, and `fraction` after it."""

    def __init__(self, whole: int, fraction: int) -> None:
        bits = whole + fraction
        if bits % _LIMB or not 0 < whole <= bits <= 960:
            raise ValueError(f"whole + fraction must be a multiple of {_LIMB}, and at most 960")
        self.width = bits // 8
        """Bytes per entry."""
        self.limit = 2.0 ** (whole - 1)
        """Every total must be smaller than this in size."""
        self.step = 2.0**-fraction
        """Each term is rounded down to a multiple of this."""
        self._fraction = fraction
        self._scales = 2.0 ** -np.arange(0, bits + 1, _LIMB)[:, None]

    def encode(self, values: NDArray[np.float64]) -> int:
        """The sum of floor(entry × 2^fraction) × 2^(its place), negative entries included."""
        # Whole steps first, or a tiny negative entry would underflow to zero in its upper limbs.
        shifted = np.floor(self._scales * np.floor(values / self.step))
        limbs = shifted[:-1] - shifted[1:] * 2.0**_LIMB
        signs = _sign_bits(self.width, len(values))
        return (int.from_bytes(limbs.astype("<u4").tobytes("F"), "little") ^ signs) - signs

    def decode(self, total: int, count: int) -> NDArray[np.float64]:
        """The `count` entries of a sum of encodings, which may have been reduced by a modulus."""
        width, signs = self.width, _sign_bits(self.width, count)
        packed = (((total + signs) ^ signs) % 256 ** (width * count)).to_bytes(
            width * count, "little"
        )
        entries = (packed[start : start + width] for start in range(0, len(packed), width))
        units = [float(int.from_bytes(entry, "little", signed=True)) for entry in entries]
        return np.ldexp(units, -self._fraction)


@cache
def _sign_bits(width: int, count: int) -> int:
    return int.from_bytes((bytes(width - 1) + b"\x80") * count, "little")
