"""What a run allows, but the user may not have meant."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np
import pyarrow.compute as pc

from algorithms.ddbc.data.keys import stacked_keys
from algorithms.ddbc.data.roles import COUNTER_NAME
from algorithms.ddbc.joined import Joined
from algorithms.ddbc.params import Params
from netsim.tables import flags


def warning(joined: Joined, params: Params) -> dict[str, str]:
    """The summary's entry, if there is any doubt."""
    text = " ".join(_doubts(joined, params))
    return {"warning": text} if text else {}


def _doubts(joined: Joined, params: Params) -> Iterator[str]:
    matched = {
        stack: np.concatenate([joined.matched[site] for site in stack.sites])
        for stack in joined.plan.stacks
    }
    for stack, rows in matched.items():
        if 2 * rows.sum() < len(rows):
            yield f"Most rows of {stack.name} found no match on {', '.join(stack.keys)}."
    for stack, other in permutations(matched, 2):
        if matched[stack].all():
            continue
        for name in filter(other.keys.__contains__, stack.keys):
            own, others = (
                stacked_keys(map(joined.tables.__getitem__, each.sites), name, params.exact_keys)
                for each in (stack, other)
            )
            if count := _near_misses(own, others):
                yield (
                    f"In {count:,} of the rows of {stack.name}, {name} differs from a key of "
                    f"{other.name} only in case or leading zeros, and does not match it."
                )
    codes = [name for name in joined.values if COUNTER_NAME.fullmatch(name)]
    if codes and params.coordinates is None:
        yield f"These coordinates are named like ids: {', '.join(codes)}. `ignore` any that is one."


def _near_misses(own: Any, others: Any) -> int:
    def loose(keys: Any) -> Any:
        return pc.utf8_ltrim(pc.utf8_lower(keys), "0")

    missed = own.filter(pc.invert(pc.is_in(own, others))).drop_null()
    return int(flags(pc.is_in(loose(missed), loose(others))).sum()) if len(missed) else 0
