"""The log's coded and nested columns, made from buffers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from netsim.tables.arrays import from_numpy, from_utf8, validity

Mask = NDArray[np.bool_]


def blank(count: int, dtype: Any) -> NDArray[Any]:
    """Uninitialised, from Arrow's pool. numpy would get fresh pages from the system each batch."""
    return np.frombuffer(pa.allocate_buffer(count * np.dtype(dtype).itemsize), dtype)


def joined(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return np.concatenate(parts, out=blank(sum(map(len, parts)), parts[0].dtype))


def coded(codes: NDArray[Any], words: Sequence[bytes], present: Mask | None = None) -> pa.Array:
    """Parquet stores the whole dictionary in each row group, so a large one is cut to its use."""
    if len(words) > len(codes) // 16:
        used = np.zeros(len(words), bool)
        used[codes if present is None else codes[present]] = True
        codes = (np.cumsum(used) - 1)[codes]
        words = list(map(words.__getitem__, np.flatnonzero(used).tolist()))
    indices = from_numpy(codes.astype(np.int32, copy=False), present)
    return pa.DictionaryArray.from_arrays(indices, from_utf8(words).cast(pa.string()), safe=False)


def lists(kind: pa.DataType, lengths: NDArray[Any], elements: pa.Array) -> pa.Array:
    """A length of 0 stands for null."""
    offsets = blank(len(lengths) + 1, np.int32)
    offsets[0] = 0
    np.cumsum(lengths, out=offsets[1:])
    buffers = [validity(lengths > 0), pa.py_buffer(offsets)]
    return pa.Array.from_buffers(kind, len(lengths), buffers, children=[elements])
