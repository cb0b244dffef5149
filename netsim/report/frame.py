"""What every page shares: its style, its script, and a rule on what it may replace."""

import base64
import hashlib
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from string import Template
from typing import Any

from netsim.errors import InputError
from netsim.paths import typed_path
from netsim.report import sections
from netsim.report.markup import html, tag

_ASSETS = Path(__file__).with_name("assets")
_MARK = b'<meta name="generator" content="netsim">'


def asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def framed(title: str, body: str, scripts: Iterable[str] = (), data: str = "") -> bytes:
    """A whole page. Its policy lets no other script run, and nothing be fetched."""
    script = "\n".join(asset(f"{name}.js") for name in ["draw", "figures", *scripts])
    page = Template(asset("page.html")).substitute(
        title=html([tag("title", f"{title} · netsim")]),
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=asset("page.css"),
        body=body,
        data=data,
        script=script,
    )
    return page.encode()


def figures_page(
    title: str, verdict: str, ok: bool, facts: list[tuple[str, str]], figures: list[Any]
) -> bytes:
    """A page of facts and stored figures alone."""
    top = [
        sections.header(title, "", verdict, ok),
        tag("section.card", sections.definitions(facts)),
    ]
    return framed(title, html([*top, *sections.figures(figures)]))


def destination(folder: Path, out: str | PathLike[str] | None) -> Path:
    """report.html in the folder, or `out`. Only an earlier report may be there already."""
    path = folder if out is None else typed_path(out)
    if path.is_dir():
        path /= "report.html"
    if path.suffix.lower() in (".pdf", ".png", ".svg"):
        remedy = "End the name in .html. Each picture on the page can be saved as PNG or SVG."
        raise InputError("a report is an HTML page", path=path, remedy=remedy)
    if not path.parent.is_dir():
        raise InputError("there is no such folder", path=path.parent, remedy="Create it first.")
    if path.exists() and not (path.is_file() and _is_report(path)):
        remedy = "Choose another file with --out."
        raise InputError("this exists, and is not a netsim report", path=path, remedy=remedy)
    return path


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return _MARK in file.read(1000)
