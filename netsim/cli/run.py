"""`netsim run` and `netsim validate`."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from netsim.cli.output import BAD_INPUT, FAILED, complain, say, show_rows, show_summary
from netsim.engine.ctrl_c import on_signal

if TYPE_CHECKING:
    from netsim.scenario import Scenario

ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A YAML file, or the name of a ready scenario.")
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="In place of the scenario's seed.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a value, as in protocol.depth=3."),
]


def run(
    scenario: ScenarioName,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help="A new or empty folder [runs/NAME]."),
    ] = None,
    seed: Seed = None,
    overrides: Overrides = None,
    quiet: Annotated[
        bool, typer.Option("--quiet", "-q", help="Print only the folder, and any failure.")
    ] = False,
) -> None:
    """Run a scenario, and save the run in a new folder."""
    from netsim.ranks import lead

    lead(lambda: _run(_load(scenario, seed, overrides), out, quiet))


def _run(loaded: Scenario, out: Path | None, quiet: bool) -> None:
    from netsim.cli.progress import progress
    from netsim.runs.runner import record

    with terminate_like_ctrl_c(), progress(quiet) as observers:
        folder = record(loaded, out, observers)
    if quiet:
        say(str(folder.path))
        if not folder.ok:
            from netsim.runs.wording import verdict

            complain(folder.summary["failure"] or verdict(folder.summary))
    else:
        show_summary(folder)
        if loaded.settings.sweep:
            say(f"This was the scenario as written. Its sweep: netsim sweep {loaded.path}")
    if not folder.ok:
        raise typer.Exit(BAD_INPUT if folder.status == "bad input" else FAILED)


def validate(scenario: ScenarioName, seed: Seed = None, overrides: Overrides = None) -> None:
    """Check a scenario and its data, without running it."""
    from netsim.runs.plain import plain
    from netsim.runs.wording import counted, facts

    loaded = _load(scenario, seed, overrides)
    network, preview = loaded.preview()
    size = f"{counted(len(network), 'actor')}, {counted(len(network.targets) // 2, 'link')}"
    parameters = loaded.resolved()["protocol"]
    rows = [("protocol", parameters.pop("name"))]
    rows += facts({"parameters": [f"{k}={v}" for k, v in parameters.items() if v is not None]})
    rows += [("network", size), *facts({"attributes": list(network.attrs)})]
    rows += facts(plain(network.notes)) + facts(plain(preview))
    if loaded.settings.sweep:
        from netsim.cli.sweep import plan_rows

        rows += plan_rows(scenario, seed, overrides)
    say(f"{loaded.path} is valid", "bold green")
    show_rows(rows)


def _load(scenario: str, seed: int | None, overrides: list[str] | None) -> Scenario:
    from netsim.scenario import load_scenario
    from netsim.scenario.source import parse_override

    return load_scenario(scenario, seed=seed, overrides=dict(map(parse_override, overrides or ())))


@contextmanager
def terminate_like_ctrl_c() -> Iterator[None]:
    """`kill`, `timeout` and batch systems send SIGTERM, and the run should be saved then too."""

    def interrupt() -> None:
        raise KeyboardInterrupt

    is_taken = callable(signal.getsignal(signal.SIGINT))  # A background job ignores it.
    with (
        nullcontext() if is_taken else on_signal(signal.SIGINT, interrupt),
        on_signal(signal.SIGTERM, lambda: signal.raise_signal(signal.SIGINT)),
    ):
        yield
