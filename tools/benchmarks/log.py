"""What the message log costs a run, and how fast it answers."""

import sys
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
from measure import Row, in_child, timed
from workloads import Consensus, PushSum, regular_graph

from netsim import Actor, Network, simulate
from netsim.log import LogSettings, LogWriter
from netsim.sites import Site

NETSIM = Path(sys.executable).with_name("netsim")


class VectorIteration(Actor):
    Params = Consensus.Params

    async def run(self):
        row = self.row(0.5, dict.fromkeys(self.neighbors, 0.05))
        await self.iterate(row, [self.rng.random() for _ in range(4)], self.params.rounds)


def rows(quick):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "messages.parquet"
        yield from writing(path, quick)
        yield from querying(path, quick)


def off_and_on(path, repeats, source, protocol, **options):
    """The least CPU time without and with the log, and the rows stored."""
    off, on = [], []
    for _ in range(repeats):
        writer = LogWriter(path)
        for times, observers in ((off, []), (on, [writer])):
            arguments = {"check": False, "observers": observers, **options}
            times.append(timed(lambda a=arguments: simulate(source, protocol, **a)).cpu)
    assert writer.coverage.complete, "the targets are for runs below the size limit"
    return min(off), min(on), writer.coverage.rows


def two_sites(count):
    rng = np.random.default_rng(1)
    points = rng.normal(size=(count, 4)) + 8 * rng.integers(0, 2, (count, 4))
    ids = np.arange(count)
    return [
        Site("first", {"id": ids, "a": points[:, 0], "b": points[:, 1]}),
        Site("second", {"id": ids, "c": points[:, 2], "d": points[:, 3]}),
    ]


def writing(path, quick):
    scale, repeats = 10 if quick else 2, 2  # The first run of a protocol also loads its code.
    graph = Network.from_graph(regular_graph())
    planted = nx.planted_partition_graph(10 if quick else 20, 50, 0.2, 0.001, seed=1)
    rounds = {"params": {"rounds": 100 // scale}}
    lossy = {"params": {"rounds": 30 // scale}, "faults": {"loss": 0.1, "delay": [0, 2]}}
    for name, source, protocol, options in [
        ("hand-written consensus", graph, Consensus, rounds),
        ("push-sum", graph, PushSum, rounds),
        ("consensus with loss and delay", graph, Consensus, lossy),
        ("spectral communities", planted, "spectral", {}),
        ("spectral bisection", planted, "spectral", {"params": {"grouping": "bisection"}}),
        ("DDBC", two_sites(100_000 // scale), "ddbc", {}),
    ]:
        off, on, stored = off_and_on(path, repeats, source, protocol, **options)
        measured = f"{on / off:.2f}× ({off:.2f} s off, {stored:,} rows)"
        yield Row(f"Log on against off, {name}", measured, "at most 2×", on <= 2 * off)

    for name, source, protocol, length in [
        ("10,000 actors", graph, "average", 199),
        ("200 actors", regular_graph(200), "average", 9999),
        ("10,000 actors, 4 numbers a term", graph, VectorIteration, 200),
    ]:
        off, on, stored = off_and_on(path, repeats + 3, source, protocol, params={"rounds": length})
        cost = (on - off) / stored * 1e9
        measured = f"{cost:.0f} ns, {path.stat().st_size / stored:.1f} bytes"
        yield Row(f"A stored row of linear iteration, {name}", measured, "100 ns", cost <= 100)


def querying(path, quick):
    pairs = nx.Graph((node, node + 1) for node in range(0, 10_000, 2))
    logs = [("broadcasts", regular_graph(), 100), ("single sends", pairs, 1000)]
    for name, graph, length in logs[: 1 if quick else 2]:
        writer = LogWriter(path, LogSettings(limit=None))
        simulate(graph, Drift, params={"rounds": length}, observers=[writer])
        assert writer.coverage.messages == 10_000_000
        for options in [
            "--actor 4242",
            "--receiver 77 --rounds 20-80",
            "--state none",
            "--payload 0.123456",
        ]:
            seconds = min(in_child([NETSIM, "log", path, *options.split()]).wall for _ in range(2))
            label = f"`netsim log {options}` over 10 million messages as {name}"
            yield Row(label, f"{seconds:.2f} s", "1 s", seconds <= 1)


class Drift(Actor):
    """Its values never repeat, so no column of the log is easier than in a real run."""

    Params = Consensus.Params

    async def run(self):
        row = self.row(0.999, dict.fromkeys(self.neighbors, 0.0001))
        await self.iterate(row, self.rng.random(), self.params.rounds)
