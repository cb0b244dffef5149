"""The scenario key `faults`."""

import inspect
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from netsim.settings import Settings

MAX_ROUND = 2**31 - 1

Chance = Annotated[float, Field(ge=0, le=1)]
Round = Annotated[int, Field(ge=0, le=MAX_ROUND)]
_ID = {"type": ["string", "integer"]}
Name = Annotated[str, BeforeValidator(str), WithJsonSchema(_ID)]


def _ascending(span: tuple[int, int]) -> tuple[int, int]:
    if span[0] > span[1]:
        raise ValueError(f"write the smaller number first: [{span[1]}, {span[0]}]")
    return span


Span = Annotated[
    tuple[Round, Round],
    BeforeValidator(
        lambda given: given if isinstance(given, list | tuple) else (given, given),
        json_schema_input_type=Round | tuple[Round, Round],
    ),
    AfterValidator(_ascending),
]


class Choice(Settings):
    """Some actors. Those chosen meet every key that is given."""

    ids: list[Name] | None = None
    where: dict[str, Any] | None = None
    """Attributes that they must have, such as {department: sales}."""
    random: int | None = Field(None, ge=0)
    """Only this many, drawn from the seed."""


def _as_choice(given: Any) -> Any:
    if isinstance(given, dict | Choice):
        return given
    return {"ids": list(given) if isinstance(given, list | set | range) else [given]}


Actors = Annotated[
    Choice, BeforeValidator(_as_choice, json_schema_input_type=Name | list[Name] | Choice)
]


class LinkFaults(Settings):
    loss: Chance | None = None
    """The chance that a message is lost."""
    duplicate: Chance | None = None
    """The chance that a message arrives twice."""
    delay: Span | None = None
    """Extra rounds on the way: a number, or the least and the most."""
    fifo: bool | None = None
    """Whether delayed messages keep their order on a link. They do by default."""
    reorder: bool | None = None
    """Shuffle inboxes."""
    asynchronous: bool | None = None
    """Short for delay: [0, 4], fifo: false and reorder: true."""
    max_bytes: int | None = Field(None, ge=0)
    """The most that a link carries one way in a round. More ends the run."""

    def given(self) -> dict[str, Any]:
        """The conditions that this sets."""
        implied = {"delay": (0, 4), "fifo": False, "reorder": True} if self.asynchronous else {}
        values = {name: getattr(self, name) for name in LinkFaults.model_fields}
        del values["asynchronous"]
        return implied | {name: value for name, value in values.items() if value is not None}


class Rule(LinkFaults):
    """Conditions for the messages that meet every choice given."""

    links: list[tuple[Name, Name]] | None = None
    """Pairs of actors, in both directions."""
    actors: Actors | None = None
    """Messages from or to these."""
    senders: Actors | None = None
    receivers: Actors | None = None
    rounds: Span | None = None
    """One round of sending, or the first and the last."""

    @model_validator(mode="after")
    def _sets_something(self) -> Self:
        if not self.given():
            raise ValueError(f"this rule sets none of {', '.join(LinkFaults.model_fields)}")
        return self


VERBS = "crash", "restart", "partition", "repair", "link", "unlink", "leave", "join"


class Step(Settings):
    """One thing that happens just before a round."""

    round: Round
    crash: Actors | None = None
    midway: bool = False
    """With crash: each message of the actor's last round is lost with chance 1/2."""
    restart: Actors | None = None
    partition: list[Actors] | None = Field(None, min_length=1)
    """The sides. Actors on no side form one more."""
    one_way: bool = False
    """With partition: only messages from a side to a later one are cut."""
    repair: bool | None = None
    """End all partitions."""
    link: tuple[Name, Name] | None = None
    weight: float = Field(1.0, gt=0, allow_inf_nan=False)
    """With link."""
    unlink: tuple[Name, Name] | None = None
    leave: Actors | None = None
    """The actors stop and their links go."""
    join: Actors | None = None
    """The actors start and their links come back. One that has not left is absent until now."""

    @property
    def verb(self) -> str:
        return self._verbs()[0]

    def _verbs(self) -> list[str]:
        return [verb for verb in VERBS if getattr(self, verb)]

    @model_validator(mode="after")
    def _has_one_verb(self) -> Self:
        if len(self._verbs()) != 1:
            raise ValueError(f"give each step exactly one of {', '.join(VERBS)}")
        for option, verb in ("midway", "crash"), ("one_way", "partition"), ("weight", "link"):
            if verb != self.verb and getattr(self, option) != Step.model_fields[option].default:
                raise ValueError(f"{option} goes with {verb}, not with {self.verb}")
        if self.link and self.link[0] == self.link[1]:
            raise ValueError("a link needs two different actors")
        return self


def _locate_class(given: Any, info: ValidationInfo) -> Any:
    from netsim.registry import actor_file

    if isinstance(given, type):
        return given
    context = info.context or {}
    path = actor_file(str(given), context.get("folder", Path()))
    if path is None or not path.is_file():
        raise ValueError("give a class in a file beside the scenario, as my_file.py:MyActor")
    context.get("inputs", []).append(path)
    return f"{path}:{given.rpartition(':')[2]}"


def class_reference(given: str | type) -> str:
    return given if isinstance(given, str) else f"{inspect.getfile(given)}:{given.__name__}"


class Impostors(Settings):
    actors: Actors
    runs: Annotated[
        Any,
        PlainValidator(_locate_class, json_schema_input_type=str),
        PlainSerializer(class_reference, when_used="json"),
    ]
    """The class that they run: my_file.py:MyActor."""


class ContactReplay(Settings):
    seconds_per_round: float = Field(gt=0, allow_inf_nan=False)


class Faults(LinkFaults):
    rules: list[Rule] = Field(default_factory=list)
    """Conditions for chosen links, actors and rounds. A later rule overrides an earlier one."""
    schedule: list[Step] = Field(default_factory=list)
    """Crashes, partitions, and links and actors that come and go."""
    replay_contacts: ContactReplay | None = None
    """Keep each link only in the rounds in which the timed contact file has it."""
    byzantine: list[Impostors] = Field(default_factory=list)
    """Actors that run another class."""
