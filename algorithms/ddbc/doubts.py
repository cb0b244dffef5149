"""What a run allows, but the user may not have meant."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np
import pyarrow.compute as pc

from algorithms.ddbc.data.keys import stacked_keys
from algorithms.ddbc.data.plan import Stack
from algorithms.ddbc.data.roles import COUNTER_NAME
from algorithms.ddbc.joined import Joined
from algorithms.ddbc.params import Params
from netsim.tables import flags

MANY_REPEATS = 4
MANY_CLUSTERS = 6
FEW_ROWS = 30
"""A cluster made from fewer different rows of a stack may be just their repeats."""


def warning(joined: Joined, params: Params) -> dict[str, str]:
    """The summary's entry, if there is any doubt."""
    doubts = _lost_rows, _near_misses, _ids_as_coordinates, _pieces
    text = " ".join(sentence for doubt in doubts for sentence in doubt(joined, params))
    return {"warning": text} if text else {}


def _lost_rows(joined: Joined, params: Params) -> Iterator[str]:
    for stack in joined.plan.stacks:
        if _matched(joined, stack).mean() < 0.5:
            yield f"Most rows of {stack.name} found no match on {', '.join(stack.keys)}."


def _near_misses(joined: Joined, params: Params) -> Iterator[str]:
    """The keys are counted and not quoted, since those that don't join stay at their site."""

    def keys(stack: Stack, name: str) -> Any:
        return stacked_keys([joined.tables[site] for site in stack.sites], name, params.exact_keys)

    def loose(texts: Any) -> Any:
        return pc.utf8_ltrim(pc.utf8_lower(texts), "0")

    for stack, other in permutations(joined.plan.stacks, 2):
        if _matched(joined, stack).all():
            continue
        for name in (name for name in stack.keys if name in other.keys):
            own, others = keys(stack, name), keys(other, name).unique()
            missed = own.filter(pc.invert(pc.is_in(own, others))).drop_null()
            if count := flags(pc.is_in(loose(missed), loose(others))).sum():
                yield (
                    f"In {count:,} of the rows of {stack.name}, {name} differs from a key of "
                    f"{other.name} only in case or leading zeros, and does not match it."
                )


def _ids_as_coordinates(joined: Joined, params: Params) -> Iterator[str]:
    ids = [name for name in joined.values if COUNTER_NAME.fullmatch(name)]
    if ids and params.coordinates is None:
        yield f"These coordinates are named like ids: {', '.join(ids)}. `ignore` any that is one."


def _pieces(joined: Joined, params: Params) -> Iterator[str]:
    """Joined rows that share a row of one stack lie together, and crowd out other neighbours."""
    givers = {
        stack.name: int(_matched(joined, stack).sum())
        for stack, offered in zip(joined.plan.stacks, joined.plan.offered, strict=True)
        if joined.values.keys() & offered
    }
    if len(givers) < 2 or params.k or params.clusters:
        return
    name = min(givers, key=givers.__getitem__)
    size, clusters = len(joined.clusters), joined.clusters.max() + 1
    repeats = round(size / givers[name])
    if repeats >= MANY_REPEATS and clusters >= max(MANY_CLUSTERS, givers[name] / FEW_ROWS):
        yield (
            f"The join repeats each row of {name} about {repeats:,} times, which can break "
            f"clusters into pieces. Try `k: {max(32, min(10 * repeats, size // 20, 200))}`, "
            "set `clusters`, or aggregate the other side with a `query`."
        )


def _matched(joined: Joined, stack: Stack) -> Any:
    return np.concatenate([joined.matched[site] for site in stack.sites])
