"""What may be sent, how it becomes a value that nobody else can change, and its size."""

from collections.abc import Iterable
from operator import is_
from typing import Any, ClassVar, dataclass_transform

import msgspec
import numpy as np
from msgspec.structs import astuple, force_setattr
from numpy.typing import NDArray

from netsim.errors import RuleError

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})
_ARRAY_KINDS = "biufcSUMm"
_REMEDY = (
    "A payload is None, a boolean, number, text, bytes, a numpy scalar or array, "
    "or a tuple, list, dict or netsim.Message of these."
)


@dataclass_transform(frozen_default=True)
class Message(msgspec.Struct, frozen=True, array_like=True):
    """The base of typed messages. The class name is the type in the counts and the log."""

    secret: ClassVar[bool] = False
    """Whether the log keeps only a digest by default."""

    def __repr__(self) -> str:
        # A message that is formatted into a log entry or an error must not give itself away.
        return f"(secret {type(self).__name__})" if self.secret else super().__repr__()


class Term(Message):
    """One actor's value in one round of a linear iteration."""

    value: Any


class Freezer:
    """Takes snapshots of payloads, and notes when one has a list or dict in it.

    Such a payload must be copied again for each receiver. All others are shared.
    """

    __slots__ = ("saw_mutable",)

    def __init__(self) -> None:
        self.saw_mutable = False

    def snapshot(self, payload: Any) -> Any:
        try:
            return self._freeze(payload)
        except RecursionError:
            raise RuleError("the payload contains itself, or is nested too deeply") from None

    def _freeze(self, value: Any) -> Any:
        kind = type(value)
        if kind in ATOMS:
            return value
        if isinstance(value, Message):
            fields = astuple(value)
            return value if ATOMS.issuperset(map(type, fields)) else self._refill(value, fields)
        if kind is np.ndarray:
            return _read_only(value)
        if kind is tuple or (isinstance(value, tuple) and hasattr(kind, "_make")):
            items = self._freeze_all(value)
            return value if all(map(is_, items, value)) else tuple.__new__(kind, items)
        if kind is list:
            self.saw_mutable = True
            return self._freeze_all(value)
        if kind is dict:
            self.saw_mutable = True
            keys, values = self._freeze_all(value), self._freeze_all(value.values())
            return dict(zip(keys, values, strict=True))
        if isinstance(value, np.generic) and value.dtype.kind in _ARRAY_KINDS:
            return value
        raise RuleError(f"a value of type {kind.__name__} can't be sent. {_REMEDY}")

    def _freeze_all(self, values: Iterable[Any]) -> list[Any]:
        return [value if type(value) in ATOMS else self._freeze(value) for value in values]

    def _refill(self, message: Message, fields: tuple[Any, ...]) -> Message:
        copy: Message = message.__copy__()  # type: ignore[attr-defined]
        for name, value in zip(message.__struct_fields__, fields, strict=True):
            if type(value) not in ATOMS:
                force_setattr(copy, name, self._freeze(value))
        return copy


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    # Over bytes, so that no receiver can turn the writeable flag back on.
    base: object = array.base
    if type(base) is bytes and len(base) == array.nbytes and array.flags.c_contiguous:
        return array
    if array.dtype.kind not in _ARRAY_KINDS:
        raise RuleError(
            f"an array of dtype {array.dtype} can't be sent. Send numbers or text, or a list."
        )
    return np.ndarray(array.shape, array.dtype, array.tobytes())


def _stand_in(value: Any) -> Any:
    """Something that MessagePack can encode, and that has the size of `value`."""
    if type(value) is np.ndarray:
        return value.dtype.str, value.shape, value.base
    if isinstance(value, complex | np.complexfloating):
        return float(value.real), float(value.imag)
    return float(value) if isinstance(value, np.floating) else value.item()


_encode = msgspec.msgpack.Encoder(enc_hook=_stand_in).encode


def sizes_of(payloads: list[Any]) -> list[int]:
    """The MessagePack size of each snapshot."""
    try:
        return list(map(len, map(_encode, payloads)))
    except (OverflowError, UnicodeEncodeError):
        return [len(_encode(_within_format(payload))) for payload in payloads]


def _within_format(value: Any) -> Any:
    """MessagePack has no integer past 64 bits and no broken text: those count as their bytes."""
    if type(value) is int and not -(2**63) <= value < 2**64:
        return bytes(value.bit_length() // 8 + 1)
    if type(value) is str:
        return value.encode(errors="replace").decode()
    if isinstance(value, Message):
        value = astuple(value)
    if isinstance(value, tuple | list):
        return tuple(map(_within_format, value))
    if type(value) is dict:
        return msgspec.Raw(_map_of_size(value))
    return value


def _map_of_size(mapping: dict[Any, Any]) -> bytes:
    # Stand-ins for distinct keys may be equal, so the pairs go in a list, whose header is as long.
    items = (_encode(_within_format(item)) for pair in mapping.items() for item in pair)
    return _encode([msgspec.Raw(key + next(items)) for key in items])


def type_name(kind: type) -> str:
    """How a payload's type is written in the counts and the log."""
    return {"NoneType": "None", "ndarray": "array"}.get(kind.__name__, kind.__name__)
