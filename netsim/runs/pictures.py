"""What figures.json holds: a protocol's figures, thinned to a bounded size, and state diagrams."""

from collections import Counter
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from netsim.diagram import transitions
from netsim.figures import Bars, Figure, Lines, Scatter, Series, Table
from netsim.run import Run
from netsim.runs.plain import plain

MAX_POINTS = 20_000
MAX_CURVE = 2_000
MAX_ROWS = 200


def stored_figure(figure: Figure) -> dict[str, Any]:
    thin: Figure
    match figure:
        case Lines():
            thin = replace(figure, series=[_thin_curve(series) for series in figure.series])
            total = max((len(series.x) for series in figure.series), default=0)
            note = f"Long curves are thinned to {MAX_CURVE:,} points." * (total > MAX_CURVE)
        case Scatter():
            total = len(figure.x)
            kept = np.sort(np.random.default_rng(0).permutation(total)[:MAX_POINTS])
            columns = _rows(figure, kept, total, numbers=["x", "y"], other=["groups", "marked"])
            thin = replace(figure, **columns)
            note = f"A random {MAX_POINTS:,} of {total:,} points." * (total > MAX_POINTS)
        case Bars():
            total = len(figure.labels)
            kept = np.arange(min(total, MAX_ROWS))
            thin = replace(
                figure, **_rows(figure, kept, total, ["values", "low", "high"], ["labels"])
            )
            note = f"The first {MAX_ROWS} of {total:,} bars." * (total > MAX_ROWS)
        case Table():
            total = max(map(len, figure.columns.values()), default=0)
            head = {name: list(values[:MAX_ROWS]) for name, values in figure.columns.items()}
            thin = replace(figure, columns=head)
            note = f"The first {MAX_ROWS} of {total:,} rows." * (total > MAX_ROWS)
        case _:
            raise TypeError(f"{type(figure).__name__} is not one of the kinds in netsim.figures")
    caption = f"{figure.caption} {note}".strip()
    return {"kind": figure.__struct_config__.tag, **plain(asdict(thin)), "caption": caption}


def _thin_curve(series: Series) -> Series:
    """Keeps the lowest and highest point of each stretch, so that no spike is lost."""
    y = np.asarray(series.y, float)
    kept = np.arange(len(y))
    if len(y) > MAX_CURVE:
        stretches = np.array_split(kept, MAX_CURVE // 2 - 1)
        extremes = [part[pick(y[part])] for part in stretches for pick in (np.argmin, np.argmax)]
        kept = np.unique([0, *extremes, len(y) - 1])
    return replace(series, **_rows(series, kept, len(y), ["x", "y", "low", "high"], []))


def _rows(
    holder: Figure | Series, kept: Any, total: int, numbers: list[str], other: list[str]
) -> dict[str, Any]:
    columns = {}
    for name in numbers + other:
        values = getattr(holder, name)
        if values is None:
            continue
        if len(values) != total:
            raise ValueError(f"a figure's `{name}` has {len(values):,} values, not {total:,}")
        if name in numbers:
            chosen = np.asarray(values, float)[kept]
            columns[name] = np.where(np.isfinite(chosen), chosen, np.array(None))
        else:
            array = values if isinstance(values, np.ndarray) else np.fromiter(values, object)
            columns[name] = array[kept]
    return columns


def state_diagrams(run: Run) -> list[dict[str, Any]]:
    """For each role, the steps that its code allows and how often each was taken."""
    diagrams = []
    for role, actors in Counter(run.roles.values()).items():
        allowed = transitions(role)
        steps = {(state, to): 0 for state, targets in allowed.items() for to in targets}
        for (cls, state, to), times in run.transitions.items():
            if cls is role and state in allowed:
                steps[state, to] = times
        diagrams.append(
            {
                "name": role.__name__,
                "actors": actors,
                "states": list(allowed),
                "steps": [[state, to, times] for (state, to), times in steps.items()],
            }
        )
    return diagrams
