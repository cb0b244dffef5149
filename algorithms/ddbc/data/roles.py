"""Which of a stack's columns become coordinates."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from algorithms.ddbc.data.arrays import Floats, Ints, Pool, Words
from algorithms.ddbc.data.hashing import scramble
from netsim import InputError
from netsim.tables import Column, Table, flags

COORDINATE = "coordinate"
LONG_RUN = 10
"""A shorter run of whole numbers may well be data, unless its name says otherwise."""
COUNTER_NAME = re.compile(
    r"(?i:(.*[\s_.-])?(id|idx|index|key|row|no|nr|number)|row(id|num|number)|unnamed.*)"
    r"|.*[a-z](Id|ID|Key)"
)
_MARKED_NUMBER = r"^(\([0-9.,]+\)|[0-9.,]+-|[<>≤≥~]=? ?-?[0-9.,]+)$"
_LARGEST = 1e300


class Holding(NamedTuple):
    """A table, and the row that it gives to each of the joined rows in which it has a part."""

    table: Table
    rows: Ints


class Tally(NamedTuple):
    """Counts and sums of hashes for one column, which add up over the sites of a stack."""

    filled: int
    numeric: int
    words: int = 0
    """Cells without a digit, such as ? or unknown."""
    marked: int = 0
    """Numbers with a mark that changes their meaning, such as (5), 5- or <5."""
    joined: int = 0
    finite: int = 0
    hashes: int = 0
    squared_hashes: int = 0
    unlike_counter: int = 0
    """Tables in which the column has gaps, fractions or repeats."""
    unlike_own_count: int = 0
    """Tables in which it doesn't count their own rows from 0 or 1."""
    counter_total: int = 0
    counter_hashes: int = 0


async def choose_roles(
    holdings: Sequence[Holding], offered: Sequence[str], pool: Pool
) -> dict[str, str]:
    """For each column, "coordinate" or the reason why it is none."""
    tallies = np.zeros((len(offered), len(Tally._fields)), np.uint64)
    for table, rows in holdings:
        for tally, name in zip(tallies, offered, strict=True):
            tally += np.array(_tally(table.column(name), rows), np.uint64)
    roles = {}
    for name, sums in zip(offered, (await pool.over_stack(tallies)).tolist(), strict=True):
        unnamed = name == "1" and holdings[0].table.has_header
        roles[name] = _role(Tally(*sums), unnamed or bool(COUNTER_NAME.fullmatch(name)))
    return roles


def values_of(column: Column) -> Floats:
    """The column as a coordinate, with NaN for every gap."""
    try:
        numbers = column.numbers()
    except InputError as error:
        error.remedy = f"{error.remedy} If {column.name} is no coordinate, `ignore` it."
        raise
    # Adding zero turns -0.0 into 0.0, and the clip keeps differences finite.
    return np.where(np.isfinite(numbers), numbers.clip(-_LARGEST, _LARGEST) + 0.0, np.nan)


def _tally(column: Column, rows: Ints) -> Tally:
    filled = int(np.count_nonzero(~column.missing))
    if filled and not column.is_numeric:
        words = ~(flags(pc.match_substring_regex(column.text, "[0-9]")) | column.missing)
        marked = flags(pc.match_substring_regex(column.text, _MARKED_NUMBER))
        numeric = round(column.number_share * filled)
        return Tally(filled, numeric, int(words.sum()), int(marked.sum()))
    values = values_of(column)
    joined = values[rows]
    hashes = _hashes(joined[~np.isnan(joined)])
    sums = int(hashes.sum()), int((hashes * hashes).sum())
    tally = Tally(filled, filled, 0, 0, len(rows), len(hashes), *sums)
    if not len(values):
        return tally
    if not ((values == values.round()) & (np.abs(values) < 2**53)).all():
        return tally._replace(unlike_counter=1)
    ordered = np.sort(values)
    if not np.diff(ordered).all():
        return tally._replace(unlike_counter=1)
    return tally._replace(
        unlike_own_count=int(ordered[0] not in (0, 1) or ordered[-1] - ordered[0] >= len(values)),
        counter_total=int(values.astype(np.int64).view(np.uint64).sum()),
        counter_hashes=int(_hashes(values).sum()),
    )


def _role(tally: Tally, named_like_counter: bool) -> str:
    if tally.numeric < tally.filled:
        # Numbers with a few typos or a mark for gaps, as against codes such as postcodes. To
        # read them as a coordinate names the cell, at the site that has it.
        numbers = tally.numeric + tally.marked
        others = tally.filled - numbers
        spoilt = others <= max(1, tally.filled // 20) or others == tally.words
        return COORDINATE if spoilt and others < numbers else "text"
    if 2 * tally.finite < tally.joined:
        return "mostly missing"
    # Values are all equal when their hashes have no variance.
    if tally.finite > 1 and (tally.finite * tally.squared_hashes - tally.hashes**2) % 2**64 == 0:
        return "constant"
    if not tally.unlike_counter and (named_like_counter or _is_long_run(tally)):
        return "row counter"
    return COORDINATE


def _is_long_run(tally: Tally) -> bool:
    count = tally.filled
    if count < LONG_RUN:
        return False
    first = (tally.counter_total - count * (count - 1) // 2) // count
    run = np.arange(count, dtype=np.float64) + first
    return not tally.unlike_own_count or int(_hashes(run).sum()) == tally.counter_hashes


def _hashes(values: Floats) -> Words:
    return scramble(bytes(16), values)
