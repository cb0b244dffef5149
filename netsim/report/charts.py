"""A protocol's figures, drawn by matplotlib."""

import io
import warnings
from typing import Any, Literal

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import AutoLocator, LogLocator, MaxNLocator, NullLocator

from netsim.figures import Bars, Lines, Scatter
from netsim.report.markup import clipped
from netsim.report.palette import NO_VALUE, colour
from netsim.runs.wording import text_of

_IN_LEGEND = 12
_VECTOR_POINTS = 2_000
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "netsim",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a93a1",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eceef2",
    "legend.frameon": False,
}


def picture(figure: Lines | Scatter | Bars, format: Literal["svg", "png"] = "svg") -> bytes:
    with mpl.rc_context({**mpl.rcParamsDefault, **_STYLE}), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of glyphs that the browser has, and of empty log axes.
        canvas = Canvas(figsize=(6.2, 3.9), layout="constrained")
        axes = canvas.subplots()
        axes.set(xlabel=_text(figure.x_label), ylabel=_text(figure.y_label))
        match figure:
            case Lines():
                _lines(axes, figure)
            case Scatter():
                _scatter(axes, figure)
            case Bars():
                _bars(axes, figure)
        file = io.BytesIO()
        canvas.savefig(file, format=format, dpi=220, metadata={"Date": None})
    return file.getvalue()


def _lines(axes: Axes, figure: Lines) -> None:
    if figure.log_x:
        axes.set_xscale("log", nonpositive="mask")
    elif all(x is None or x % 1 == 0 for series in figure.series for x in series.x):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if figure.log_y:
        axes.set_yscale("log", nonpositive="mask")
    entries, bands = [], []
    shades: dict[str, str] = {}
    drawn: set[bytes] = set()
    for number, series in enumerate(figure.series):
        x, y = _numbers(series.x), _numbers(series.y)
        shade = shades[series.name] = shades.get(series.like, colour(number))
        dots = "o" if len(x) <= 40 and not series.like else ""
        [line] = axes.plot(x, y, color=shade, lw=1.6, marker=dots, markersize=3)
        if series.like:
            line.set(linestyle="--", linewidth=1.1)
        elif (course := x.tobytes() + y.tobytes()) in drawn:  # It would hide an earlier curve.
            line.set_linestyle((0, (4, 4)))
        else:
            drawn.add(course)
        if series.low is not None and series.high is not None:
            bands.append((x, _numbers(series.low), _numbers(series.high), shade))
        entries.append((line, series.name))
    bottom = axes.get_ylim()[0]
    for x, low, high, shade in bands:
        if figure.log_y:  # An interval that reaches 0 goes down to the axis.
            low = np.where(low <= 0, bottom, low)
        axes.fill_between(x, low, high, color=shade, alpha=0.18, lw=0)
    for axis in axes.xaxis, axes.yaxis:
        least, most = axis.get_view_interval()
        if axis.get_scale() == "log" and most / least < 1000:  # Too few powers of ten to read by.
            narrow = most / least < 5
            axis.set_major_locator(AutoLocator() if narrow else LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter(lambda value, _: f"{value:,.10g}")
            axis.set_minor_locator(NullLocator())
    if len(entries) > 1 or not figure.y_label:
        _legend(axes, entries)


def _scatter(axes: Axes, figure: Scatter) -> None:
    x, y = _numbers(figure.x), _numbers(figure.y)
    groups = [0] * len(x) if figure.groups is None else figure.groups
    names = np.array(list(map(text_of, groups)), object)
    marked = np.zeros(len(x), bool) if figure.marked is None else np.array(figure.marked, bool)
    distinct = sorted(set(names) - {""}, key=lambda name: (len(name), name))
    shade_of = {name: colour(number) for number, name in enumerate(distinct)} | {"": NO_VALUE}
    shades = np.array([shade_of[name] for name in names], object)
    area = float(np.clip(12_000 / max(len(x), 1), 2, 30))
    many = len(x) > _VECTOR_POINTS
    axes.scatter(x[~marked], y[~marked], area, shades[~marked], lw=0, alpha=0.85, rasterized=many)
    axes.scatter(x[marked], y[marked], area + 8, shades[marked], marker="x", lw=1, rasterized=many)
    entries = [
        (axes.scatter([], [], 30, shade, lw=0), name or "none")
        for name, shade in list(shade_of.items())[: _IN_LEGEND + 1]
        if figure.groups is not None and name in names
    ]
    if marked.any():
        cross = axes.scatter([], [], 30, "#555", marker="x", lw=1)
        entries.insert(min(len(entries), _IN_LEGEND - 1), (cross, figure.marked_label))
    _legend(axes, entries, figure.groups_label)


def _bars(axes: Axes, figure: Bars) -> None:
    labels = [_text(text_of(label), 24) for label in figure.labels]
    axes.bar(range(len(labels)), _numbers(figure.values), color=colour(0))
    if figure.low is not None and figure.high is not None:
        axes.vlines(range(len(labels)), _numbers(figure.low), _numbers(figure.high), "#1c2430")
    every = len(labels) // 25 + 1
    crowded = sum(len(label) + 2 for label in labels[::every]) > 80
    slant: dict[str, Any] = {"rotation": 45, "ha": "right"} if crowded else {}
    axes.set_xticks(range(0, len(labels), every), labels[::every], **slant)
    axes.grid(axis="x", visible=False)


def _legend(axes: Axes, entries: list[tuple[Any, str]], title: str = "") -> None:
    shown = [(handle, _text(name, 32)) for handle, name in entries if name][:_IN_LEGEND]
    if len(entries) > _IN_LEGEND:
        shown.append((axes.plot([], [], " ")[0], "and more"))
    if shown:
        handles, names = zip(*shown, strict=True)
        axes.legend(handles, names, title=_text(title), loc="upper left", bbox_to_anchor=(1, 1))


def _numbers(values: Any) -> Any:
    """Matplotlib's arithmetic on an axis overflows near the largest float."""
    numbers = np.array(values, float)
    return np.where(np.abs(numbers) < 1e200, numbers, np.nan)


def _text(text: object, length: int = 80) -> str:
    """Matplotlib would read `$x$` as a formula."""
    return clipped(text, length).replace("$", r"\$")
