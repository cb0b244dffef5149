"""The scenario key `log`."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, WrapSerializer

from netsim.log.rounds import parse_rounds
from netsim.settings import Settings


def _id_texts(given: Any) -> Any:
    return [str(id) for id in (given if isinstance(given, list | tuple) else [given])]


class LogSettings(Settings):
    """What the message log keeps."""

    limit: Annotated[int, Field(ge=0)] | None = 2_000_000
    """Stored rows (a broadcast is one) after which rounds are only counted; null for no limit."""
    megabytes: Annotated[float, Field(gt=0)] | None = 500
    """The same limit on the size of payloads and fates before compression."""
    last_rounds: int = Field(100, ge=0)
    """Past the limit, how many of the run's last rounds are still stored."""
    payloads: Literal["summary", "full", "none"] = "summary"
    """Whether large arrays, lists and texts are summarised, kept whole, or no payload is kept."""
    secrets: bool = False
    """Store secret messages in the clear, in place of their digests."""
    rounds: (
        Annotated[
            tuple[int, int | None],
            BeforeValidator(parse_rounds, json_schema_input_type=int | str | list[int | None]),
        ]
        | None
    ) = None
    """Store only these rounds: 7, "10-20", "10-" or [10, 20]."""
    actors: (
        Annotated[list[str], BeforeValidator(_id_texts, json_schema_input_type=list[int | str])]
        | None
    ) = None
    """Store only what these actors send and are sent."""


def _from_switch(given: Any) -> Any:
    if isinstance(given, str):
        try:
            given = TypeAdapter(bool).validate_python(given)
        except ValueError:
            raise ValueError("write true, false, or a mapping such as {limit: 100000}") from None
    return {} if given is True else None if given is False else given


LogSetting = Annotated[
    LogSettings | None,
    BeforeValidator(_from_switch, json_schema_input_type=bool | LogSettings),
    WrapSerializer(lambda value, dump: False if value is None else dump(value)),
]
"""`true`, `false` or a mapping. None stands for no log."""
