"""A sweep on two cores against one, and what it adds to the runs themselves."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Row, Usage, in_child

SWEEP = [sys.executable, "-m", "netsim", "sweep", "--quiet"]
TARGET = 1.8


def rows(quick: bool) -> Iterator[Row]:
    repetitions = 1 if quick else 12
    gossip = ["push-sum", "--vary", "topology.args.n=250,500,1000,2000", "-r", repetitions]
    one, two = (sweep(*gossip, "--jobs", jobs) for jobs in (1, 2))
    yield Row(f"{4 * repetitions} runs of push-sum, report included, one core", f"{one.wall:.1f} s")
    yield speed_up("The same on two cores", one, two, quick)
    if mpiexec := shutil.which("mpiexec", path=Path(sys.executable).parent):
        ranks = sweep(*gossip, through=[mpiexec, "-n", 2])
        yield speed_up("The same on two MPI ranks", one, ranks, quick)

    single = sweep("flooding", "-r", 1)
    yield Row("A sweep of one small run", f"{single.wall:.2f} s")
    runs = 200 if quick else 4_000
    many = sweep("flooding", "--vary", f"max_rounds={{from: 11, to: {10 + runs // 10}}}", "-r", 10)
    yield Row(f"{runs:,} floods of 34 actors, all cores", f"{runs / many.wall:,.0f} runs/s")


def speed_up(name: str, one: Usage, two: Usage, quick: bool) -> Row:
    ratio = one.wall / two.wall
    met = None if quick else ratio >= TARGET
    return Row(name, f"{two.wall:.1f} s, {ratio:.2f}× faster", f"{TARGET}×", met)


def sweep(*arguments: object, through: list[object] | None = None) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        return in_child([*(through or []), *SWEEP, *arguments, "--out", folder])
