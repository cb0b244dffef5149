"""`netsim diff`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from netsim.cli.output import FAILED, say, show_rows

if TYPE_CHECKING:
    from netsim.log import Comparison

_LONGEST = 600


def diff(
    first: Annotated[Path, typer.Argument(metavar="A", help="A run folder or a log file.")],
    second: Annotated[Path, typer.Argument(metavar="B", help="Another.")],
) -> None:
    """Show where two runs part, and exit with 1 if they do."""
    from netsim import log

    comparison = log.diff(first, second)
    if not comparison.same:
        at = "" if comparison.round is None else f" from round {comparison.round}"
        say(f"The runs differ{at}", "bold red")
    else:
        say(
            "No difference found" if comparison.unchecked else "The runs are the same", "bold green"
        )
    show_comparison(comparison, "A", "B")
    if not comparison.same:
        raise typer.Exit(FAILED)


def show_comparison(comparison: Comparison, *names: str) -> None:
    rows = []
    for round, what, *sides in comparison.differences:
        rows.append(("at the end" if round is None else f"round {round}", what))
        if any(sides):
            rows += zip((f"  {name}" for name in names), _excerpts(*sides), strict=True)
    rows += [("equal", "\n".join(comparison.agreed))] if comparison.agreed else []
    rows += [("not compared", "\n".join(comparison.unchecked))] if comparison.unchecked else []
    show_rows(rows)


def _excerpts(first: str, second: str) -> list[str]:
    """Long texts keep their beginning, and the place where they part."""
    pairs = enumerate(zip(first, second, strict=False))
    parting = next((place for place, (a, b) in pairs if a != b), min(len(first), len(second)))
    excerpts = []
    for text in (first, second):
        if parting > _LONGEST // 2:
            text = f"{text[:200]} ... {text[parting - 60 :]}"
        excerpts.append(text if len(text) <= _LONGEST else f"{text[:_LONGEST]} ...")
    return excerpts
