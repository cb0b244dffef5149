"""Filters, and the SQL that turns stored rows into sends and messages."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, TypedDict

import msgspec

from netsim.errors import InputError
from netsim.log.database import literal, one_of
from netsim.log.format import FATES
from netsim.log.rounds import Rounds, RoundsLike, parse_rounds

MESSAGE_COLUMNS = (
    "round, delivered, sender, receiver, state, type, bytes, fate, attempts, acks, payload"
)

_NUMBER = """CASE WHEN isfinite(value) THEN to_json(value)::VARCHAR WHEN isnan(value) THEN '"nan"'
    ELSE '"' || value || '"' END"""
_VECTOR = """regexp_replace(replace(to_json(vector)::VARCHAR, 'NaN', '"nan"'),
    '(-?)Infinity', '"\\1inf"', 'g')"""
PAYLOAD = f"""CASE WHEN payload IS NOT NULL THEN payload
    WHEN vector IS NOT NULL THEN '{{"value":' || {_VECTOR} || '}}'
    WHEN type = 'Term' THEN '{{"value":' || {_NUMBER} || '}}' ELSE {_NUMBER} END"""
_IN_NUMBERS = set('{"value":[0123456789.e+-,nan inf]}')
RECEIVERS = """from_json(receivers, '["VARCHAR"]')"""


class Filters(TypedDict, total=False):
    """A message must pass every filter, and any one of a filter's values if it is a list."""

    rounds: RoundsLike | None
    actor: Any
    """Sender or receiver."""
    sender: Any
    receiver: Any
    state: str | Iterable[str] | None
    type: Any
    """A name, or a Message class."""
    fate: str | Iterable[str] | None
    payload: str | None
    """Text that the payload's JSON contains."""
    where: str | None
    """An SQL condition on the columns of the view `messages`."""


_MOST_IN_PATTERN = 500
_LISTED = "actor", "sender", "receiver", "state", "type", "fate"


class Selection:
    def __init__(self, filters: Filters) -> None:
        given: dict[str, Any] = {key: value for key, value in filters.items() if value is not None}
        for key in given.keys() - Filters.__annotations__.keys():
            known = ", ".join(Filters.__annotations__)
            raise InputError(f"there is no filter {key!r}", remedy=f"The filters are: {known}.")
        self.used = set(given)
        self.rounds = parse_rounds(given["rounds"]) if "rounds" in given else None
        self.values = {
            key: texts_of(given[key], key in _LISTED[:3]) for key in _LISTED if key in given
        }
        self._payload, self._where = given.get("payload"), given.get("where")
        for fate in set(self.values.get("fate", ())).difference(FATES):
            raise InputError(f"there is no fate {fate!r}", remedy=f"Fates: {', '.join(FATES)}.")

    @property
    def actors(self) -> list[str] | None:
        """Some actors of whom one takes part in each selected message, if there are such."""
        return next((self.values[key] for key in _LISTED[:3] if key in self.values), None)

    def on_counts(self) -> str:
        conditions = [within(self.rounds)]
        conditions += [one_of(k, self.values[k]) for k in ("state", "type") if k in self.values]
        return " AND ".join(conditions)

    def on_rows(self) -> str:
        """Passes the stored rows that may hold a selected message, without unpacking any."""
        values, conditions = self.values, [self.on_counts()]
        if "sender" in values:
            conditions.append(one_of("sender", values["sender"]))
        if "receiver" in values:
            conditions.append(_addressed_to(values["receiver"]))
        if "actor" in values:
            conditions.append(involving(values["actor"]))
        if "fate" in values:
            conditions.append(f"(fate IS NULL OR {one_of('fate', values['fate'])})")
        if self._payload is not None:
            text, escaped = str(self._payload), _quoted(str(self._payload))[1:-1]
            # Printing every float is slow, and needless for a text that none could contain.
            searched = PAYLOAD if set(text) <= _IN_NUMBERS else "payload"
            found = (f"contains({searched}, {literal(t)})" for t in dict.fromkeys([text, escaped]))
            conditions.append(f"({' OR '.join(found)})")
        return " AND ".join(conditions)

    def on_copies(self) -> str:
        values = self.values
        conditions = [one_of(key, values[key]) for key in ("receiver", "fate") if key in values]
        if "actor" in values:
            ends = (one_of(end, values["actor"]) for end in ("sender", "receiver"))
            conditions.append(f"({' OR '.join(ends)})")
        if self._where:
            conditions.append(f"({self._where}\n)")
        return " AND ".join(conditions) or "true"


def texts_of(given: Any, ids: bool) -> list[str]:
    """A tuple is one id, as on a grid, but several states or types."""
    is_id = ids and isinstance(given, tuple)
    several = isinstance(given, Iterable) and not isinstance(given, str) and not is_id
    return [v.__name__ if isinstance(v, type) else str(v) for v in (given if several else [given])]


def _quoted(text: str) -> str:
    return msgspec.json.encode(text.encode(errors="backslashreplace").decode()).decode()


def _addressed_to(ids: list[str]) -> str:
    """May pass too much, where one id contains another in quotes."""
    if not 0 < len(ids) <= _MOST_IN_PATTERN:
        return f"list_has_any({RECEIVERS}, [{', '.join(map(literal, ids))}]::VARCHAR[])"
    return f"regexp_matches(receivers, {literal('|'.join(map(re.escape, map(_quoted, ids))))})"


def involving(ids: list[str]) -> str:
    return f"({one_of('sender', ids)} OR {_addressed_to(ids)})"


def within(rounds: Rounds | None, column: str = "round") -> str:
    first, last = rounds or (0, None)
    return f"{column} >= {first}" + ("" if last is None else f" AND {column} <= {last}")


def sends_query(condition: str = "true") -> str:
    return f"""SELECT send, round, delivered, sender, {RECEIVERS} AS receivers, state, type, bytes,
        fate, {PAYLOAD} AS payload, value, vector, copies FROM stored WHERE {condition}"""


def messages_query(faulty: bool, on_rows: str = "true", on_copies: str = "true") -> str:
    """A row per copy, in the order of the file."""
    shared = "send, round, sender, state, type, bytes, payload, value, vector"
    each = (
        "unnest(copies, max_depth := 2)"
        if faulty
        else """unnest(receivers) AS receiver, fate, delivered, false AS extra,
            NULL::INTEGER AS attempts, NULL::INTEGER AS acks"""
    )
    return f"""SELECT {MESSAGE_COLUMNS}, value, vector, extra, send
        FROM (SELECT {shared}, {each} FROM ({sends_query(on_rows)})) WHERE {on_copies}"""
