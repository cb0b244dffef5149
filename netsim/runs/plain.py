"""Any value of a user's, as JSON can hold it."""

import dataclasses
import math
from collections.abc import Mapping
from enum import Enum
from typing import Any

import msgspec
import numpy as np

_MAX_DEPTH = 30


def plain(value: Any, depth: int = 0) -> Any:
    """Numbers, text, lists and dicts. What has no such form becomes text, as do NaN and inf."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    elif isinstance(value, Enum):
        value = value.value
    elif isinstance(value, msgspec.Struct):
        if getattr(type(value), "secret", False) is True:
            return f"(secret {type(value).__name__})"
        value = msgspec.structs.asdict(value)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif isinstance(value, set | frozenset):
        value = sorted(value, key=repr)  # A set's own order depends on the hash seed.

    if isinstance(value, int):
        return value if value.bit_length() < 4096 else hex(value)  # Python prints no more digits.
    if value is None or (isinstance(value, float) and math.isfinite(value)):
        return value
    if depth > _MAX_DEPTH:
        return "..."
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, bytes):
        return value.hex()
    return str(value).encode(errors="backslashreplace").decode()
