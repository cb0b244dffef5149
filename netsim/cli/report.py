"""`netsim report`."""

from pathlib import Path
from typing import Annotated

import typer

from netsim.cli.output import complain, say


def report(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="The folder of a run or a sweep.")],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="In place of RUN/report.html."),
    ] = None,
    rounds: Annotated[
        str | None,
        typer.Option(metavar="FIRST-LAST", help="Keep only the messages of these rounds."),
    ] = None,
    actor: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Keep only this actor's messages. Can be repeated."),
    ] = None,
    show: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Write an HTML page about a run, which works offline."""
    from netsim.report import write_report
    from netsim.runs import open_run
    from netsim.runs.wording import size

    if (run / "sweep.json").is_file():
        from netsim.sweep import open_sweep

        path = open_sweep(run).report(out)
    else:
        path = write_report(run, out, rounds=rounds, actors=actor or ())
        if not (folder := open_run(run)).has_tables:
            complain(f"The page has no results ({folder.summary['failure']}).")
    say(f"Wrote {path} ({size(path.stat().st_size)})")
    if show:
        import webbrowser

        webbrowser.open(path.absolute().as_uri())
