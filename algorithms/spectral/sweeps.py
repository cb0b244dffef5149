"""The paper's claim that rounds grow as log n, from a sweep over solvers and sizes."""

from collections.abc import Iterator
from math import log
from typing import Any

import numpy as np

from netsim import Rows
from netsim.figures import Figure, Lines, Series, Table

SOLVER = "protocol.solver"


def growth_figures(rows: Rows) -> Iterator[Figure]:
    """A generator's arguments are taken to give the size. Any other axis gives a kind of graph."""
    if SOLVER not in rows.axes:
        return
    kinds = [axis for axis in rows.axes if axis != SOLVER and not axis.startswith("topology.args")]
    lines = []
    for names, graphs in rows.finished.by(*kinds).items():
        kind = ", ".join(str(name) for name in names if name is not None)
        curves = []
        for (solver,), runs in graphs.by(SOLVER).items():
            curve = runs.series(str(solver), "actors", "rounds")
            if len(curve.x) > 1 and min(curve.x) > 1:
                curves.append(curve)
                lines.append({"graph": kind, "solver": solver, **_growth(curve, runs)})
        if curves:
            yield _chart(kind, curves)
    if lines:
        yield Table(
            title="Growth of the rounds, from the smallest graph to the largest",
            caption="The exponent is the slope of log rounds against log n. The last columns count "
            "the runs whose checks hold.",
            columns={name: [line[name] for line in lines] for name in lines[0]},
        )


def _growth(curve: Series, runs: Rows) -> dict[str, Any]:
    sizes, rounds, at = curve.x, curve.y, runs.by("actors")
    slope = float(np.polyfit(np.log(sizes), np.log(rounds), 1)[0])
    first, last = (f"{sum(at[n,].column('ok'))} of {len(at[n,])}" for n in (sizes[0], sizes[-1]))
    return {
        "n": f"{sizes[0]:,} to {sizes[-1]:,}",
        "rounds": f"{rounds[0]:,.0f} to {rounds[-1]:,.0f}",
        "growth": round(rounds[-1] / rounds[0], 1),
        "log n's": round(log(sizes[-1], sizes[0]), 2),
        "exponent": round(slope, 2) + 0.0,
        "right, first": first,
        "right, last": last,
    }


def _chart(kind: str, curves: list[Series]) -> Lines:
    lowest = min(curves, key=lambda curve: curve.y[0])
    claim = [lowest.y[0] * log(n, lowest.x[0]) for n in lowest.x]
    return Lines(
        title="Rounds against n" + f" ({kind})" * bool(kind),
        caption="Means with 95% intervals. The printed solver has a fixed number of rounds.",
        x_label="phones",
        y_label="rounds",
        log_x=True,
        log_y=True,
        series=[*curves, Series("growth as log n", lowest.x, claim, like=lowest.name)],
    )
