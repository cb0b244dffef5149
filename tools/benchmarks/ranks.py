"""One simulation on two MPI ranks against one process, and the costs behind larger estimates."""

import json
import pickle
import resource
import shutil
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
from measure import Row, in_child, in_turns
from pyarrow import parquet
from scipy.spatial import KDTree

HERE = Path(__file__).parent
ROUNDS = 50
SCENARIO = f"""
topology: {{edges: links.parquet, attributes: {{value: {{uniform: [0, 1]}}}}}}
protocol: {{name: "{HERE / "workloads.py"}:Consensus", rounds: {ROUNDS}}}
log: false
"""


def write_scenario(folder, pairs):
    folder.mkdir()
    links = pa.table({"source": pairs[:, 0], "target": pairs[:, 1]})
    parquet.write_table(links, folder / "links.parquet")
    (folder / "scenario.yaml").write_text(SCENARIO)
    return folder


def geometric_pairs(nodes):
    points = np.random.default_rng(1).random((nodes, 2))
    return KDTree(points).query_pairs(np.sqrt(10 / (np.pi * nodes)), output_type="ndarray")


def run(folder, ranks):
    """Wall seconds of the whole command, of one round, and each rank's peak bytes."""
    mpiexec = shutil.which("mpiexec", path=Path(sys.executable).parent) or "mpiexec"
    launcher = [mpiexec, "-n", ranks] if ranks > 1 else []
    usage = in_child([*launcher, sys.executable, __file__, folder])
    lines = list(map(json.loads, usage.stdout.splitlines()))
    return usage.wall, max(line["round"] for line in lines), [line["peak"] for line in lines]


def best_runs(folder):
    """The fastest on one rank and on two."""
    return map(min, in_turns(lambda ranks: run(folder, ranks), (1, 2)))


def network_of(folder):
    from netsim import load_scenario

    network, _ = load_scenario(folder).preview()
    return network


def bytes_per_stranger(network):
    """For each actor that a rank does not host: its peak memory, and the size of its share."""
    from netsim.engine.host import Host, Share
    from netsim.engine.transport import Transport
    from netsim.ranks.exchange import RankExchange
    from netsim.ranks.partition import share_of

    whole = Share(network, [], [], None, 0, {}, frozenset(), Transport(), False)
    owner = np.zeros(len(network), np.int64)
    sealed = pickle.dumps((share_of(whole, owner, 1), owner))
    tracemalloc.start()
    share, owner = pickle.loads(sealed)
    host = Host(share, RankExchange(SimpleNamespace(rank=1), owner))
    assert len(host.network.index) == len(network)  # Most protocols cause this to be built.
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return (peak + len(sealed)) / len(network), len(sealed) / len(network)


def crossing_messages(network):
    from netsim.ranks.partition import owners

    owner, (first, second, _) = owners(network, 2), network.links()
    return 2 * int((owner[first] != owner[second]).sum())


def rows(quick):
    nodes = 20_000 if quick else 200_000
    with tempfile.TemporaryDirectory() as scratch:
        geometric = write_scenario(Path(scratch, "geometric"), geometric_pairs(nodes))
        (one, round_of_one, (alone,)), (two, round_of_two, peaks) = best_runs(geometric)
        name = f"{nodes:,}-node geometric graph, {ROUNDS} rounds: two ranks against one"
        yield Row(
            name, f"{one / two:.2f}× ({two:.1f} s against {one:.1f} s)", "1.5×", one >= 1.5 * two
        )
        yield Row("Its rounds alone", f"{round_of_one / round_of_two:.2f}×")
        shares = " and ".join(f"{peak / alone:.0%}" for peak in sorted(peaks, reverse=True))
        yield Row(
            "Memory per rank",
            f"{shares} of {alone / 2**20:,.0f} MiB",
            "60%",
            max(peaks) <= 0.6 * alone,
        )
        network = network_of(geometric)
        held, sent = bytes_per_stranger(network)
        yield Row("A rank's memory per actor elsewhere", f"{held:.0f} bytes, {sent:.0f} as sent")
        yield Row("Time per actor and round", f"{round_of_one / nodes * 1e6:.1f} µs")
        yield Row("Messages that cross, per round", f"{crossing_messages(network):,}")

        # Random links can't be kept on one rank, so this run's extra time is that of crossing.
        pairs = np.random.default_rng(1).integers(nodes // 4, size=(5 * nodes // 4, 2))
        tangled = write_scenario(Path(scratch, "tangled"), pairs)
        (_, round_of_one, _), (_, round_of_two, _) = best_runs(tangled)
        extra = round_of_two - round_of_one / 2
        cost = extra / (crossing_messages(network_of(tangled)) / 2)
        yield Row("Time per crossing message, on a random graph", f"{cost * 1e6:.2f} µs")


def child(folder):
    from netsim import Observer, run_scenario
    from netsim.ranks import lead

    class Clock(Observer):
        reads_traffic = False

        def round_ended(self, traffic):
            ticks.append(time.perf_counter())

    def work():
        with tempfile.TemporaryDirectory() as out:
            assert run_scenario(folder, out=out, observers=[Clock()]).ok

    ticks = []
    lead(work)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    line = {"peak": peak, "round": float(np.median(np.diff(ticks))) if ticks else 0}
    sys.stdout.write(json.dumps(line) + "\n")


if __name__ == "__main__":
    child(sys.argv[1])
