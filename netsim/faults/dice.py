"""Random numbers for messages, as a hash of seed, link, round and place on the link.

No link's draws depend on the traffic of another, or on which process makes them.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from netsim.engine.network import Floats, Id, Ints
from netsim.engine.streams import key_of

Keys: TypeAlias = NDArray[np.uint64]


def _scramble(x: Keys) -> Keys:
    """SplitMix64's finaliser."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


class Dice:
    def __init__(self, seed: int, ids: list[Id]) -> None:
        self._actors = np.array([key_of(seed, "link", id) for id in ids], np.uint64)

    def keys(self, round: int, senders: Ints, receivers: Ints, places: Ints) -> Keys:
        link = _scramble(_scramble(self._actors[senders]) + self._actors[receivers])
        return _scramble(link + np.uint64(key_of(0, round)) + places.astype(np.uint64))


def uniform(keys: Keys, *purpose: object) -> Floats:
    """One number in [0, 1) per key, independent between purposes."""
    bits = _scramble(keys ^ np.uint64(key_of(0, *purpose))) >> np.uint64(11)
    return bits.astype(np.float64) * 2.0**-53


def happens(chances: Floats, keys: Keys, *purpose: object) -> NDArray[np.bool_]:
    return uniform(keys, *purpose) < chances if chances.any() else np.zeros(len(keys), bool)


def between(least: Ints, most: Ints, keys: Keys, *purpose: object) -> Ints:
    if not most.any():
        return most
    return least + (uniform(keys, *purpose) * (most - least + 1)).astype(np.int64)
