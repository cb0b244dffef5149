"""Random streams keyed by seed and name, so that no draw depends on who else draws, or when."""

from collections.abc import Sequence
from hashlib import blake2b
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")


class Stream(Random):
    __slots__ = ("gauss_next",)  # Random's one attribute, which then needs no dict.

    def choice(self, seq: Sequence[T]) -> T:  # type: ignore[override]
        # A third of the standard method's time, for a bias under len(seq) / 2**53.
        return seq[int(self.random() * len(seq))]


def key_of(seed: int, *names: Any, size: int = 8) -> int:
    """An integer of `size` bytes. Names count as text: an id 7 and an id "7" draw alike."""
    text = "\0".join(map(str, (seed, *names)))
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=size).digest())


def stream(seed: int, *names: Any) -> Random:
    return Stream(key_of(seed, *names, size=16))
