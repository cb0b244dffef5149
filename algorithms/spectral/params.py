"""The keys of `protocol:` in a spectral scenario."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from netsim import Settings
from netsim.parts import PATIENCE

_OF_COMMUNITIES = "resolution", "moves", "min_size", "max_size"


class Params(Settings):
    grouping: Literal["communities", "bisection"] = "communities"
    """As many groups as the contacts show, or the paper's cut in two."""
    solver: Literal["accelerated", "power", "printed"] = "accelerated"
    """How eigenvectors are found. `power` and `printed` imply bisection."""
    depth: int = Field(1, ge=1, le=64)
    """How many times bisection is applied within each group. Giving it implies bisection."""
    iterations: int = Field(100, ge=2)
    """The paper's t0, for the printed solver."""
    max_passes: int = Field(2000, ge=1)
    """After this many passes, the accelerated bisection reports that it has not converged."""
    resolution: float = Field(2.0, gt=0, allow_inf_nan=False)
    """Higher values give smaller communities."""
    moves: int = Field(24, ge=0, le=10_000)
    """The rounds in which phones may move to a neighbour's community, after the splits."""
    min_size: int = Field(1, ge=1)
    """The smallest community, unless a whole component is smaller."""
    max_size: int | None = Field(None, ge=1)
    """The largest community."""
    mean_of: tuple[str, ...] = ()
    """Attributes whose mean over its own group each phone learns."""
    compare: str | None = None
    """An attribute that holds known groups, against which the summary scores the result."""
    patience: int = Field(PATIENCE, ge=1)
    """The rounds that a phone waits for a message whose time it can't know, before giving up."""

    @model_validator(mode="before")
    @classmethod
    def _imply_bisection(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "grouping" in given:
            return given
        implied = "depth" in given or given.get("solver") in ("power", "printed")
        return {**given, "grouping": "bisection"} if implied else given

    @field_validator("mean_of", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return (given,) if isinstance(given, str) else given

    @model_validator(mode="after")
    def _refuse_keys_without_effect(self) -> Self:
        bisects = self.grouping == "bisection"
        for key in _OF_COMMUNITIES if bisects else ("solver", "depth"):
            if (value := getattr(self, key)) != Params.model_fields[key].default:
                other = "communities" if bisects else "bisection"
                raise ValueError(f"{key}: {value} needs grouping: {other}")
        if self.max_size is not None and self.max_size < self.min_size:
            raise ValueError(f"max_size: {self.max_size} is below min_size: {self.min_size}")
        return self
