"""Pictures described as data, for `Protocol.figures`.

A run stores them as JSON and `netsim report` draws them, so opening a run folder never runs the
protocol's code.
"""

from netsim.figures.kinds import Bars, Figure, Lines, Scatter, Series, Table

__all__ = ["Bars", "Figure", "Lines", "Scatter", "Series", "Table"]
