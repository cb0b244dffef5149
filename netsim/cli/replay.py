"""`netsim replay`."""

from pathlib import Path
from typing import Annotated

import typer

from netsim.cli.diff import show_comparison
from netsim.cli.log import RoundsOption, RunPath
from netsim.cli.output import FAILED, say, show_rows


def replay(
    run: RunPath,
    rounds: RoundsOption = None,
    actor: Annotated[
        list[str] | None,
        typer.Option(
            "--actor", "-a", metavar="ID", help="Record this actor's messages; repeatable."
        ),
    ] = None,
    secrets: Annotated[
        bool, typer.Option("--secrets", help="Record secret messages in the clear.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help="Keep the new run here [RUN-slice]."),
    ] = None,
) -> None:
    """Rerun a run and prove it identical, or record a slice of it in full.

    This runs the protocol's code, including an actor file in the run folder.
    """
    from netsim import log
    from netsim.cli.progress import progress

    with progress() as observers:
        done = log.replay(
            run, rounds=rounds, actors=actor or None, secrets=secrets, out=out, observers=observers
        )
    comparison = done.comparison
    if done.changed:
        say("An input has changed since the run", "bold red")
        show_rows(("input", change) for change in done.changed)
    elif not done.identical:
        say("The replay differs from the run", "bold red")
        causes = done.versions or [
            "perhaps code that has changed, or an actor that uses the clock, a file, or random "
            "numbers other than self.rng"
        ]
        show_rows(("cause", cause) for cause in causes)
    elif comparison and comparison.unchecked:
        say("The replay agrees with all that the run kept", "bold green")
    else:
        say("The replay is identical", "bold green")
    if comparison:
        show_comparison(comparison, "run", "replay")
    if done.run:
        say(f"Saved in {done.run.path}. Read it with `netsim log`.")
    if not done.identical:
        raise typer.Exit(FAILED)
