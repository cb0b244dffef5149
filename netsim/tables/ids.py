"""Ids, which are kept as typed: 007 and 7 differ, and NA is a name."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from netsim.tables.arrays import POOL, Array, first_bytes, flags, from_numpy, to_numpy, whole
from netsim.tables.column import Column

# pandas and numpy write whole numbers as floats: 7.0 and 7.000000000000000000e+00.
_AS_FLOAT = r"^((0|[1-9][0-9]*)\.0|[0-9]\.[0-9]{18}e\+[0-9]{2})$"
_SUSPECT = r"^([0-9]+\.0|[0-9]([.,][0-9]+)?[eE]\+[0-9]{2}|#(DIV/0!|N/A|NAME\?|NUM!|REF!|VALUE!))$"


def factorize(*columns: Column) -> tuple[list[int] | list[str], list[NDArray[np.intp]]]:
    """The sorted ids that the columns hold between them, and each row's index into them.

    They are integers only if each is written plainly, like 7, or its whole column like 7.0.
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
        coded = pa.chunked_array([from_numpy(values) for values in integers])
        distinct, codes = _sorted_codes(coded, columns)
        return distinct.to_pylist(), codes
    present = np.zeros(high + 1, bool)
    for values in integers:
        present[values] = True
    position = np.cumsum(present) - 1
    return np.flatnonzero(present).tolist(), [position[values] for values in integers]


def _integers(column: Column) -> NDArray[np.int64] | None:
    text = column.text
    if _all_match(text[:100], _AS_FLOAT) and _all_match(text, _AS_FLOAT):
        floats = to_numpy(text.cast(pa.float64()))
        exact = (floats == floats.round()).all() and (floats < 2**53).all()
        return floats.astype(np.int64) if exact else None
    try:
        text[:100].cast(pa.int64())
        values = to_numpy(text.cast(pa.int64(), memory_pool=POOL))
    except pa.ArrowInvalid:
        return None
    # The cast also takes 007, -0 and 0x1F, which are all told by how they start.
    start = first_bytes(text)
    if (to_numpy(pc.binary_length(text))[start == ord("0")] > 1).any():
        return None
    signed = (start == ord("-")).any() and flags(pc.starts_with(text, "-0")).any()
    return None if signed else values


def _all_match(text: Array, pattern: str) -> bool:
    return bool(flags(pc.match_substring_regex(text, pattern)).all())


def _sorted_codes(
    cells: pa.ChunkedArray, columns: tuple[Column, ...]
) -> tuple[Array, list[NDArray[np.intp]]]:
    coded = whole(cells).dictionary_encode()
    order = pc.sort_indices(coded.dictionary)
    rank = np.empty(len(order), np.intp)
    rank[to_numpy(order)] = np.arange(len(order))
    ends = np.cumsum([len(column) for column in columns])
    return coded.dictionary.take(order), np.split(rank[to_numpy(coded.indices)], ends[:-1])


def _factorize_text(columns: tuple[Column, ...]) -> tuple[list[str], list[NDArray[np.intp]]]:
    distinct, codes = _sorted_codes(pa.chunked_array([column.text for column in columns]), columns)
    ids = distinct.to_pylist()
    suspects = np.flatnonzero(flags(pc.match_substring_regex(distinct, _SUSPECT)))
    known = set(ids) if len(suspects) else set()
    for index in suspects:
        id = ids[index]
        if id.startswith("#"):
            problem, remedy = "is a spreadsheet's error, not an id", "Mend its formula."
        elif "+" in id:
            problem = "is an id in exponent form, which may have lost digits"
            remedy = "Export the column again as text, or as whole numbers."
        elif id[:-2] in known:
            problem, remedy = f"is written {id[:-2]} elsewhere", "Write each id in one way."
        else:
            continue
        for column, column_codes in zip(columns, codes, strict=True):
            column.require(column_codes != index, problem, remedy)
    return ids, codes
