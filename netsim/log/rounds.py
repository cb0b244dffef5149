"""Ranges of rounds, as users write them and as they are shown."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from netsim.errors import InputError

Rounds = tuple[int, int | None]
"""The first round and the last, which is None for the end of the run."""
RoundsLike = int | str | range | Sequence[int | None]

_NUMBER = r"([0-9][0-9_]{0,17})"
_RANGE = re.compile(rf"{_NUMBER}?\s*(?:[-–:]|\.\.)\s*{_NUMBER}?|{_NUMBER}")
_LARGEST = 2**62


def parse_rounds(given: Any) -> Rounds:
    ends: Sequence[Any] = ()
    if isinstance(given, str) and (match := _RANGE.fullmatch(given.strip())):
        first, last, only = (text and int(text.replace("_", "")) for text in match.groups())
        ends = (first or 0, last) if only is None else (only, only)
    elif isinstance(given, range) and given.step == 1:
        ends = given.start, given.stop - 1
    elif isinstance(given, list | tuple):
        ends = given
    elif _is_round(given):
        ends = given, given
    if len(ends) != 2 or not _is_round(ends[0]) or not (ends[1] is None or _is_round(ends[1])):
        raise InputError(f"{given!r} is not a round or a range of rounds such as 7, 10-20 or 10-")
    if ends[1] is not None and ends[1] < ends[0]:
        raise InputError(f"the rounds {given!r} end before they begin; put the earlier one first")
    return int(ends[0]), None if ends[1] is None else int(ends[1])


def _is_round(value: Any) -> bool:
    return hasattr(value, "__index__") and type(value) is not bool and 0 <= value < _LARGEST


def overlaps(spans: Iterable[tuple[int, int]], rounds: Rounds | None) -> list[tuple[int, int]]:
    """The parts of `spans` that lie within `rounds`."""
    first, last = rounds or (0, None)
    clipped = ((max(a, first), b if last is None else min(b, last)) for a, b in spans)
    return [(a, b) for a, b in clipped if a <= b]


def describe_rounds(spans: Sequence[tuple[int, int]]) -> str:
    texts = [str(a) if a == b else f"{a}-{b}" for a, b in spans]
    single = len(spans) == 1 and spans[0][0] == spans[0][1]
    return f"round{'' if single else 's'} {' and '.join(texts)}"
