"""Timing and memory, for every suite."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

TURNS = 3


class Row(NamedTuple):
    name: str
    measured: str
    target: str = ""
    met: bool | None = None


class Timing(NamedTuple):
    result: Any
    cpu: float
    wall: float


class Usage(NamedTuple):
    wall: float
    cpu: float
    peak_bytes: int
    stdout: str


def timed(work: Callable[[], Any]) -> Timing:
    gc.collect()
    cpu, wall = time.process_time(), time.perf_counter()
    result = work()
    return Timing(result, time.process_time() - cpu, time.perf_counter() - wall)


def in_turns(measure: Callable[[Any], Any], contestants: Sequence[Any]) -> list[tuple[Any, ...]]:
    """Each contestant's measurements. They take turns, so that they share any noise."""
    turns = [[measure(contestant) for contestant in contestants] for _ in range(TURNS)]
    return list(zip(*turns, strict=True))


# Linux starts a child's peak memory at its parent's, so the parent must be a small process.
_GO_BETWEEN = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
print(f"\\n{wall} {cpu} {usage.ru_maxrss}", end="")
sys.exit(os.waitstatus_to_exitcode(status))
"""


def in_child(argv: Sequence[Any]) -> Usage:
    """Run a command that must succeed."""
    command = [sys.executable, "-S", "-c", _GO_BETWEEN, *map(str, argv)]
    child = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if child.returncode:
        raise RuntimeError(f"{argv} exited with {child.returncode}:\n{child.stdout}")
    stdout, _, figures = child.stdout.rpartition("\n")
    wall, cpu, peak_kib = map(float, figures.split())
    return Usage(wall, cpu, int(peak_kib) * 1024, stdout)
