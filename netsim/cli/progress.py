"""The progress display. It looks at the run from a thread of its own, so rounds pay nothing."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from netsim.cli.output import console
from netsim.engine.observer import Observer

if TYPE_CHECKING:
    from netsim.run import Run
    from netsim.simulation import Simulation

QUIET_SECONDS = 1.0
SECONDS_PER_LINE = 15.0


class _Progress(Observer):
    reads_traffic = False

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._simulation: Simulation | None = None
        self._saving = False
        self.over = threading.Event()

    def started(self, simulation: "Simulation") -> None:
        self._simulation = simulation

    def ended(self, run: "Run") -> None:
        self._saving = True

    def __str__(self) -> str:
        elapsed = timedelta(seconds=int(time.monotonic() - self._began))
        simulation = self._simulation
        if simulation is None:
            return f"{elapsed}  reading the inputs"
        doing = "saving" if self._saving else "checking" if simulation.done else "running"
        return f"{elapsed}  {doing}: round {simulation.round:,}, {simulation.messages:,} messages"

    def show(self) -> None:
        if not sys.stderr.isatty():  # A batch job's log gets a line now and then.
            while not self.over.wait(SECONDS_PER_LINE):
                print(self, file=sys.stderr, flush=True)
        elif not self.over.wait(QUIET_SECONDS):
            from rich.live import Live
            from rich.spinner import Spinner

            spinner = Spinner("line", str(self))
            errors, on_screen = console(stderr=True), sys.stdout.isatty()
            with Live(spinner, console=errors, transient=True, redirect_stdout=on_screen):
                while not self.over.wait(0.25):
                    spinner.update(text=str(self))


@contextmanager
def progress(quiet: bool = False) -> Iterator[list[Observer]]:
    """Gives the observers to pass to the run."""
    if quiet:
        yield []
        return
    watched = _Progress()
    display = threading.Thread(target=watched.show, daemon=True)
    display.start()
    try:
        yield [watched]
    finally:
        watched.over.set()
        display.join()
