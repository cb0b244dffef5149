"""What the commands print."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

    from netsim.runs import RunFolder

FAILED = 1
BAD_INPUT = 2
MEASURES_SHOWN = 15

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def console(*, stderr: bool = False) -> Console:
    """A console that reads no markup in what it prints, and lets a command outlive its pipe."""
    from rich.console import Console

    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    made.on_broken_pipe = discard_output  # type: ignore[method-assign]
    return made


def discard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def printable(text: str) -> str:
    """Ids and payloads come from files, and must not steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def say(text: str, style: str | None = None) -> None:
    console().print(printable(text), style=style, soft_wrap=True)


def complain(text: str) -> None:
    first, _, rest = printable(text).partition("\n")
    errors = console(stderr=True)
    errors.print(first, style="red", soft_wrap=True)
    if rest:
        errors.print(rest, soft_wrap=True)


def show_rows(rows: Iterable[tuple[str, str]], label_style: str = "dim") -> None:
    """Labels and texts in two columns. Only a terminal gets its lines wrapped."""
    from rich.text import Text

    rows = [(printable(label), printable(text)) for label, text in rows]
    width = min(max((len(label) for label, _ in rows), default=0), 30)
    out = console()
    for label, text in rows:
        lines = text.splitlines() or [""]
        if out.is_terminal:
            room = max(out.width - width - 4, 30)
            lines = [line.plain.rstrip() for line in Text(text).wrap(out, room)]
        body = ("\n" + " " * (width + 4)).join(lines)
        style = "red" if label == "check FAILED" else label_style
        out.print(Text.assemble((f"  {label:{width}}  ", style), body), soft_wrap=True)


def show_summary(folder: RunFolder) -> None:
    from netsim.runs.wording import counted, facts, gaps, size, verdict

    summary = folder.summary
    heading = f"{summary['scenario']} ({summary['protocol']}, seed {summary['seed']})"
    say(f"{heading} {verdict(summary)}", "bold green" if folder.ok else "bold red")
    if folder.has_tables:
        network = [counted(summary["actors"], "actor"), counted(summary["links"], "link")]
        troubled = "crashed", "undecided", "byzantine"
        network += [f"{summary[key]:,} {key}" for key in troubled if summary[key]]
        traffic = [counted(summary["rounds"], "round"), counted(summary["messages"], "message")]
        rows = [("network", ", ".join(network)), *facts(summary["notes"])]
        rows += [("traffic", ", ".join([*traffic, size(summary["bytes"])]))]
        rows += facts({"on the links": summary["faults"]})
        measures = facts(summary["measures"])
        if len(measures) > MEASURES_SHOWN + 1:
            measures[MEASURES_SHOWN:] = [
                ("", f"{len(measures) - MEASURES_SHOWN} more in summary.json")
            ]
        rows += measures
        for check in summary["checks"]:
            text = f"{check['name']}: {check['detail']}" if check["detail"] else check["name"]
            rows.append(("check holds" if check["holds"] else "check FAILED", text))
        show_rows(rows + [("note", note) for note in gaps(summary)])
    if summary["failure"]:
        complain(summary["failure"])
    path = shlex.quote(str(folder.path)) if os.name == "posix" else f'"{folder.path}"'
    if folder.has_tables:
        say(
            f"Saved in {folder.path} after {summary['seconds']:.1f} s. See it: netsim report {path}"
        )
    else:
        say(f"What there is of it is in {folder.path}")
