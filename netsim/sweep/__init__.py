"""Sweeps: one scenario run over many settings and seeds, on all cores or all ranks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Names load on first use: every scenario imports `settings`, and should not wait for the rest.
_HOMES = {
    "Estimate": "estimate",
    "Rows": "rows",
    "SweepFolder": "folder",
    "open_sweep": "folder",
    "run_sweep": "runner",
}

if TYPE_CHECKING:
    from netsim.sweep.estimate import Estimate as Estimate
    from netsim.sweep.folder import SweepFolder as SweepFolder
    from netsim.sweep.folder import open_sweep as open_sweep
    from netsim.sweep.rows import Rows as Rows
    from netsim.sweep.runner import run_sweep as run_sweep
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
