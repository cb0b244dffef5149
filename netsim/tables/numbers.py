"""Numbers as people write them: 1234.5, 1,234.5, 1234,5, 1.234,5 and 1 234,5."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from netsim.tables.arrays import POOL, Array, flags, to_numpy

_BLANKS = "\u00a0\u202f'’"


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}([{thousands}{_BLANKS} ][0-9]{{3}})+"
    digits = rf"({whole})([{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return rf"(?i)^[-+−]?(({digits})(e[-+]?[0-9]+)?|inf|infinity|nan)$"


STYLES = {".": _pattern(".", ","), ",": _pattern(",", ".")}
"""What a number looks like under each decimal mark. Python and pyarrow both read these."""
_EITHER = [re.compile(pattern) for pattern in STYLES.values()]


def looks_numeric(cell: str) -> bool:
    return any(pattern.match(cell) for pattern in _EITHER)


def matches(text: Array, decimal: str) -> NDArray[np.bool_]:
    return flags(pc.match_substring_regex(text, STYLES[decimal]))


def decisive_marks(text: Array) -> set[str]:
    """The decimal marks that some cell can't do without, as 0,5 needs the comma."""
    point, comma = matches(text, "."), matches(text, ",")
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def parse_plain(text: Array) -> NDArray[np.float64] | None:
    """The quick way, for cells that are all written as a program would write them."""
    try:
        text[:100].cast(pa.float64())  # A cast goes on to the end after it has failed.
        return to_numpy(text.cast(pa.float64(), memory_pool=POOL))
    except pa.ArrowInvalid:
        return None


def parse(text: Array, decimal: str) -> NDArray[np.float64]:
    """Read cells that all match the style of this decimal mark."""
    thousands = "," if decimal == "." else "."
    if flags(pc.match_substring_regex(text, f"[{thousands}{_BLANKS} +−]")).any():
        text = pc.replace_substring_regex(text, f"[{thousands}{_BLANKS} +]", "")
        text = pc.replace_substring(text, "−", "-")
    return to_numpy(pc.replace_substring(text, decimal, ".").cast(pa.float64()))
