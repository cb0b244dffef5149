"""Arrow arrays made from buffers.

`pyarrow.array` imports pandas wherever that is installed, which takes longer than a small run.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


def blank(count: int, dtype: Any) -> NDArray[Any]:
    """Uninitialised, from Arrow's pool. numpy would get fresh pages from the system each batch."""
    return np.frombuffer(pa.allocate_buffer(count * np.dtype(dtype).itemsize), dtype)


def joined(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return np.concatenate(parts, out=blank(sum(map(len, parts)), parts[0].dtype))


def _bits(flags: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _validity(present: Mask | None) -> pa.Buffer | None:
    return None if present is None or present.all() else _bits(present)


def _offsets(lengths: NDArray[Any], dtype: type) -> pa.Buffer:
    offsets = blank(len(lengths) + 1, dtype)
    offsets[0] = 0
    np.cumsum(lengths, out=offsets[1:])
    return pa.py_buffer(offsets)


def numbers(values: NDArray[Any], present: Mask | None = None) -> pa.Array:
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [_validity(present), data])


def texts(encoded: Sequence[bytes]) -> pa.Array:
    offsets = _offsets(np.fromiter(map(len, encoded), np.int64, len(encoded)), np.int64)
    buffers = [None, offsets, pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)


def coded(codes: NDArray[Any], words: Sequence[bytes], present: Mask | None = None) -> pa.Array:
    """Parquet stores the whole dictionary in each row group, so a large one is cut to its use."""
    if len(words) > len(codes) // 16:
        used = np.zeros(len(words), bool)
        used[codes if present is None else codes[present]] = True
        codes = (np.cumsum(used) - 1)[codes]
        words = list(map(words.__getitem__, np.flatnonzero(used).tolist()))
    indices = numbers(codes.astype(np.int32, copy=False), present)
    return pa.DictionaryArray.from_arrays(indices, texts(words).cast(pa.string()), safe=False)


def lists(kind: pa.DataType, lengths: NDArray[Any], elements: pa.Array) -> pa.Array:
    """A length of 0 stands for null."""
    buffers = [_validity(lengths > 0), _offsets(lengths, np.int32)]
    return pa.Array.from_buffers(kind, len(lengths), buffers, children=[elements])
