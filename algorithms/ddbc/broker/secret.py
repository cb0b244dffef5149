"""What the sites derive from the secret that they share, and that the broker lacks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from algorithms.ddbc.data.arrays import Floats, Ints, Summed, Words
from algorithms.ddbc.data.hashing import cmac, derive, random_bytes, random_words
from algorithms.ddbc.data.plan import Link
from netsim.tables import strings

FIXED_POINT = 2.0**38
"""Rotated coordinates stay below 2^23, so their shares fit 64 bits with this fraction."""


def shuffled(key: bytes, count: int) -> Ints:
    return np.argsort(random_words(key, count))


class Secret:
    def __init__(self, key: bytes) -> None:
        self._key = key

    def tokens(self, link: Link, texts: Sequence[Any]) -> Words:
        """Equal where the keys are, and otherwise random to whoever lacks the secret."""
        separator = strings(["\0"])[0]
        whole = pc.binary_join_element_wise(*texts, separator) if len(texts) > 1 else texts[0]
        return cmac(derive(self._key, "key", link), whole)

    def permutation(self, count: int) -> Ints:
        return shuffled(derive(self._key, "order"), count)

    def rotation(self, dimensions: int) -> Floats:
        """An orthogonal matrix, drawn evenly from all of them."""
        words = random_words(derive(self._key, "rotation"), 2 * dimensions**2)
        radius, angle = ((words >> np.uint64(11)) + 1).reshape(2, dimensions, dimensions) / 2**53
        q, r = np.linalg.qr(np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * angle))
        rotation: Floats = q * np.copysign(1, np.diag(r))
        return rotation

    def mask(self, like: Summed, purpose: object, first: int, last: int) -> Summed:
        """Pad `first` less pad `last`. The masks of consecutive numbers cancel but for the ends."""
        pads = (random_bytes(derive(self._key, purpose, n), like.nbytes) for n in (first, last))
        mask: Any = np.subtract(*(np.frombuffer(pad, like.dtype) for pad in pads))
        return mask.reshape(like.shape)  # type: ignore[no-any-return]
