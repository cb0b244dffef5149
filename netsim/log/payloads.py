"""Payloads as JSON that a person can read, with large ones summarised and secret ones digested."""

import hashlib
import math
from binascii import hexlify
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import asdict
from numpy.typing import NDArray

from netsim.engine.payload import Message

MOST_IN_ARRAY = 64
"""Elements of an array, or bytes, that are kept whole."""
MOST_IN_LIST = 1000
"""Items of a list, tuple or dict, or characters of a text, that are kept whole."""
_SHOWN = 4
_FLAT = frozenset({type(None), bool, int, float, str})
_LONGEST_DECIMAL = 2**2048
"""Python refuses to print much longer integers."""

_encode = msgspec.json.Encoder().encode


class Renderer:
    """`conceal` gives the digest to store for a secret message's text. None stores the message."""

    def __init__(self, full: bool = False, conceal: Callable[[bytes], str] | None = None) -> None:
        self._full = full
        self._conceal = conceal

    def text(self, payload: Any) -> bytes:
        return _encode(self._readable(payload))

    def flat_texts(self, kind: type, payloads: list[Any], largest: int) -> list[bytes] | None:
        """The texts of payloads of one type in a few calls, or None unless all are flat and short.

        `largest` is their largest MessagePack size.
        """
        if largest > MOST_IN_LIST:
            return None
        if kind is bytes and largest <= MOST_IN_ARRAY:
            return [b'"0x%s"' % hexlify(payload) for payload in payloads]
        if kind in _FLAT:
            leaves: Any = payloads
        elif issubclass(kind, tuple | list) and not hasattr(kind, "_fields"):
            leaves = chain.from_iterable(payloads)
        elif issubclass(kind, Message) and not kind.secret:
            payloads = list(map(asdict, payloads))
            leaves = chain.from_iterable(map(dict.values, payloads))
        else:
            return None
        leaves = list(leaves)
        kinds = set(map(type, leaves))
        if not kinds <= _FLAT or (int in kinds and largest > 256):
            return None
        # The encoder would write nan and inf as null.
        if float in kinds:
            floats = leaves if len(kinds) == 1 else [x for x in leaves if type(x) is float]
            if not math.isfinite(sum(floats)):
                return None
        with suppress(UnicodeEncodeError):
            return list(map(_encode, payloads))
        return None

    def _readable(self, value: Any) -> Any:
        kind = type(value)
        if kind is float:
            return value if math.isfinite(value) else repr(value)
        if kind is int:
            return value if abs(value) < _LONGEST_DECIMAL else hex(value)
        if value is None or kind is bool:
            return value
        if kind is str:
            return self._string(value)
        if isinstance(value, Message):
            if value.secret and self._conceal:
                return {"secret": self._conceal(Renderer().text(value))}
            return self._fields(asdict(value))
        if kind is np.ndarray:
            return self._array(value)
        if hasattr(kind, "_fields"):
            return self._fields(value._asdict())
        if isinstance(value, tuple | list):
            return self._shortened("list", list(map(self._readable, value)))
        if kind is dict:
            return self._mapping(value)
        if kind is bytes:
            if self._full or len(value) <= MOST_IN_ARRAY:
                return f"0x{value.hex()}"
            return _summary("bytes", len(value), f"0x{value[:_SHOWN].hex()}", value)
        if isinstance(value, np.floating):
            return self._readable(float(value))
        if isinstance(value, np.generic) and value.dtype.kind in "biuSU":
            return self._readable(value.item())
        return str(value)  # Complex numbers, dates and durations.

    def _fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(fields, map(self._readable, fields.values()), strict=True))

    def _string(self, value: str) -> Any:
        text = value if value.isascii() else value.encode(errors="backslashreplace").decode()
        if self._full or len(text) <= MOST_IN_LIST:
            return text
        return _summary("text", len(text), text[:80], text.encode())

    def _mapping(self, value: dict[Any, Any]) -> Any:
        keys, items = list(map(self._readable, value)), map(self._readable, value.values())
        names = [key if type(key) is str else _encode(key).decode() for key in keys]
        if len(set(names)) == len(names) and (self._full or len(names) <= MOST_IN_LIST):
            return dict(zip(names, items, strict=True))
        return self._shortened("dict", list(zip(keys, items, strict=True)))

    def _shortened(self, kind: str, items: list[Any]) -> Any:
        if self._full or len(items) <= MOST_IN_LIST:
            return items
        return _summary(kind, len(items), items[:_SHOWN], _encode(items))

    def _array(self, array: NDArray[Any]) -> Any:
        if self._full or array.size <= MOST_IN_ARRAY:
            return self._elements(array)
        content = np.ascontiguousarray(array).reshape(-1)
        summary = _summary(
            f"{array.dtype} array",
            array.shape,
            self._elements(content[:_SHOWN]),
            content.view(np.uint8),
        )
        if array.dtype.kind in "iuf":
            summary.update(min=self._readable(array.min()), max=self._readable(array.max()))
        return summary

    def _elements(self, array: NDArray[Any]) -> Any:
        kind = array.dtype.kind
        if kind in "biu":
            return array.tolist()
        if kind == "f" and array.itemsize <= 8 and array.ndim == 1:
            elements = array.tolist()
            if math.isfinite(sum(elements)):
                return elements
        if not array.ndim:
            return self._readable(array[()])
        return list(map(self._elements if array.ndim > 1 else self._readable, array))


def _summary(kind: str, size: Any, first: Any, content: Any) -> dict[str, Any]:
    digest = hashlib.sha256(content).hexdigest()[:16]
    return {"summary": kind, "size": size, "first": first, "digest": digest}
