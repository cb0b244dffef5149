"""Why a run ended badly, in the user's terms: actor, round, state and their own lines of code."""

from __future__ import annotations

import asyncio
import re
import traceback
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple, get_args

from netsim.engine.loop import FOREIGN_WAIT
from netsim.engine.network import Id
from netsim.engine.node import Node, some
from netsim.engine.payload import type_name
from netsim.errors import InputError, RuleError

_NOT_THE_USERS = Path(__file__).parents[1], Path(asyncio.__file__).parent
_ACTORS_SHOWN = 8
_HINTS = {
    "'coroutine' object|type 'coroutine'": (
        "\n  wrong: inbox = self.next_round()\n  right: inbox = await self.next_round()"
    ),
    "NoneType.* can't be (used in 'await'|awaited)": (
        "\n  wrong: await self.send(to, payload)\n  right: self.send(to, payload)"
    ),
    "TypeError.*'Envelope'": "\n  An inbox gives (sender, payload) pairs. Use inbox.payloads.",
    "has no setter": "\n  If every actor has this name already, choose another for your own.",
    "Instance is frozen": "\n  All actors share self.params. Keep a copy of a value to change it.",
}
"""For the usual slips, by what Python says of them."""


class GaveUp(BaseException):
    """From `Actor.fail`. Not an Exception, so that the actor's own handlers let it pass."""


@dataclass(frozen=True)
class Failure:
    status: str
    message: str
    round: int
    actor: Id = None
    state: str | None = None
    frames: str = ""
    of_links: bool = False
    """Whether it was found after the round's actors had all run."""

    def describe(self) -> str:
        place = f"round {self.round:,}"
        if self.actor is not None:
            place = f"actor {self.actor!r}, {place}, state {self.state}"
        return f"{self.status}: {place}: {self.message}\n{self.frames}".rstrip()


def from_error(error: BaseException, round: int, node: Node | None = None) -> Failure:
    if isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
        return from_error(error.exceptions[0], round, node)
    status, message, frames = "exception", str(error), user_frames(error)
    if isinstance(error, RuleError):
        status = "broken rule"
    elif isinstance(error, KeyboardInterrupt):
        status, message = "interrupted", "stopped by the user"
    elif isinstance(error, GaveUp):
        status, frames = "gave up", ""
    elif isinstance(error, InputError):
        status, frames = "bad input", ""
    else:
        message = "".join(traceback.format_exception_only(error)).strip()
        message += "".join(hint for sign, hint in _HINTS.items() if re.search(sign, message))
    id, state = (node.id, node.state) if node else (None, None)
    return Failure(status, message, round, id, state, frames)


def foreign_wait(node: Node, round: int) -> Failure:
    return Failure("broken rule", FOREIGN_WAIT, round, node.id, node.state, _paused_at(node))


class Waiter(NamedTuple):
    position: int
    state: str
    text: str = ""
    frames: str = ""


def waiters(stuck: list[Node]) -> list[Waiter]:
    """Only those that may be shown are described."""
    shown, rest = stuck[:_ACTORS_SHOWN], stuck[_ACTORS_SHOWN:]
    described = [Waiter(n.position, n.state, _what_for(n), _paused_at(n)) for n in shown]
    return described + [Waiter(node.position, node.state) for node in rest]


def deadlock(stuck: list[Waiter], crashed: list[Id], round: int) -> Failure:
    count = f"{len(stuck):,} actors wait" if len(stuck) > 1 else "an actor waits"
    lines = [f"{count} without a result, and no mail is on its way."]
    lines += [f"  {waiter.text}" for waiter in stuck[:_ACTORS_SHOWN]]
    rest = Counter(waiter.state for waiter in stuck[_ACTORS_SHOWN:])
    lines += [f"  {number:,} more in state {state}" for state, number in rest.items()]
    if crashed:
        lines.append(f"  Crashed: {some(crashed)}")
    lines.append("  An actor that should end like this must call self.publish(result) first.")
    return Failure("deadlock", "\n".join(lines), round, frames=stuck[0].frames)


def round_limit(states: Counter[str], limit: int) -> Failure:
    where = ", ".join(f"{number:,} in state {state}" for state, number in sorted(states.items()))
    message = f"the actors are still at work ({where}). Raise max_rounds if they need longer."
    return Failure("round limit", message, limit)


def breach(name: str, values: Mapping[Id, Any], round: int) -> Failure:
    lines = [f"  actor {id!r}: {value!r}" for id, value in islice(values.items(), _ACTORS_SHOWN)]
    if len(values) > _ACTORS_SHOWN:
        lines.append(f"  and {len(values) - _ACTORS_SHOWN:,} more")
    return Failure("broken invariant", "\n".join([name, *lines]), round)


def _what_for(node: Node) -> str:
    wait = node.wait
    assert wait is not None
    kinds = wait.kind if isinstance(wait.kind, tuple) else get_args(wait.kind) or (wait.kind,)
    text = f"actor {node.id!r} in state {node.state} waits for "
    text += " or ".join(map(type_name, filter(None, kinds))) or "any mail"
    if wait.senders:
        text += f" from {some(sorted(wait.senders, key=str))}"
    if node.mail:
        held = Counter(type_name(type(payload)) for payload in node.mail.payloads)
        text += "; unread: " + ", ".join(f"{number} {name}" for name, number in held.items())
    return text


def user_frames(error: BaseException) -> str:
    """The traceback without the simulator's own frames, after that of the error's cause."""
    frames = _format(traceback.walk_tb(error.__traceback__))
    cause = error.__cause__
    if cause is None or cause is error:
        return frames
    described = "".join(traceback.format_exception_only(cause))
    return f"{frames}  caused by {described}{_format(traceback.walk_tb(cause.__traceback__))}"


def _paused_at(node: Node) -> str:
    def frames(awaited: Any) -> Iterator[tuple[FrameType, int]]:
        while frame := getattr(awaited, "cr_frame", None):
            yield frame, frame.f_lineno
            awaited = awaited.cr_await

    return _format(frames(node.task.get_coro()))


def _format(frames: Iterator[tuple[FrameType, int]]) -> str:
    def is_users(frame: FrameType) -> bool:
        return not any(map(Path(frame.f_code.co_filename).is_relative_to, _NOT_THE_USERS))

    stack = traceback.StackSummary.extract(pair for pair in frames if is_users(pair[0]))
    return "".join(stack.format())
