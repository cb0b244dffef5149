"""`netsim sweep`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from netsim.cli.output import BAD_INPUT, FAILED, show_rows, show_summary
from netsim.cli.run import Overrides, Seed, terminate_like_ctrl_c
from netsim.errors import InputError

if TYPE_CHECKING:
    from netsim.sweep import SweepFolder


def sweep(
    scenario: Annotated[
        str,
        typer.Argument(
            metavar="SCENARIO", help="A YAML file or a ready scenario; or a sweep's folder."
        ),
    ],
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUES", help="Add an axis, as in faults.loss=0,0.1,0.2."),
    ] = None,
    repetitions: Annotated[
        int | None,
        typer.Option("--repetitions", "-r", metavar="N", min=1, help="Runs of each setting."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", metavar="N", min=1, help="Workers [one a core; under MPI, one a rank]."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help="The folder [runs/NAME-sweep]."),
    ] = None,
    seed: Seed = None,
    overrides: Overrides = None,
    row: Annotated[
        int | None,
        typer.Option(metavar="N", help="Rerun this row of a sweep's folder, with its whole log."),
    ] = None,
    quiet: Annotated[
        bool, typer.Option("--quiet", "-q", help="Print only the folder, and any failure.")
    ] = False,
) -> None:
    """Run a scenario over many settings and seeds, or resume that."""
    from netsim.cli.sweep_display import Display, show_sweep
    from netsim.ranks import launched
    from netsim.scenario.source import parse_override
    from netsim.sweep import open_sweep, run_sweep
    from netsim.sweep.folder import is_sweep

    world = launched()
    leads = world is None or world.rank == 0
    # Ranks that saw different files would go different ways, and wait for each other.
    is_folder = is_sweep(scenario) if world is None else world.bcast(is_sweep(scenario))
    try:
        fixed = dict(map(parse_override, overrides or ()))
        if row is None and not is_folder:
            axes = dict(map(_parse_axis, vary or ()))
            with terminate_like_ctrl_c(), Display(quiet) as display:
                folder = run_sweep(
                    scenario,
                    vary=axes,
                    repetitions=repetitions,
                    seed=seed,
                    overrides=fixed,
                    out=out,
                    jobs=jobs,
                    watcher=display,
                )
        elif leads:
            if not is_folder:
                remedy = "It is named in the last line that the sweep prints."
                raise InputError("--row goes with the folder of a sweep", remedy=remedy)
            folder = open_sweep(scenario)
            if vary or repetitions or jobs or seed is not None or (row is None and (fixed or out)):
                remedy = "To resume or extend the sweep, give its scenario file again."
                raise InputError("a sweep's folder goes only with --row", remedy=remedy)
            if row is not None:
                _rerun(folder, row, out, fixed, quiet)
                return
            show_sweep(folder, quiet)
    except (InputError, KeyboardInterrupt, OSError):
        if leads:  # Every rank gets the same error, and one message is enough.
            raise
    if leads and (status := _exit_status(folder)):
        raise typer.Exit(status)


def plan_rows(
    scenario: str, seed: int | None, overrides: list[str] | None
) -> list[tuple[str, str]]:
    """For `netsim validate`: check every setting, and say how many there are."""
    from netsim.scenario.source import parse_override
    from netsim.sweep.plan import Plan

    plan = Plan(scenario, seed=seed, overrides=dict(map(parse_override, overrides or ())))
    return [("sweep", plan.manifest.describe())]


def _parse_axis(text: str) -> tuple[str, object]:
    """The values are a YAML list, whose brackets may be left out, or a range."""
    from netsim.scenario.source import parse_override

    key, _, values = text.partition("=")
    if not key or not values.strip():
        remedy = "Write it like --vary faults.loss=0,0.1,0.2"
        raise InputError("--vary needs a key and values", remedy=remedy)
    try:
        key, items = parse_override(f"{key}=[{values}]")
    except InputError as error:
        raise InputError(error.problem, path=f"--vary {key}", remedy=error.remedy) from None
    assert isinstance(items, list)
    return key, items[0] if len(items) == 1 and isinstance(items[0], list | dict) else items


def _rerun(
    sweep: SweepFolder, row: int, out: Path | None, overrides: dict[str, object], quiet: bool
) -> None:
    from netsim.cli.progress import progress

    with terminate_like_ctrl_c(), progress(quiet) as observers:
        run = sweep.rerun(row, out=out, overrides=overrides, observers=observers)
    recorded = next((each for each in sweep.rows() if each["row"] == row), {})
    differences = [
        f"{name} was {recorded[name]} in the sweep, and is {run.summary.get(name)} now"
        for name in ("status", "rounds", "messages", "bytes")
        if recorded.get("rounds") is not None and recorded[name] != run.summary.get(name)
    ]
    if quiet:
        print(run.path)
    else:
        show_summary(run)
        show_rows(("differs", text) for text in differences)
    if not run.ok:
        raise typer.Exit(FAILED)


def _exit_status(sweep: SweepFolder) -> int:
    statuses = set(sweep.rows().column("status"))
    if statuses == {"bad input"}:
        return BAD_INPUT
    return 0 if sweep.passes else FAILED
