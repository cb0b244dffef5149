"""Tables of pairs that can be read, but are likely to mean something else."""

import re
from typing import TYPE_CHECKING

import numpy as np

from netsim import InputError
from netsim.topology.wiring import Ints

if TYPE_CHECKING:
    from netsim.tables import Column, Table

_SAMPLE = 5000
_FEWEST_ROWS = 20
_UNIX_TIME = r"[12][0-9]{9}|[6-9][0-9]{8}"  # 1989 to 2065


def refuse_stray_rows(table: "Table", ids: list[str], first: Ints, second: Ints) -> None:
    """A title, a footnote or a second header can have as many cells as a row of data.

    It shows by standing at the top or after a gap, with ids that no other row has and that are
    not of the kind that all others are.
    """
    reading, lines = table.source.reading, table.source.lines
    if lines is None or len(table) < 3 or reading.where:
        return
    rows = [0] * (reading.skip is None)
    if reading.footer is None:
        rows += (np.flatnonzero(np.diff(lines) > 1)[:_SAMPLE] + 1).tolist()
    uses = np.bincount(first, minlength=len(ids)) + np.bincount(second, minlength=len(ids))
    ends = {row: (first[row], second[row]) for row in rows}
    alone = {row: (a, b) for row, (a, b) in ends.items() if uses[a] == uses[b] == 1 + (a == b)}
    if not alone:
        return
    others = np.delete(np.arange(len(ids)), list(alone.values()))
    usual = {_kind(ids[index]) for index in others[:: len(others) // _SAMPLE + 1]}
    for row, (a, b) in alone.items():
        if len(usual) == 1 and {_kind(ids[a]), _kind(ids[b])} not in (usual, {"0"}):
            key = "footer" if row else "skip"
            raise table.error(
                row,
                f"can't tell whether {ids[a]!r} and {ids[b]!r} are ids: they are unlike the "
                "others, and no other row has them",
                f"Delete the line or leave it out with `{key}`, or set `{key}: 0` if it is data.",
            )


def _kind(id: str) -> str:
    """Names are of one kind, numbers of another, and codes such as u17 of a third."""
    return re.sub(r"-?\d+", "0", re.sub(r"[^\W\d_]+([ .'’-]+[^\W\d_]+)*\.?", "a", id))


def refuse_time_as_weight(table: "Table") -> None:
    """For three columns without a header, which are about to be read as id, id and weight."""
    one, two, three = map(_sample, table.columns)
    if _in_unix_time(three):
        problem = "column 3 looks like Unix time, not like weights"
    elif _is_time(table, one, two, three):
        problem = "the columns look like time, id and id"
    else:
        return
    remedy = "Timed rows go under `contacts`. To keep `edges`, set `weight: 3` or `weight: false`."
    raise InputError(problem, path=table.path, remedy=remedy)


def refuse_id_as_time(table: "Table") -> None:
    """For columns without a header, which are about to be read as time, id and id."""
    one, two, three = map(_sample, table.columns[:3])
    if _is_time(table, three, one, two):
        raise InputError(
            "the columns look like id, id and time",
            path=table.path,
            remedy="Set `time: 3` if they are, or `time: 1`.",
        )


def _sample(column: "Column") -> set[str]:
    return set(column.text[:_SAMPLE].to_pylist())


def _in_unix_time(cells: set[str]) -> bool:
    return len(cells) > 2 and all(re.fullmatch(_UNIX_TIME, cell) for cell in cells)


def _is_time(table: "Table", cells: set[str], a: set[str], b: set[str]) -> bool:
    """Whether `a` and `b` draw on the same ids, and `cells` on something else."""
    if _in_unix_time(cells) and not any(re.fullmatch(_UNIX_TIME, id) for id in a | b):
        return True
    shared = len(a & b) > len(a | b) / 5 and len(cells & (a | b)) < len(cells) / 5
    return shared and len(table) >= _FEWEST_ROWS
