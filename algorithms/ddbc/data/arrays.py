"""The kinds of array in use, and sums of them over sites."""

from collections.abc import Coroutine
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Words = NDArray[np.uint64]
"""Numbers modulo 2^64."""

Summed = TypeVar("Summed", bound=NDArray[np.integer[Any]])
Result = TypeVar("Result")


class Pool:
    """Sums integer arrays over sites, which must all ask for the same sums in the same order.

    Integers add up exactly in any order, so no result depends on how the rows are spread.
    This class serves somebody who holds all the data, and so has nothing to add.
    """

    async def over_stack(self, part: Summed) -> Summed:
        """The sum over the sites that have the same columns as this one."""
        return part

    async def over_all(self, part: Summed) -> Summed:
        return part


def at_once(work: Coroutine[Any, Any, Result]) -> Result:
    """The result of work that never waits, as none does with a plain `Pool`."""
    try:
        work.send(None)
    except StopIteration as end:
        result: Result = end.value
        return result
    raise AssertionError("the work waits for something")
