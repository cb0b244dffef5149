"""Work on every core. numpy and scipy release the interpreter's lock while they compute."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from algorithms.ddbc.data.arrays import Ints

Result = TypeVar("Result")

THREADS = min(os.cpu_count() or 1, 16)
THREADED_FROM = 10_000


def map_batches(work: Callable[[Ints], Result], batches: Sequence[Ints]) -> list[Result]:
    """The result for each batch of rows, in order."""
    if sum(map(len, batches)) < THREADED_FROM:
        return list(map(work, batches))
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, batches))
