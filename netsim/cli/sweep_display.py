"""What `netsim sweep` prints: a progress bar, and then the means."""

import sys
import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, Self

from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Table
from rich.text import Text

from netsim.cli.output import complain, console, printable, say, show_rows
from netsim.cli.progress import SECONDS_PER_LINE
from netsim.runs.wording import text_of
from netsim.sweep import SweepFolder
from netsim.sweep.exports import PICTURES, REPORT, TABLES
from netsim.sweep.overview import Overview
from netsim.sweep.runner import Watcher

MAX_LINES = 40


class Display(Watcher):
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._last_line = time.monotonic()
        self._marks: dict[int, float] = {}
        """When the count of runs had its first two values. Workers start up between them."""
        self._bar = Progress(
            BarColumn(),
            TextColumn("{task.description}"),
            console=console(stderr=True),
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def note(self, text: str) -> None:
        if not self._quiet:
            self._bar.console.print(printable(text), soft_wrap=True)

    def advanced(self, done: int, failed: int, total: int) -> None:
        if self._quiet:
            return
        now = time.monotonic()
        if len(self._marks) < 2:
            self._marks.setdefault(done, now)
        then, since = max(self._marks.items())
        text = f"{done:,} of {total:,} runs" + f", {failed:,} failed" * (failed > 0)
        if then < done < total:
            left = (now - since) / (done - then) * (total - done)
            text += f", about {timedelta(seconds=round(left))} left"
        if sys.stderr.isatty():
            self._bar.update(self._task, completed=done, total=total, description=text)
            self._bar.start()
        elif now > self._last_line + SECONDS_PER_LINE:  # For a batch job's log.
            self._last_line = now
            self.note(text)

    def stopped(self, sweep: SweepFolder) -> None:
        self.__exit__()
        show_sweep(sweep, self._quiet)


def show_sweep(sweep: SweepFolder, quiet: bool) -> None:
    overview = Overview(sweep)
    verdict = f"{sweep.manifest.name} {overview.verdict()}"
    if quiet:
        say(str(sweep.path))
        if not sweep.ok:
            complain(verdict)
        return
    say(verdict, "bold green" if sweep.ok else "bold" if sweep.passes else "bold red")
    own = [figure for figure in sweep.figures() if figure["kind"] == "table"]
    for table in own:
        _show_table(table["title"], table["columns"])
    if sweep.complete and not own:
        _show_table("Means, with 95% intervals", overview.means().columns)
    show_rows(overview.facts())
    if overview.failed:
        row = overview.failed[0]["row"]
        say(f"To see a run alone, with its log: netsim sweep {sweep.path} --row {row}")
    if saved := [name for name in (*TABLES, REPORT, PICTURES) if (sweep.path / name).exists()]:
        say(f"Saved in {sweep.path}: {', '.join(saved)}")
    if not sweep.complete:
        say("The command that began the sweep resumes it.")


def _show_table(title: str, columns: Mapping[str, Any]) -> None:
    """Long headings wrap, and values never do."""
    table, out = Table(box=None, header_style="dim", padding=(0, 0, 0, 2)), console()
    headings = [printable(name).replace("_", " ") for name in columns]
    cells = [[printable(text_of(cell)) for cell in each[:MAX_LINES]] for each in columns.values()]
    for heading, texts in zip(headings, cells, strict=True):
        width = max(map(len, ["", *heading.split(), *texts]))
        table.add_column(Text(heading), justify="right", width=max(width, min(len(heading), 12)))
    for row in zip(*cells, strict=False):
        table.add_row(*map(Text, row))
    out.width = 10_000
    say(title)
    out.print(table)
    if (more := max(map(len, columns.values()), default=0) - MAX_LINES) > 0:
        say(f"  and {more:,} more rows")
