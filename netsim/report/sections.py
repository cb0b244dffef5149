"""The parts of the page that need no script: verdict, figures, tables and provenance."""

import base64
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile, zip_longest
from typing import Any
from xml.etree.ElementTree import Element

import msgspec
import pyarrow as pa

from netsim.figures import Bars, Lines, Scatter, Table
from netsim.report.markup import MAX_ROWS, clipped, html, table, tag
from netsim.runs import RunFolder
from netsim.runs.wording import counted, facts, gaps, size, text_of, verdict

RESULT_ROWS = 100
FIGURE_BYTES = 3_000_000


def header(title: str, about: str, words: str, ok: bool) -> Element:
    badge = tag("p.verdict." + ("good" if ok else "bad"), words[:1].upper() + words[1:])
    return tag("header", tag("div", tag("h1", title), tag("p.muted", about)), badge)


def overview(folder: RunFolder) -> Iterator[Element]:
    summary = folder.summary
    about = f"{summary['protocol']} · seed {summary['seed']} · {summary['started'][:10]}"
    yield header(summary["scenario"], about, verdict(summary), folder.ok)
    if summary["failure"]:
        yield tag("pre.failure", summary["failure"])
    if not folder.has_tables:
        return
    counts = ["actors", "links", "rounds", "messages"]
    counts += [key for key in ("crashed", "undecided", "byzantine") if summary[key]]
    tiles = [(f"{summary[key]:,}", key) for key in counts]
    tiles.insert(4, (size(summary["bytes"]), "sent"))
    tiles.append((f"{summary['seconds']:.1f} s", "to run"))
    numbers = tag("div.tiles", *(tag("div", tag("b", text), tag("span", k)) for text, k in tiles))
    checks = [
        tag(
            "li." + ("good" if check["holds"] else "bad"),
            tag("b", clipped(check["name"], 200)),
            tag("span", clipped(check["detail"], 2000)),
        )
        for check in summary["checks"][:MAX_ROWS]
    ]
    yield tag("section.card", numbers, tag("ul.checks", *checks))


def outcome(folder: RunFolder, stored: list[Any]) -> Iterator[Element]:
    titles = {"measures": "Measures", "notes": "Inputs", "faults": "On the links"}
    found = ((title, facts(folder.summary[key])) for key, title in titles.items())
    cards = [_card(title, definitions(rows)) for title, rows in found if rows]
    if cards or stored:
        yield from [tag("h2", "Outcome"), *figures(stored, *cards)]


def figures(stored: list[Any], *beside: Element) -> Iterator[Element]:
    drawn, room = [], FIGURE_BYTES
    for figure in msgspec.convert(stored, list[Lines | Scatter | Bars | Table]):
        card = _figure(figure)
        if (needed := len(html([card]).encode())) <= room:
            drawn.append(card)
            room -= needed
    charts = list(takewhile(lambda card: card.find("img") is not None, drawn))
    yield tag("div.pairs", *charts, *beside, *drawn[len(charts) :])
    if left := len(stored) - len(drawn):
        yield tag("p.note", f"No room for {counted(left, 'figure')}; the data is in figures.json.")


def _figure(figure: Lines | Scatter | Bars | Table) -> Element:
    if isinstance(figure, Table):
        body = table(list(figure.columns), zip_longest(*figure.columns.values()))
    else:
        from netsim.report.charts import picture

        source = "data:image/svg+xml;base64," + base64.b64encode(picture(figure)).decode()
        body = tag("img.chart", src=source, alt=clipped(figure.title, 200))
    card = _card(figure.title, body, tag("p.muted", figure.caption))
    if isinstance(figure, Table) and len(figure.columns) > 4:
        card.set("class", "card wide")
    return card


def totals(folder: RunFolder) -> Iterator[Element]:
    for key in "state", "type":
        rows = [(name, *count.values()) for name, count in folder.summary[f"by_{key}"].items()]
        yield _card(f"By {key}", table([key, "messages", "bytes"], rows))


def results(whole: pa.Table) -> Element:
    rows = zip(*(column.to_pylist() for column in whole[:RESULT_ROWS].columns), strict=True)
    count = f"The first {RESULT_ROWS} of " * (len(whole) > RESULT_ROWS) + counted(len(whole), "row")
    return _card(
        "Results",
        table(whole.column_names, rows, _as_typed),
        tag("p.muted", f"{count} in results.csv."),
    )


def _as_typed(value: object) -> str:
    """A whole number here may be an id, so it gets no commas."""
    return str(value) if type(value) is int else text_of(value)


def provenance(folder: RunFolder) -> Element:
    summary, path = folder.summary, folder.scenario_path
    text = path.read_text("utf-8", "replace") if path.is_file() else ""
    rows = [(item["path"], f"SHA-256 {item['sha256'][:16]}…") for item in summary["inputs"]]
    versions = ", ".join(f"{name} {number}" for name, number in summary["versions"].items())
    notes = (tag("p.note", note) for note in gaps(summary))
    return _card(
        "Scenario", tag("pre.scroll", text), definitions(rows), tag("p.muted", versions), *notes
    )


def _card(title: str, *content: Element) -> Element:
    return tag("section.card", tag("h3", clipped(title, 200)), *content)


def definitions(rows: Iterable[tuple[str, str]]) -> Element:
    pairs = (
        (tag("dt", clipped(label, 200)), tag("dd", clipped(text, 600)))
        for label, text in islice(rows, MAX_ROWS)
    )
    return tag("dl", *(element for pair in pairs for element in pair))
