"""A sweep's rows in memory, as protocols and analyses get them."""

from collections.abc import Iterable
from typing import Any

from netsim.figures import Series
from netsim.sweep.estimate import Estimate


class Rows(list[dict[str, Any]]):
    """One dict for each run. A row lacks the keys that its setting or its run did not give."""

    def __init__(self, rows: Iterable[dict[str, Any]] = (), axes: Iterable[str] = ()) -> None:
        super().__init__(rows)
        self.axes = list(axes)
        """The varied columns, in the order of the scenario file."""

    @property
    def finished(self) -> "Rows":
        """The runs that came to their end, whether or not their checks hold."""
        return Rows((row for row in self if row["status"] == "ok"), self.axes)

    def column(self, name: str) -> list[Any]:
        return [row.get(name) for row in self]

    def by(self, *names: str) -> dict[tuple[Any, ...], "Rows"]:
        """The rows that agree in these columns, in order of first appearance."""
        groups: dict[tuple[Any, ...], Rows] = {}
        for row in self:
            key = tuple(map(row.get, names))
            if key not in groups:
                groups[key] = Rows((), self.axes)
            groups[key].append(row)
        return groups

    def mean(self, name: str) -> Estimate:
        """Over the finished runs, since a failed run's counts stop short. `ok` is over all."""
        return Estimate.of(self._counted(name).column(name))

    def minus(self, other: "Rows", name: str) -> Estimate:
        """The mean difference from another setting, over the repetitions that both finished."""
        own, theirs = self._by_repetition(name), other._by_repetition(name)
        return Estimate.of(own[key] - theirs[key] for key in own if key in theirs)

    def series(self, label: str, x: str, y: str) -> Series:
        """The mean of `y` and its interval at each value of `x`."""
        groups = self.by(x)
        places = sorted(place for (place,) in groups if place is not None)
        means = [groups[place,].mean(y) for place in places]
        middle, low, high = ([each[part] for each in means] for part in range(3))
        return Series(label, places, middle, low, high)

    def _counted(self, name: str) -> "Rows":
        return self if name == "ok" else self.finished

    def _by_repetition(self, name: str) -> dict[int, float]:
        means = {key: rows.mean(name) for (key,), rows in self.by("repetition").items()}
        return {key: each.mean for key, each in means.items() if each.runs}
