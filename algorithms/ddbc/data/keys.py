"""One text for each key, however a site's file or database spells it."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netsim.tables import Column, flags, from_numpy, spell, strings

_ISO_TIME = r"^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:(\.\d*[1-9])0*|\.0+)?(?:Z|\+00:?0*)?$"


def canonical(column: Column) -> Any:
    """The keys as a pyarrow array of text, with a null for each that is missing.

    1, 1.0 and 1,00 are one key, and so are the ISO spellings of a time. 007 and 7 are two.
    """
    text = column.text
    if _has(text, ".,"):
        # Three zeros may be thousands, which is for the reading of numbers to settle.
        text = pc.replace_substring_regex(text, r"^(-?[0-9]+)[.,]0{1,2}$", r"\1")
        fractional = flags(pc.match_substring_regex(text, "[.,]"))
        if fractional.any() and column.is_numeric:
            numbers, places = np.unique(column.numbers()[fractional], return_inverse=True)
            spelt = strings(map(spell, numbers.tolist())).take(from_numpy(places))
            text = pc.replace_with_mask(text, from_numpy(fractional), spelt)
    if _has(text, ":"):
        coded = text.dictionary_encode()
        times = pc.replace_substring_regex(coded.dictionary, _ISO_TIME, r"\1 \2\3")
        times = pc.replace_substring_regex(times, r"^(\d{4}-\d\d-\d\d \d\d:\d\d)$", r"\1:00")
        times = pc.replace_substring_regex(times, r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1")
        text = times.take(coded.indices)
    if not column.missing.any():
        return text
    return pc.if_else(from_numpy(column.missing), pa.nulls(len(text), text.type), text)


def _has(text: Any, marks: str) -> bool:
    data = np.frombuffer(text.buffers()[2] or b"", np.uint8)
    return any((data == ord(mark)).any() for mark in marks)
