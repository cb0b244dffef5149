"""Run folders: running a scenario into one, and reading one back."""

from typing import TYPE_CHECKING, Any

from netsim.runs.folder import RunFolder, open_run

if TYPE_CHECKING:
    from netsim.runs.runner import run_scenario
else:

    def __getattr__(name: str) -> Any:
        """Reading a run should not wait for the engine to load."""
        if name != "run_scenario":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from netsim.runs.runner import run_scenario

        return run_scenario


__all__ = ["RunFolder", "open_run", "run_scenario"]
