"""Timing and memory, for every suite."""

import gc
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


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


def in_child(argv: Sequence[Any]) -> Usage:
    """Run a command that must succeed. Peak memory is as Linux reports it."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, argv)), stdout=subprocess.PIPE, text=True) as child:
        stdout = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    wall = time.perf_counter() - start
    if child.returncode:
        raise RuntimeError(f"{argv} exited with {child.returncode}:\n{stdout}")
    return Usage(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, stdout)
