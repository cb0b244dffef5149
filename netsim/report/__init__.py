"""One HTML page about a run. It needs no network, and making it runs none of the run's code."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from netsim.report.page import write_report
else:

    def __getattr__(name: str) -> Any:
        """A sweep's page should not wait for scipy and duckdb to load."""
        if name != "write_report":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from netsim.report.page import write_report

        return write_report


__all__ = ["write_report"]
