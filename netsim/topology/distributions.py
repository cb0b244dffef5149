"""Seeded distributions for link weights and node attributes."""

from hashlib import sha256
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from netsim import Settings
from netsim.tables import Number

Spread = Annotated[Number, Field(ge=0)]
Whole = Annotated[int, Field(gt=-(2**62), lt=2**62)]


def stream(seed: int, purpose: str) -> np.random.Generator:
    """Random numbers for one purpose, so that adding an attribute changes no other draw."""
    return np.random.default_rng(list(sha256(f"{seed} {purpose}".encode()).digest()))


class Distribution(Settings):
    """Give one of these keys."""

    uniform: tuple[Number, Number] | None = None
    """Lowest and highest value."""
    integers: tuple[Whole, Whole] | None = None
    """Lowest and highest value, both included."""
    normal: tuple[Number, Spread] | None = None
    """Mean and standard deviation."""
    lognormal: tuple[Number, Spread] | None = None
    """Mean and standard deviation of the logarithm."""
    exponential: Spread | None = None
    """Mean."""
    choice: Annotated[list[bool | int | Number | str], Field(min_length=1)] | None = None
    """Values to pick from."""
    shares: list[Spread] | None = None
    """How often each value of `choice` is picked, in proportion. Equal by default."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        kinds = [name for name in type(self).model_fields if name != "shares"]
        if sum(getattr(self, kind) is not None for kind in kinds) != 1:
            raise ValueError(f"give exactly one of {', '.join(kinds)}")
        low, high = self.uniform or self.integers or (0, 0)
        if not 0 <= high - low < np.inf:
            raise ValueError("give the lowest value first, then the highest")
        if self.shares is not None and (
            len(self.shares) != len(self.choice or []) or not 0 < sum(self.shares) < np.inf
        ):
            raise ValueError("`shares` needs a number for each value of `choice`, not all 0")
        return self

    def draw(self, count: int, rng: np.random.Generator) -> list[Any]:
        values: Any
        if self.choice:
            shares = np.array(self.shares or [1] * len(self.choice))
            picks = rng.choice(len(shares), count, p=shares / shares.sum())
            return [self.choice[pick] for pick in picks.tolist()]
        if self.uniform:
            values = rng.uniform(*self.uniform, count)
        elif self.integers:
            values = rng.integers(*self.integers, count, endpoint=True)
        elif self.normal:
            values = rng.normal(*self.normal, count)
        elif self.lognormal:
            values = rng.lognormal(*self.lognormal, count)
        else:
            values = rng.exponential(self.exponential or 0, count)
        return list(values.tolist())
