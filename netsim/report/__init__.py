"""One HTML page about a run. It needs no network, and making it runs none of the run's code."""

from netsim.report.page import write_report

__all__ = ["write_report"]
