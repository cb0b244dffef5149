"""Crossings between pyarrow and numpy.

pyarrow's own converters import pandas wherever it is installed, which takes longer than most runs.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Array = Any
"""A pyarrow array, chunked or not. pyarrow has no annotations."""

POOL = pa.system_memory_pool()
"""pyarrow's own pool keeps what is freed, just when numpy needs it to build the graph."""

_PLAIN = bool, int, float, str, np.bool_, np.int64, np.float64


def release_memory() -> None:
    """Hand back to the system what the tables that are gone had taken."""
    for pool in pa.default_memory_pool(), POOL:
        pool.release_unused()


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


def from_numpy(values: NDArray[Any], present: NDArray[np.bool_] | None = None) -> Array:
    """Numbers or booleans, with a null wherever `present` is false."""
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [validity(present), data])


def strings(texts: Iterable[str]) -> Array:
    return from_utf8([text.encode(errors="backslashreplace") for text in texts]).cast(pa.string())


def from_utf8(encoded: Sequence[bytes]) -> Array:
    """As large strings, which may hold more than 2 GiB between them."""
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)


def from_values(values: Any) -> Array:
    """Like `pyarrow.array`, which is left only the columns of mixed or unusual types."""
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "biuf":
        mask = getattr(values, "mask", None)
        present = None if mask is None else ~np.broadcast_to(mask, values.shape)
        return from_numpy(np.asarray(values, values.dtype.newbyteorder("=")), present)
    if isinstance(values, list | tuple):
        given = [value for value in values if value is not None]
        kinds = set(map(type, given))
        if len(kinds) == 1 and (kind := kinds.pop()) in _PLAIN:
            array = strings(given) if kind is str else from_numpy(np.array(given, kind))
            if len(given) == len(values):
                return array
            present = np.array([value is not None for value in values])
            return array.take(from_numpy(np.cumsum(present) - present, present))
    return pa.array(values)


def validity(present: NDArray[np.bool_] | None) -> Any:
    return None if present is None or present.all() else _bits(present)


def _bits(values: NDArray[np.bool_]) -> Any:
    return pa.py_buffer(np.packbits(values, bitorder="little"))
