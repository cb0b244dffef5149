"""From the joined rows to points: each site's share of the work, written once for all exchanges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from algorithms.ddbc.data.arrays import Bools, Floats, Ints, Pool, Words
from algorithms.ddbc.data.grid import find_bulk, find_extremes, fit_grid
from algorithms.ddbc.data.plan import Plan
from algorithms.ddbc.data.roles import COORDINATE, Holding, choose_roles, values_of
from algorithms.ddbc.params import Params
from netsim import InputError


@dataclass(frozen=True, eq=False)
class Placement:
    """One site's coordinates on the common grid. A slot is the number of a joined row."""

    coordinates: list[str]
    """Those of all sites."""
    own: list[int]
    """The places of this site's among them."""
    complete: Bools
    """By slot: whether the row has every coordinate, and so is clustered."""
    extreme: Bools
    slots: Ints
    """The complete slots in which this site has a part."""
    cells: Ints
    """One row for each own coordinate, one column for each of `slots`."""
    ties: Words
    step: float
    """The length of a cell, in deviations or in the columns' own unit."""


async def offered_roles(
    holdings: Sequence[Holding], offered: Sequence[str], params: Params, pool: Pool
) -> dict[str, str]:
    if params.coordinates is None:
        return await choose_roles(holdings, offered, pool)
    return dict.fromkeys(offered, COORDINATE)


def coordinates_in(roles: Mapping[str, str]) -> list[str]:
    return [name for name, role in roles.items() if role == COORDINATE]


def joined_values(holding: Holding, names: Sequence[str]) -> Floats:
    columns = [values_of(holding.table.column(name))[holding.rows] for name in names]
    return np.array(columns).reshape(len(names), len(holding.rows))


async def place(
    names: Sequence[str],
    values: Floats,
    slots: Ints,
    size: int,
    plan: Plan,
    params: Params,
    pool: Pool,
) -> Placement:
    """`values` has a row for each of `names`, and a column for each of `slots` out of `size`."""
    gaps = np.isnan(values)
    counts = np.zeros((2, len(plan.columns)), np.int64)
    for name, column in zip(names, gaps, strict=True):
        counts[:, plan.columns.index(name)] = 1, column.sum()
    holders, gap_counts = await pool.over_all(counts)
    coordinates = [name for name, count in zip(plan.columns, holders, strict=True) if count]
    if not coordinates:
        raise InputError(
            f"none of the columns {', '.join(plan.columns)} can be a coordinate",
            remedy="Keys, text, row counters and columns that are shared, constant or mostly "
            "missing are left out. Name the columns to cluster on under `coordinates`.",
        )
    complete = np.ones(size, np.bool_)
    if gap_counts.any():
        complete = ~await _anywhere(slots[gaps.any(axis=0)], size, pool)
        _require_half(complete, dict(zip(plan.columns, gap_counts.tolist(), strict=True)))
        values, slots = values[:, complete[slots]], slots[complete[slots]]

    # Extreme rows are set aside and the scales found again, as if those rows weren't there.
    scaled = params.scale == "standard"
    extreme = np.zeros(size, np.bool_)
    while True:
        regular = np.compress(~extreme[slots], values, axis=1)
        bulk = await find_bulk(regular, pool)
        beyond = (await find_extremes(regular, bulk, scaled, pool)).any(axis=0)
        if not await pool.over_all(np.array([beyond.sum()])):
            break
        found = await _anywhere(slots[~extreme[slots]][beyond], size, pool)
        if 2 * (extreme | found).sum() > complete.sum():
            break  # The majority is not extreme, however far apart it lies.
        extreme |= found
    grid = await fit_grid(names, regular, bulk, scaled, len(coordinates), pool)
    cells = grid.cells(values)
    own = [coordinates.index(name) for name in names]
    step = 2.0**-grid.shift
    return Placement(coordinates, own, complete, extreme, slots, cells, grid.ties(cells), step)


async def _anywhere(slots: Ints, size: int, pool: Pool) -> Bools:
    """By slot: whether any site names it."""
    marks = np.zeros(size, np.uint16)
    marks[slots] = 1
    return (await pool.over_all(marks)).astype(np.bool_)


def _require_half(complete: Bools, gaps: dict[str, int]) -> None:
    if 2 * complete.sum() < len(complete):
        worst = sorted((name for name in gaps if gaps[name]), key=lambda name: -gaps[name])
        raise InputError(
            f"only {complete.sum():,} of {len(complete):,} joined rows have every coordinate. "
            f"The gaps are in {', '.join(f'{name} ({gaps[name]:,} rows)' for name in worst)}",
            remedy="`ignore` the worst of these columns, or leave them out of `coordinates`.",
        )
