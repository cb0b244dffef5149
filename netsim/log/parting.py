"""The first stored message at which two logs differ, and what their digests say of the rest."""

from __future__ import annotations

from typing import Any, NamedTuple

from netsim.log.database import Database, source
from netsim.log.format import Coverage
from netsim.log.reader import MessageLog
from netsim.log.selection import involving, sends_query

_PAYLOAD = "({0}.payload, {0}.value, {0}.vector)"
_HEADER = "({0}.round, {0}.sender, {0}.receivers, {0}.state, {0}.type, {0}.bytes)"
# Resending is below the rounds, so a reliable run can equal one on perfect links.
_OUTCOME = """({0}.delivered, {0}.fate, CASE WHEN {0}.delivered IS NULL OR {0}.fate IS NULL
    THEN [c.fate || coalesce(c.delivered, -1) FOR c IN {0}.copies] END)"""
_NO_COPIES = "NULL::STRUCT(receiver VARCHAR, fate VARCHAR, delivered BIGINT)[]"

Send = dict[str, Any]


class Parting(NamedTuple):
    round: int
    first: Send | None
    """None if that run sends nothing more in the round."""
    second: Send | None


def first_parting(first: MessageLog, second: MessageLog, before: int) -> Parting | None:
    """Among the rows that both logs were meant to store."""
    a, b = first.coverage, second.coverage
    shared = [f"round < {before}"]
    shared += [f"round NOT BETWEEN {x} AND {y}" for x, y in [*a.missing, *b.missing]]
    shared += [involving(log.actors) for log in (a, b) if log.actors is not None]
    sides = [
        f"""(SELECT *, file_row_number AS send {"" if log.faulty else f", {_NO_COPIES} AS copies"}
        FROM {source(log.path)} WHERE {" AND ".join(shared)})"""
        for log in (first, second)
    ]

    def differ(columns: str) -> str:
        return f"{columns.format('a')} IS DISTINCT FROM {columns.format('b')}"

    marked = [
        f"coalesce(contains({side}.payload, '{{\"{mark}\":'), false)"
        for mark in incomparable(a, b)
        for side in "ab"
    ]
    payloads = f"{differ(_PAYLOAD)} AND NOT ({' OR '.join(marked) or 'false'})"
    if "none" in (a.payloads, b.payloads):
        payloads = "false"
    found = Database([first.path, second.path]).rows(
        f"""SELECT a.send, b.send FROM {sides[0]} AS a POSITIONAL JOIN {sides[1]} AS b
        WHERE {differ(_HEADER)} OR {differ(_OUTCOME)} OR ({payloads}) LIMIT 1"""
    )
    if not found:
        return None
    sends = [_send(log, place) for log, place in zip((first, second), found[0], strict=True)]
    round = min(send["round"] for send in sends if send)
    return Parting(round, *(send if send and send["round"] == round else None for send in sends))


def _send(log: MessageLog, place: int | None) -> Send | None:
    if place is None:
        return None
    columns = "round, delivered, sender, receivers, state, type, bytes, fate, payload, copies"
    return log.database.records(f"SELECT {columns} FROM ({sends_query(f'send = {place}')})")[0]


def incomparable(a: Coverage, b: Coverage) -> list[str]:
    """The kinds of stand-in that these two logs write differently for the same payload."""
    secrets = a.secrets != b.secrets or (a.key != b.key and not a.secrets)
    return ["secret"] * secrets + ["summary"] * (a.payloads != b.payloads)


def digests_part(a: Coverage, b: Coverage, before: int) -> tuple[int, int] | None:
    """The rounds within which the running digests first differ. The logs must share a key."""
    mine, theirs = dict(a.fingerprints), dict(b.fingerprints)
    agreed = -1
    for round in sorted(mine.keys() & theirs.keys()):
        if round >= before:
            return None
        if mine[round] != theirs[round]:
            return agreed + 1, round
        agreed = round
    last = max([*mine, *theirs], default=-1)
    return (agreed + 1, last) if agreed < last < before else None


def describe_send(send: Send | None) -> str:
    if send is None:
        return "no further message in this round"
    receivers = send["receivers"]
    shown = ", ".join(receivers[:12]) + f" and {len(receivers) - 12:,} more" * (len(receivers) > 12)
    text = f"{send['sender']} -> {shown} in state {send['state']}: {send['type']}"
    text += f" {send['payload']}" if send["payload"] else f" of {send['bytes']:,} bytes"
    unusual = [
        f"{copy['receiver']}: {copy['fate']}"
        + ("" if copy["delivered"] is None else f" in round {copy['delivered']}")
        for copy in send["copies"] or ()
        if (copy["fate"], copy["delivered"]) != ("delivered", send["round"] + 1)
    ]
    return f"{text} ({'; '.join(unusual)})" if unusual else text
