"""Testing a protocol: one actor against a script, or all of them against a search for failures."""

from netsim.testing.explore import CounterexampleError, explore
from netsim.testing.solo import Solo

__all__ = ["CounterexampleError", "Solo", "explore"]
