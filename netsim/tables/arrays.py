"""Crossings between pyarrow and numpy.

pyarrow's own converters import pandas wherever it is installed, which takes longer than most runs.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Array = Any
"""A pyarrow array, chunked or not. pyarrow has no annotations."""

POOL = pa.system_memory_pool()
"""pyarrow's own pool keeps what is freed, just when numpy needs it to build the graph."""


def whole(array: Array) -> Array:
    if not isinstance(array, pa.ChunkedArray):
        return array
    if array.num_chunks == 1:
        return array.chunk(0)
    return pa.concat_arrays(array.chunks, POOL) if array.num_chunks else pa.nulls(0, array.type)


def to_numpy(array: Array) -> NDArray[Any]:
    """A read-only view of numbers. What stands in place of a null is undefined."""
    array = whole(array)
    kind = "f" if pa.types.is_floating(array.type) else str(array.type)[0]
    dtype = np.dtype(f"{kind}{array.type.byte_width}")
    return np.frombuffer(
        array.buffers()[1] or b"", dtype, len(array), array.offset * dtype.itemsize
    )


def flags(array: Array) -> NDArray[np.bool_]:
    """Which elements are true, or not zero."""
    return to_numpy(array.cast(pa.uint8()) if array.type == pa.bool_() else array).astype(bool)


def content(text: Array) -> NDArray[np.uint8]:
    """The bytes of all the cells of unchunked text."""
    return np.frombuffer(text.buffers()[2] or b"", np.uint8)


def trimmed(text: Array) -> Array:
    """Unchunked, and without blanks around the cells. Most columns have none, and aren't copied."""
    text = whole(text)
    blank_free = content(text).view(np.int8).min(initial=127) > ord(" ")  # Non-ASCII is negative.
    return text if blank_free else pc.utf8_trim_whitespace(text)


def may_start_like(text: Array, starts: Iterable[str]) -> NDArray[np.bool_]:
    """A quick sieve: the cells that share their first byte with one of `starts`."""
    wanted = np.zeros(256, bool)
    wanted[[(start.encode(errors="replace") or b"\0")[0] for start in starts]] = True
    return wanted[first_bytes(text)]


def first_bytes(text: Array) -> NDArray[np.uint8]:
    """How each cell of unchunked text starts, with 0 for an empty one."""
    _, offsets, data = text.buffers()
    bounds = np.frombuffer(offsets or b"\0" * 4, np.int32, len(text) + 1, 4 * text.offset)
    starts = np.frombuffer(data or b"\0", np.uint8).take(bounds[:-1], mode="clip")
    return starts * (bounds[1:] > bounds[:-1])


def from_numpy(values: NDArray[Any]) -> Array:
    packed = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffer = pa.py_buffer(np.ascontiguousarray(packed))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def strings(texts: Iterable[str]) -> Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)
