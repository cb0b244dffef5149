"""Scaling the coordinates, and rounding them to a grid on which squared distances are integers.

Arrays of values have one row per column. Every statistic is a sum of integers over sites, so
stacked sites reach the very grid that one table would give, and never send each other a value.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.ddbc.data.arrays import Bools, Floats, Ints, Pool, Words
from algorithms.ddbc.data.hashing import derive, scramble
from netsim.tables import fold

EXTREME = 1024
"""A value this many widths from the centre is extreme."""
TYPICAL = 3
"""Only values within this many widths count toward the deviation."""
_SIGN = np.uint64(1 << 63)
_EXPONENTS = 1100


class Bulk(NamedTuple):
    """Where most of each column lies."""

    centre: Floats
    width: Floats
    """Nine tenths of the values that differ from the centre lie within it. 0 if under two do."""

    @property
    def some_width(self) -> Floats:
        return np.where(self.width > 0, self.width, np.maximum(np.abs(self.centre), 1))


class Grid(NamedTuple):
    centre: Floats
    unit: Floats
    shift: int
    """A unit is 2 ** shift steps."""
    edge: int
    tie_keys: list[bytes]

    def cells(self, values: Floats) -> Ints:
        with np.errstate(over="ignore"):
            steps = np.ldexp((values - self.centre[:, None]) / self.unit[:, None], self.shift)
        cells: Ints = np.rint(steps.clip(-self.edge, self.edge)).astype(np.int64)
        return cells

    def ties(self, cells: Ints) -> Words:
        """These columns' part of each row's tie hash. The parts of all columns are added."""
        ties = np.zeros(cells.shape[1], np.uint64)
        for key, column in zip(self.tie_keys, cells, strict=True):
            ties += scramble(key, column)
        return ties


def squared_distances(first: Ints, second: Ints) -> Ints:
    """From each row of cells in `first` to each in `second`."""
    squared: Ints = (
        (first * first).sum(1)[:, None] + (second * second).sum(1) - 2 * first @ second.T
    )
    return squared


async def find_bulk(values: Floats, pool: Pool) -> Bulk:
    """The centre is a round number from the middle half of the values, or else their median."""
    count = await pool.over_stack(np.full(len(values), values.shape[1]))
    bits = values.view(np.uint64)
    ascending = np.where(bits >= _SIGN, ~bits, bits | _SIGN)
    margin = np.maximum(2, count // 4)
    found = await _search(ascending, count // 2, pool, enough=(margin, count - margin))
    centre = np.where(found >= _SIGN, found ^ _SIGN, ~found).view(np.float64)

    deviations = np.abs(values - centre[:, None])
    differing = await pool.over_stack(np.count_nonzero(deviations, axis=1))
    rank = count - 2 - differing // 10
    # The exponent and three more bits give the width to an eighth, and nobody's exact value.
    found = await _search(deviations.view(np.uint64), rank, pool, lowest_bit=49)
    width = (found + np.uint64(1 << 49)).view(np.float64)
    return Bulk(centre, np.where(differing > 1, width, 0))


async def find_extremes(values: Floats, bulk: Bulk, scaled: bool, pool: Pool) -> Bools:
    """Which values would leave the others too few cells of the grid."""
    width = bulk.some_width
    if not scaled and (exponent := await _largest_exponent(bulk.width, pool)) is not None:
        width = np.full(len(values), 2.0**exponent)
    extreme: Bools = np.abs(values - bulk.centre[:, None]) > EXTREME * width[:, None]
    return extreme


async def fit_grid(
    names: Sequence[str], values: Floats, bulk: Bulk, scaled: bool, dimensions: int, pool: Pool
) -> Grid:
    """The finest grid that holds these values, none of which is extreme."""
    offsets = values - bulk.centre[:, None]
    unit = await _deviation(offsets, bulk.some_width, pool) if scaled else np.ones(len(values))
    # A key that takes the whole column to compute keeps the broker from trying out values
    # against a tie hash, and yet doesn't make the clusters depend on the seed.
    sums = np.array([scramble(bytes(16), column).sum() for column in values], np.uint64)
    digests = (await pool.over_stack(sums)).tolist()
    keys = [derive(d.to_bytes(8), fold(name)) for name, d in zip(names, digests, strict=True)]
    reach = await _largest_exponent(np.abs(offsets).max(axis=1, initial=0) / unit, pool)
    # Squared distances stay below 2^46, where a rotation's rounding error is far below 1/2.
    bits = (44 - (dimensions - 1).bit_length()) // 2
    return Grid(bulk.centre, unit, bits - (reach or 0), 2**bits, keys)


async def _deviation(offsets: Floats, width: Floats, pool: Pool) -> Floats:
    """The standard deviation of the typical values."""
    sums = np.zeros((len(offsets), 3), np.int64)
    for row, column in zip(sums, offsets / width[:, None], strict=True):
        steps = np.rint(column[np.abs(column) <= TYPICAL] * 2**14).astype(np.int64)
        row[:] = len(steps), steps.sum(), steps @ steps
    deviation = np.array(
        [
            (count * squares - total**2) ** 0.5 / max(count, 1) / 2**14
            for count, total, squares in (await pool.over_stack(sums)).tolist()
        ]
    )
    return np.where(deviation > 0, deviation, 1) * width


async def _search(
    words: Words,
    rank: Ints,
    pool: Pool,
    enough: tuple[Ints, Ints] | None = None,
    lowest_bit: int = 0,
) -> Words:
    """For each column the word of this rank, found bit by bit from pooled counts.

    The search of a column ends early at a probe with `enough` words below it.
    """
    words = np.sort(words, axis=1)
    found, searching = np.zeros(len(words), np.uint64), np.ones(len(words), np.bool_)
    for bit in range(63, lowest_bit - 1, -1):
        if not searching.any():
            break
        probes = found | np.uint64(1 << bit)
        counts = np.array([*map(np.searchsorted, words, probes)]) * searching
        below = await pool.over_stack(counts)
        ends = (enough[0] <= below) & (below <= enough[1]) if enough else np.False_
        found = np.where(searching & ((below <= rank) | ends), probes, found)
        searching &= ~ends
    return found


async def _largest_exponent(sizes: Floats, pool: Pool) -> int | None:
    """The least e with 2^e above every site's sizes, unless they are all zero."""
    marks = np.zeros(2 * _EXPONENTS, np.uint16)
    if sizes.any():
        marks[: _EXPONENTS + np.frexp(sizes.max())[1]] = 1
    marked = np.count_nonzero(await pool.over_all(marks))
    return int(marked) - _EXPONENTS if marked else None
