"""Ids, which are kept as typed: 007 and 7 differ, and NA is a name."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from netsim.tables.arrays import flags, to_numpy, whole
from netsim.tables.column import Column


def factorize(*columns: Column) -> tuple[list[int] | list[str], list[NDArray[np.intp]]]:
    """The sorted ids that the columns hold between them, and each row's index into them.

    They are integers only if every one is written as Python would write it.
    """
    for column in columns:
        column.require(flags(pc.binary_length(column.text)), "should be an id", "Fill it in.")
    integers = []
    for column in columns:
        if (found := _integers(column)) is None:
            return _factorize_text(columns)
        integers.append(found)
    low = min(int(values.min(initial=0)) for values in integers)
    high = max(int(values.max(initial=0)) for values in integers)
    if low < 0 or high > 4 * sum(map(len, integers)):
        coded = pa.chunked_array([column.text.cast(pa.int64()) for column in columns])
        return _sorted_codes(coded, columns)
    present = np.zeros(high + 1, bool)
    for values in integers:
        present[values] = True
    position = np.cumsum(present) - 1
    return np.flatnonzero(present).tolist(), [position[values] for values in integers]


def _integers(column: Column) -> NDArray[np.int64] | None:
    try:
        column.text[:100].cast(pa.int64())
        values = to_numpy(column.text.cast(pa.int64()))
    except pa.ArrowInvalid:
        return None
    # The cast also takes 007, -0 and 0x1F, which are all told by how they start.
    zeros = flags(pc.starts_with(column.text, "0"))
    if (to_numpy(pc.binary_length(column.text))[zeros] > 1).any():
        return None
    return None if flags(pc.starts_with(column.text, "-0")).any() else values


def _sorted_codes(
    cells: pa.ChunkedArray, columns: tuple[Column, ...]
) -> tuple[list[Any], list[NDArray[np.intp]]]:
    coded = whole(cells).dictionary_encode()
    order = pc.sort_indices(coded.dictionary)
    rank = np.empty(len(order), np.intp)
    rank[to_numpy(order)] = np.arange(len(order))
    ends = np.cumsum([len(column) for column in columns])
    return coded.dictionary.take(order).to_pylist(), np.split(
        rank[to_numpy(coded.indices)], ends[:-1]
    )


def _factorize_text(columns: tuple[Column, ...]) -> tuple[list[str], list[NDArray[np.intp]]]:
    ids, codes = _sorted_codes(pa.chunked_array([column.text for column in columns]), columns)
    floats = [(index, id) for index, id in enumerate(ids) if id.endswith(".0")]
    known = set(ids) if floats else set()
    for index, id in floats:
        if id[:-2] in known and id[:-2].isdecimal():
            for column, column_codes in zip(columns, codes, strict=True):
                column.require(
                    column_codes != index,
                    f"is written {id[:-2]} elsewhere",
                    "Write each id in one way.",
                )
    return ids, codes
