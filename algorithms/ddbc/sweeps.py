"""The paper's Figures 3 to 5, from a sweep over generated sites."""

from collections.abc import Iterator
from typing import Any

from netsim import Rows
from netsim.figures import Figure, Lines, Series, Table

EXCHANGE = "protocol.exchange"

_FORMULAS = {
    "sequential": "n (1 + r + l (l + 3) / 2)",
    "parallel": "1 + r + l (l + 3) / 2",
    "mobile": "3 n",
}
_SIZES = {
    "sites.generate.sites": "sites",
    "sites.generate.shared": "shared tuples",
    "sites.generate.rows": "rows at each site",
}


def formula(row: dict[str, Any]) -> int:
    """Section VI's count of messages, for one of the paper's three exchanges."""
    sites: int = row["actors"] - 1
    preshared, shared = row["preshared_tuples"], row["shared_tuples"]
    questions: int = 1 + preshared + shared * (shared + 3) // 2
    return {"sequential": sites * questions, "parallel": questions, "mobile": 3 * sites}[
        row[EXCHANGE]
    ]


def cost_figures(rows: Rows) -> Iterator[Figure]:
    if EXCHANGE not in rows.axes:
        return
    others = [axis for axis in rows.axes if axis != EXCHANGE and axis not in _SIZES]
    counted = [row for row in rows.finished if "paper_messages" in row and EXCHANGE in row]
    for names, part in rows.finished.by(*others).items():
        varied = [size for size in _SIZES if len(part.by(size)) > 1]
        if len(varied) == 1:
            yield from _against(varied[0], part, ", ".join(map(str, names)))
    if counted:
        by_exchange = Rows(counted).by(EXCHANGE)
        yield Table(
            title="Messages in the paper's convention, beside its formulas",
            caption="n sites, r tuples in PreShared and l in Shared.",
            columns={
                "exchange": [exchange for (exchange,) in by_exchange],
                "formula": [_FORMULAS[exchange] for (exchange,) in by_exchange],
                "runs": list(map(len, by_exchange.values())),
                "equal to it": [
                    sum(row["paper_messages"] == formula(row) for row in runs)
                    for runs in by_exchange.values()
                ],
            },
        )


def _against(size: str, rows: Rows, case: str) -> Iterator[Figure]:
    messages, formulas, seconds = [], [], []
    for (exchange,), runs in rows.by(EXCHANGE).items():
        messages.append(runs.series(exchange, size, "messages"))
        if exchange in _FORMULAS:
            predicted = Rows(row | {"formula": formula(row)} for row in runs)
            curve = predicted.series(exchange, size, "formula")
            formulas.append(Series(f"{exchange}: formula", curve.x, curve.y, like=exchange))
        seconds.append(runs.series(exchange, size, "seconds"))
    where = f"against {_SIZES[size]}" + f" ({case})" * bool(case)
    yield Lines(
        title=f"Messages {where}",
        caption="Every message sent. The formulas leave out answers, and the steps that the paper "
        "lacks; that of parallel also counts a question to all sites once.",
        x_label=_SIZES[size],
        y_label="messages",
        log_y=True,
        series=messages + formulas,
    )
    yield Lines(
        title=f"Time {where}",
        caption="For all actors together: means with 95% intervals.",
        x_label=_SIZES[size],
        y_label="CPU seconds",
        series=seconds,
    )
