"""The SQL for totals: from the run's counts where they suffice, and otherwise from stored rows."""

from collections.abc import Iterable

from netsim.errors import InputError
from netsim.log.selection import Selection

_COLUMNS = {
    **{name: name for name in ("round", "state", "type", "fate", "sender", "receiver", "actor")},
    "link": "sender, receiver",
}
_COUNTED = {"round", "state", "type"}


def grouping(by: str | Iterable[str]) -> list[str]:
    parts = [by] if isinstance(by, str) else by
    names = [name.strip() for part in parts for name in part.split(",")]
    for name in names or [""]:
        if name not in _COLUMNS:
            remedy = f"Choose one or more of: {', '.join(_COLUMNS)}."
            raise InputError(f"there are no totals by {name!r}", remedy=remedy)
    return list(dict.fromkeys(", ".join(map(_COLUMNS.__getitem__, names)).split(", ")))


def from_counts(keys: list[str], selection: Selection) -> str | None:
    """Exact for missing rounds too. None if the counts do not hold the answer."""
    if _COUNTED.issuperset(keys) and selection.used <= {"rounds", "state", "type"}:
        return _summed(keys, ["messages", "bytes"], f"FROM traffic WHERE {selection.on_counts()}")
    if keys == ["actor"] and not selection.used:
        actors = "SELECT *, id AS actor FROM actors WHERE sent + received > 0"
        return _summed(keys, ["sent", "sent_bytes", "received"], actors)
    return None


def from_rows(keys: list[str], selection: Selection, messages: str) -> str:
    # Nobody sent the extra copies that a link makes, so they count only as a fate.
    by_fate = "fate" in keys or "fate" in selection.used
    chosen = f"FROM ({messages}) WHERE {'true' if by_fate else 'NOT extra'}"
    if "actor" in keys:
        ends = """unnest([sender, receiver]) AS actor, unnest([1, 0]) AS sent,
            unnest([bytes, 0]) AS sent_bytes, unnest([0, 1]) AS received"""
        return _summed(keys, ["sent", "sent_bytes", "received"], f"SELECT *, {ends} {chosen}")
    sums = ["messages", "bytes", *(["attempts", "acks"] if by_fate else [])]
    return _summed(keys, sums, f"SELECT *, 1 AS messages {chosen}")


def _summed(keys: list[str], sums: list[str], rows: str) -> str:
    """Rounds in order, and otherwise the largest first."""
    totals = ", ".join(f"sum({name})::BIGINT AS {name}" for name in sums)
    order = ["round"] * ("round" in keys) + [f"{len(keys) + 1} DESC"]
    order += [f"length({key}), {key}" for key in keys if key != "round"]
    listed = ", ".join(keys)
    return f"SELECT {listed}, {totals} FROM ({rows}) GROUP BY {listed} ORDER BY {', '.join(order)}"
