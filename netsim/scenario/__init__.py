"""Scenario files: from YAML text to checked settings, with the file and line of every mistake."""

from netsim.scenario.loading import Scenario, load_scenario
from netsim.scenario.ready import find_scenario, ready_scenarios

__all__ = ["Scenario", "find_scenario", "load_scenario", "ready_scenarios"]
