"""The protocol's scenario keys, and the ids of its actors that are no sites."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from netsim import Settings

INITIATOR = "initiator"
BROKER = "broker"


def _as_names(given: Any) -> Any:
    """Columns without a header go by their numbers, and one name needs no brackets."""
    names = given if isinstance(given, list | tuple) else [given]
    return [str(name) if type(name) is int else name for name in names]


Names = Annotated[
    list[str], BeforeValidator(_as_names, json_schema_input_type=str | list[str | int])
]


class Params(Settings):
    exchange: Literal["broker", "parallel", "sequential", "mobile"] = "broker"
    """How the sites pool their data. The paper's three disclose it to the initiator."""
    method: Literal["robust", "paper"] = "robust"
    """How the joined rows are clustered. `paper` is Procedures 5 to 7."""
    scale: Literal["standard", "none"] = "standard"
    """Whether each coordinate is divided by its deviation, taken without extreme values."""
    k: PositiveInt | None = None
    """The number of nearest neighbours. By default the method chooses."""
    clusters: PositiveInt | None = None
    """The number of clusters. By default the method finds it."""
    keys: Names | None = None
    """The columns to join on. By default, those that sites with different columns share."""
    exact_keys: bool | None = None
    """Whether keys match as typed. By default numbers and times match by value."""
    coordinates: Annotated[Names, Field(min_length=1)] | None = None
    """The columns to cluster on. By default, the numeric columns that are no keys."""
    max_join: int = Field(5_000_000, ge=1, le=2**31 - 1)
    """The most joined rows. A larger join is refused before it is built."""
    patience: PositiveInt = 10_000
    """The rounds that an actor waits for a message before it gives up."""
