"""Crossings between pyarrow and numpy.

pyarrow's own converters import pandas wherever it is installed, which takes longer than most runs.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = Any
"""A pyarrow array, chunked or not. pyarrow has no annotations."""


def whole(array: Array) -> Array:
    if not isinstance(array, pa.ChunkedArray):
        return array
    return pa.concat_arrays(array.chunks) if array.num_chunks else pa.nulls(0, array.type)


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


def from_numpy(values: NDArray[Any]) -> Array:
    packed = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffer = pa.py_buffer(np.ascontiguousarray(packed))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def strings(texts: Iterable[str]) -> Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)
