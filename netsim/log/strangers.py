"""Ids that a user asks about, and the run does not have."""

from collections.abc import Iterable, Sequence

from netsim.errors import InputError


def refuse_strangers(wanted: Iterable[str], ids: Sequence[str], key: str = "") -> None:
    """`key` is the scenario's key that gave them, if one did."""
    for stranger in sorted(set(wanted).difference(ids)):
        raise InputError(
            f"{key and key + ': '}there is no actor {stranger!r}",
            remedy=f"Ids in this run look like {', '.join(ids[:3])}.",
        )
