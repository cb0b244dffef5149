"""What every sweep's report and summary say, whatever its protocol."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise, product
from typing import Any

from netsim.figures import Bars, Figure, Lines, Table
from netsim.runs.wording import counted, text_of
from netsim.sweep.folder import SweepFolder
from netsim.sweep.rows import Rows
from netsim.sweep.tables import measure_names, numeric_names

MEASURES_SHOWN = 3
MAX_CURVES = 12
MAX_PANELS = 6

_FAILURE_LINES = 4
_INTERVALS = "Means with 95% intervals, over the runs that finished."


class Overview:
    def __init__(self, sweep: SweepFolder) -> None:
        self.manifest = manifest = sweep.manifest
        self.rows = rows = sweep.rows()
        self.settings = {number: runs for (number,), runs in rows.by("setting").items()}
        self.failed = Rows(row for row in rows if not row["ok"])
        self._numeric = numeric = numeric_names(rows, manifest)
        own = [name for name in measure_names(rows, manifest) if name in numeric]
        own = [name for name in own if not name.startswith("faults.")]
        wanted = manifest.show or ["rounds", "messages", *own[:MEASURES_SHOWN]]
        wanted = ["ok", *wanted] if self.failed else wanted
        self.shown = [name for name in dict.fromkeys(wanted) if name in numeric]
        self._has_own_figures = bool(sweep.figures())
        self._short = _short_names(rows.axes, [*self.shown, "runs"])

    def verdict(self) -> str:
        done, total, failed = len(self.rows), len(self.manifest), len(self.failed)
        if done < total:
            return f"is unfinished: {done:,} of {counted(total, 'run')} done, {failed:,} failed"
        if failed:
            return f"finished, and {failed:,} of {counted(total, 'run')} failed"
        return f"finished: {counted(total, 'run')}, none failed"

    def facts(self) -> list[tuple[str, str]]:
        """Each way in which runs failed, with its first row, and each `show` that shows nothing."""
        facts = []
        for (status,), runs in self.failed.by("status").items():
            reason = runs[0]["failure"].removeprefix("check failed: ").removeprefix(f"{status}: ")
            reason = "\n".join(reason.splitlines()[:_FAILURE_LINES])
            text = f"{counted(len(runs), 'run')}, such as row {runs[0]['row']}: {reason}"
            facts.append(("check FAILED" if status == "ok" else status, text))
        for name in self.manifest.show or ():
            if name not in self._numeric and self.rows.finished:
                near = get_close_matches(name, self._numeric, 1) or self._numeric
                facts.append(
                    ("note", f"`show`: no run gave a number `{name}`; try {text_of(near)}")
                )
        return facts

    def means(self) -> Table:
        columns = self._axis_columns(list(self.settings))
        columns["runs"] = [len(runs) for runs in self.settings.values()]
        for name in self.shown:
            columns[name] = [str(runs.mean(name)) for runs in self.settings.values()]
        caption = f"{_INTERVALS} The column ok is the share of all runs that ended well and passed."
        return Table(title="Means", caption=caption if self.failed else _INTERVALS, columns=columns)

    def figures(self) -> Iterator[Figure]:
        along: dict[str | None, list[int]] = {}
        counts = {a: len(self._values_along(a)) for a in self.rows.axes if self._is_numeric(a)}
        # An axis that more settings have puts more of them side by side.
        uses = Counter(axis for number in self.settings for axis in self._axes(number))
        for number in self.settings:
            numeric = [axis for axis in self._axes(number) if counts.get(axis, 0) > 1]
            best = max(numeric, key=lambda axis: (uses[axis], counts[axis]), default=None)
            along.setdefault(best, []).append(number)
        panels = [
            (axis, part) for axis, whole in along.items() for part in self._panels(whole, axis)
        ]
        more = len(panels) > MAX_PANELS
        # A few of many charts say little, so they give way to those that the protocol has drawn.
        if len(self.settings) > 1 and not (more and self._has_own_figures):
            caption = _INTERVALS + f" The first {MAX_PANELS} of {len(panels):,} such charts." * more
            for name, (axis, numbers) in product(self.shown, panels[:MAX_PANELS]):
                if any(self.settings[number].mean(name).runs for number in numbers):
                    yield self._chart(name, axis, numbers, caption)
        yield self.means()
        yield from self._differences()

    def _panels(self, numbers: list[int], along: str | None) -> Iterator[list[int]]:
        """Too many curves for one chart are parted by the first axis in which they differ."""
        differing = [axis for axis in self._differing(numbers) if axis != along]
        curves = {self._label(number, differing) for number in numbers}
        if len(curves) <= MAX_CURVES or len(differing) < 2:
            yield numbers
            return
        parts: dict[str, list[int]] = {}
        for number in numbers:
            parts.setdefault(self._label(number, differing[:1]), []).append(number)
        for part in parts.values():
            yield from self._panels(part, along)

    def _differing(self, numbers: Sequence[int]) -> list[str]:
        return [a for a in self.rows.axes if len({self._label(n, [a]) for n in numbers}) > 1]

    def _values_along(self, axis: str) -> set[Any]:
        return {self._value(n, axis) for n in self.settings if axis in self._axes(n)}

    def _is_numeric(self, axis: str) -> bool:
        return all(type(value) in (int, float) for value in self._values_along(axis))

    def _chart(self, name: str, axis: str | None, numbers: Sequence[int], caption: str) -> Figure:
        """What all its settings share goes into the title, and the rest into their labels."""
        differing = self._differing(numbers)
        shared = self._label(numbers[0], set(self.rows.axes) - {*differing, axis})
        title = name + f" against {axis}" * bool(axis) + f" ({shared})" * bool(shared)
        groups: dict[str, Rows] = {}
        for number in numbers:
            label = self._label(number, set(differing) - {axis})
            groups.setdefault(label, Rows()).extend(self.settings[number])
        return (
            _curves(title, caption, groups, name, axis)
            if axis
            else _bars(title, caption, groups, name)
        )

    def _differences(self) -> Iterator[Table]:
        """Along an axis of names if there is one, since those are what people compare."""
        axes = [axis for axis in self.rows.axes if len(self._values_along(axis)) > 1]
        if len(self.manifest.seeds) < 2 or not axes:
            return
        axis = min(axes, key=self._is_numeric)
        numbers = [number for number in self.settings if axis in self._axes(number)]
        first = self._value(numbers[0], axis)
        bases = [number for number in numbers if self._value(number, axis) == first]
        pairs = self._partners([n for n in numbers if self._value(n, axis) != first], bases, axis)
        columns = self._axis_columns(list(pairs))
        for name in self.shown:
            columns[name] = [
                str(self.settings[number].minus(self.settings[base], name))
                for number, base in pairs.items()
            ]
        if pairs:
            caption = "Each run less the run with the same seed: means with 95% intervals."
            title = f"Paired differences from {axis} = {_text(first)}"
            yield Table(title=title, caption=caption, columns=columns)

    def _partners(self, numbers: list[int], bases: list[int], axis: str) -> dict[int, int]:
        """For each setting, the base that agrees with it on every other axis that the base has."""
        shapes: dict[tuple[str, ...], dict[tuple[Any, ...], int]] = {}
        for base in bases:
            others = tuple(other for other in self._axes(base) if other != axis)
            shapes.setdefault(others, {})[tuple(self._value(base, a) for a in others)] = base
        return {
            number: found[key]
            for number in numbers
            for others, found in shapes.items()
            if set(others) <= set(self._axes(number))
            and (key := tuple(self._value(number, a) for a in others)) in found
        }

    def _axes(self, number: int) -> list[str]:
        return self.manifest.settings[number - 1].axes

    def _value(self, number: int, axis: str) -> Any:
        return self.manifest.settings[number - 1].values[axis]

    def _label(self, number: int, axes: Container[str]) -> str:
        values = {axis: self._value(number, axis) for axis in self._axes(number) if axis in axes}
        return ", ".join(
            value if isinstance(value, str) else f"{self._short[axis]} {_text(value)}"
            for axis, value in values.items()
        )

    def _axis_columns(self, numbers: Sequence[int]) -> dict[str, Any]:
        return {
            self._short[axis]: [
                _text(self._value(n, axis)) if axis in self._axes(n) else "" for n in numbers
            ]
            for axis in self.rows.axes
        }


def _curves(title: str, caption: str, groups: dict[str, Rows], name: str, axis: str) -> Lines:
    series = [r.series(label, axis, name) for label, r in groups.items() if r.mean(name).runs]
    means = [mean for curve in series for mean in curve.y if mean == mean]
    cut = f" The first {MAX_CURVES} of {len(series):,} curves." * (len(series) > MAX_CURVES)
    return Lines(
        title=title,
        caption=caption + cut,
        x_label=axis,
        y_label=name,
        series=series[:MAX_CURVES],
        log_x=_is_geometric(sorted({x for curve in series for x in curve.x})),
        log_y=0 < 100 * min(means, default=0) < max(means, default=0),
    )


def _bars(title: str, caption: str, groups: dict[str, Rows], name: str) -> Bars:
    means = [rows.mean(name) for rows in groups.values()]
    return Bars(
        title=title,
        caption=caption,
        y_label=name,
        labels=list(groups),
        values=[each.mean for each in means],
        low=[each.low for each in means],
        high=[each.high for each in means],
    )


def _short_names(axes: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """Each key's last part, unless another axis or column goes by that."""
    lasts = {axis: axis.rpartition(".")[2] for axis in axes}
    uses = Counter([*lasts.values(), *others])
    return {a: last if uses[last] == 1 and not last.isdecimal() else a for a, last in lasts.items()}


def _text(value: Any) -> str:
    """As it was typed, not rounded: two settings must never look alike."""
    return "null" if value is None else str(value).lower() if type(value) is bool else str(value)


def _is_geometric(values: Sequence[float]) -> bool:
    ratios = [later / earlier for earlier, later in pairwise(values) if earlier > 0]
    return len(values) > 2 and 0 < 10 * values[0] <= values[-1] and min(ratios) >= 1.5
