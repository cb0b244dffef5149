"""The three columns that hold payloads.

Printing a float costs more than all the rest of a row, so floats and the terms of a linear
iteration stay numbers, in `value` and `vector`. All other payloads are JSON text in `payload`.
"""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from netsim.engine.observer import Iterated
from netsim.engine.payload import Term
from netsim.log.columns import Mask, blank, joined, lists
from netsim.log.digests import Key
from netsim.log.payloads import MOST_IN_ARRAY, Renderer
from netsim.log.settings import LogSettings
from netsim.tables.arrays import from_numpy, from_utf8

VECTOR = pa.list_(pa.field("element", pa.float64(), nullable=False))


class Contents:
    def __init__(self, settings: LogSettings, key: Key) -> None:
        self._detail = settings.payloads
        self._key = key
        full = settings.payloads == "full"
        self._widest = np.inf if full else MOST_IN_ARRAY
        self._renderer = Renderer(full, None if settings.secrets else self._conceal)
        self._origins: tuple[Any, ...] = ()
        self._row = 0
        self._concealed: Counter[str] = Counter()

    def columns(
        self,
        payloads: list[Any],
        *,
        kinds: list[tuple[type, Mask]],
        sizes: NDArray[np.int64],
        origins: tuple[Any, ...],
        blocks: list[Iterated],
    ) -> list[pa.Array]:
        """Rows for `payloads`, then for `blocks`. `origins` has rounds, senders and targets."""
        cells = _Cells(len(origins[0]))
        if self._detail != "none":
            self._concealed.clear()
            self._origins = origins
            rest = np.zeros(len(payloads), bool)
            for kind, mask in kinds:
                if mask.any():
                    chosen = payloads if mask.all() else list(compress(payloads, mask.tolist()))
                    rest[self._add_alike(cells, kind, np.flatnonzero(mask), chosen, sizes)] = True
            self._add_each(cells, np.flatnonzero(rest).tolist(), payloads)
            self._add_blocks(cells, len(payloads), blocks)
        return cells.arrays()

    def _add_alike(
        self, cells: _Cells, kind: type, rows: Any, payloads: list[Any], sizes: Any
    ) -> Any:
        """Store payloads of one type together where that is possible. Returns the other rows."""
        if issubclass(kind, float):
            cells.set_values(rows, payloads)
        elif kind is Term:
            values = [term.value for term in payloads]
            floats = np.array([isinstance(value, float) for value in values])
            cells.set_values(rows[floats], list(compress(values, floats.tolist())))
            return rows[~floats]
        elif flat := self._renderer.flat_texts(kind, payloads, sizes[rows].max()):
            cells.set_texts(rows, flat)
        else:
            return rows
        return rows[:0]

    def _add_each(self, cells: _Cells, rows: list[int], payloads: list[Any]) -> None:
        text_rows, encoded, vector_rows = [], [], []
        for row in rows:
            payload = payloads[row]
            if type(payload) is Term and self._is_vector(payload.value):
                vector_rows.append(row)
                cells.elements.append(payload.value)
            else:
                self._row = row
                text_rows.append(row)
                encoded.append(self._renderer.text(payload))
        cells.set_texts(text_rows, encoded)
        cells.widths[vector_rows] = list(map(len, cells.elements))

    def _is_vector(self, value: Any) -> bool:
        is_floats = type(value) is np.ndarray and value.dtype == np.float64
        return is_floats and value.ndim == 1 and 0 < len(value) <= self._widest

    def _add_blocks(self, cells: _Cells, start: int, blocks: list[Iterated]) -> None:
        if blocks and all(block.values.ndim == 1 for block in blocks):
            cells.set_last_values(start, [block.values for block in blocks])
            return
        for _, values in blocks:
            rows = slice(start, start + len(values))
            start = rows.stop
            if values.ndim == 1:
                cells.set_values(rows, values)
            elif self._is_vector(values[0]):
                cells.widths[rows] = values.shape[1]
                cells.elements.append(values.ravel())
            else:
                encoded = [self._renderer.text(Term(row)) for row in values]
                cells.set_texts(np.arange(rows.start, rows.stop), encoded)

    def _conceal(self, text: bytes) -> str:
        # With its own salt for each, equal secrets have different digests.
        rounds, senders, targets = self._origins
        origin = f"{rounds[self._row]} {senders[self._row]} {targets[self._row]}"
        self._concealed[origin] += 1
        return self._key.digest(f"{origin} {self._concealed[origin]} ".encode() + text)


@lru_cache(1)
def _nulls(count: int) -> tuple[pa.Array, pa.Array]:
    return pa.nulls(count, pa.large_string()), pa.nulls(count, VECTOR)


class _Cells:
    def __init__(self, count: int) -> None:
        self._count = count
        self._texts: list[bytes] = []
        self._text_rows: list[Any] = []
        self._values = blank(count, np.float64)
        self._has_value = np.zeros(count, bool)
        self.widths = np.zeros(count, np.int32)
        self.elements: list[NDArray[np.float64]] = []
        """The vectors' elements in order of rows."""

    def set_values(self, rows: Any, values: Any) -> None:
        self._values[rows] = values
        self._has_value[rows] = True

    def set_last_values(self, start: int, parts: list[NDArray[np.float64]]) -> None:
        np.concatenate(parts, out=self._values[start:])
        self._has_value[start:] = True

    def set_texts(self, rows: Any, encoded: list[bytes]) -> None:
        if encoded:
            self._texts += encoded
            self._text_rows.append(rows)

    def arrays(self) -> list[pa.Array]:
        payloads, vectors = _nulls(self._count)
        if self._texts:
            places = np.full(self._count, -1)
            places[np.concatenate(self._text_rows)] = np.arange(len(self._texts))
            payloads = from_utf8(self._texts).take(from_numpy(places, places >= 0))
        if self.elements:
            vectors = lists(VECTOR, self.widths, from_numpy(joined(self.elements)))
        return [payloads, from_numpy(self._values, self._has_value), vectors]
