"""A finished run as tables: results, actors, links and traffic."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, time, timedelta
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netsim.run import Run
from netsim.runs.plain import plain
from netsim.tables.arrays import from_numpy, from_values, strings

_SCALARS = int, float, str, np.generic, date, time, timedelta


def column(values: Any) -> pa.Array:
    """Numbers, booleans or text. Anything else, such as a list or a mixture, is written as JSON."""
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if isinstance(values, list) and not isinstance(_first(values), _SCALARS):
        return _as_json(values)
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
        array = values if isinstance(values, pa.Array) else from_values(values)
        if pa.types.is_dictionary(array.type):
            array = array.dictionary_decode()
        if pa.types.is_primitive(array.type) or array.type in (pa.string(), pa.large_string()):
            return array
    return _as_json(values.to_pylist() if isinstance(values, pa.Array) else values)


def _first(values: list[Any]) -> Any:
    return next((value for value in values if value is not None), "")


def _as_json(items: Any) -> pa.Array:
    return from_values([_cell(plain(item)) for item in items]).cast(pa.string())


def _cell(value: Any) -> str | None:
    return value if isinstance(value, str | None) else msgspec.json.encode(value).decode()


def actors_table(run: Run) -> pa.Table:
    network, traffic = run.network, run.traffic
    status = np.zeros(len(network), np.int8)
    for code, ids in enumerate([run.crashed, run.undecided], 1):
        status[[network.index[id] for id in ids]] = code
    return pa.table(
        {
            "id": strings(map(str, network.ids)),
            "role": strings(run.roles[id].__name__ for id in network.ids),
            "status": strings(["ok", "crashed", "undecided"]).take(from_numpy(status)),
            "sent": column(traffic.sent),
            "sent_bytes": column(traffic.sent_bytes),
            "received": column(traffic.received),
            **{f"attr.{name}": column(values) for name, values in network.attrs.items()},
        }
    )


def results_table(run: Run, columns: Mapping[str, Any], actors: pa.Table) -> pa.Table:
    """The protocol's columns, and each actor's status if some have crashed or not decided."""
    arrays = {str(name): column(values) for name, values in columns.items()}
    if "id" in columns and isinstance(next(iter(columns["id"]), None), tuple):
        arrays["id"] = strings(map(str, columns["id"]))  # As the log and the events write them.
    per_actor = run.protocol.takes == "topology" and "id" in arrays
    if per_actor and (run.crashed or run.undecided):
        rows = pc.index_in(pc.cast(arrays["id"], pa.string()), actors["id"])
        arrays["actor_status" if "status" in arrays else "status"] = actors["status"].take(rows)
    return pa.table(arrays)


def links_table(run: Run) -> pa.Table:
    source, target, weight = run.network.links()
    ends = {"source": source.astype(np.int32), "target": target.astype(np.int32)}
    return pa.table({name: column(each) for name, each in {**ends, "weight": weight}.items()})


def traffic_table(run: Run) -> pa.Table:
    series = run.traffic.series
    rows = np.concatenate([np.empty((0, 3), np.int64), *series.values()])
    kinds = np.repeat(np.arange(len(series)), [len(part) for part in series.values()])
    keys = rows[:, 0] * max(len(series), 1) + kinds
    _, first, slots = np.unique(keys, return_index=True, return_inverse=True)
    sums = np.zeros((2, len(first)), np.int64)
    for total, counts in zip(sums, rows.T[1:], strict=True):
        np.add.at(total, slots, counts)
    kind = from_numpy(kinds[first])
    return pa.table(
        {
            "round": from_numpy(rows[first, 0]),
            "state": strings(state for state, _ in series).take(kind),
            "type": strings(name for _, name in series).take(kind),
            "messages": from_numpy(sums[0]),
            "bytes": from_numpy(sums[1]),
        }
    )
