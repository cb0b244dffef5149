"""The subcommands, and how each kind of ending becomes an exit status."""

import atexit
import gc
import io
import signal
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated

import typer

from netsim.cli.audit import audit
from netsim.cli.diff import diff
from netsim.cli.listing import list_, schema
from netsim.cli.log import log
from netsim.cli.new import new
from netsim.cli.output import BAD_INPUT, FAILED, complain, discard_output
from netsim.cli.replay import replay
from netsim.cli.report import report
from netsim.cli.run import run, validate
from netsim.cli.sweep import sweep
from netsim.engine.ctrl_c import ctrl_c_undisguised
from netsim.errors import InputError

_COMMANDS = run, validate, sweep, report, log, diff, replay, audit, new, list_, schema


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if arguments is None:
        _collect_less()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # An id may not fit the terminal's code.
    # Help drawn by rich would double the time that `netsim --help` takes.
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_netsim)
    for command in _COMMANDS:
        app.command(command.__name__.rstrip("_"))(_guarded(command))
    try:
        app(_help_as_option(sys.argv[1:] if arguments is None else arguments), prog_name="netsim")
    except SystemExit as end:
        return int(end.code or 0)
    return 0


def _help_as_option(arguments: Sequence[str]) -> Sequence[str]:
    return [*arguments[1:], "--help"] if arguments and arguments[0] == "help" else arguments


def _collect_less() -> None:
    """Walking the libraries' objects, while they load and at exit, slows a small run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    atexit.register(gc.collect)  # This runs first, and closes any file that an actor left open.
    # Python's own handler would print a traceback from inside the collector.
    atexit.register(signal.signal, signal.SIGINT, signal.SIG_DFL)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"netsim {version('netsim-rounds')}")
        raise typer.Exit


def _netsim(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Simulate message-passing networks in synchronous rounds.

    Exit status: 0 the run finished and its checks hold; 1 it failed or a check did not hold;
    2 the input is bad.
    """


def _guarded(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(**options: object) -> None:
        try:
            with ctrl_c_undisguised():
                command(**options)
            sys.stdout.flush()
        except InputError as error:
            complain(f"error: {error}")
            raise typer.Exit(BAD_INPUT) from None
        except BrokenPipeError:  # A reader such as `head` has all that it wants.
            discard_output()
        except MemoryError:  # There may be too little left to load rich.
            print("out of memory: make the input smaller, or allow more", file=sys.stderr)
            raise typer.Exit(FAILED) from None
        except (KeyboardInterrupt, OSError) as error:
            complain(f"error: {error}" if isinstance(error, OSError) else "interrupted")
            raise typer.Exit(FAILED) from None

    return guarded
