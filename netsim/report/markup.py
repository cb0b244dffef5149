"""HTML built as a tree, so that a run's text can never become markup."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from xml.etree.ElementTree import Element, tostring

from netsim.runs.wording import text_of

MAX_ROWS = 200
MAX_COLUMNS = 20

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def clipped(text: object, length: int) -> str:
    whole = _NOT_IN_XML.sub("\ufffd", str(text)[: length + 1])
    return whole if len(whole) <= length else whole[: length - 1] + "…"


def tag(name: str, *children: Element | str, **attributes: str) -> Element:
    """`name` may carry classes, as in "p.note". Text must come before any child element."""
    name, *classes = name.split(".")
    element = Element(name, {"class": " ".join(classes)} if classes else {}, **attributes)
    element.text = clipped("".join(child for child in children if isinstance(child, str)), 20_000)
    element.extend(child for child in children if not isinstance(child, str))
    return element


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], text: Callable[[object], str] = text_of
) -> Element:
    """Numbers are set to the right."""
    kept = [row[:MAX_COLUMNS] for row in islice(rows, MAX_ROWS)]
    numeric = {
        place
        for row in kept
        for place, value in enumerate(row)
        if isinstance(value, int | float) and not isinstance(value, bool)
    }

    def line(cell: str, values: Sequence[object]) -> Element:
        names = (cell + ".number" * (place in numeric) for place in range(len(values)))
        return tag("tr", *map(tag, names, (clipped(text(value), 200) for value in values)))

    head = tag("thead", line("th", header[:MAX_COLUMNS]))
    return tag("div.scroll", tag("table", head, tag("tbody", *(line("td", row) for row in kept))))


def html(elements: Iterable[Element]) -> str:
    return "\n".join(tostring(element, "unicode", method="html") for element in elements)
