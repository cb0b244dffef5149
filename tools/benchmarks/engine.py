"""The engine beside SimPy, in messages per CPU second of whole runs, and its memory per actor."""

import tracemalloc

from measure import Row, in_turns, timed
from workloads import (
    Consensus,
    PushSum,
    bare_tasks,
    regular_graph,
    simpy_consensus,
    simpy_push_sum,
)

from netsim import Network, Simulation, simulate


def best_rates(*contestants):
    """Each returns its number of messages."""
    return [max(t.result / t.cpu for t in timings) for timings in in_turns(timed, contestants)]


def messages_of(graph, protocol, rounds, **options):
    options |= {"params": {"rounds": rounds}, "check": False}
    return lambda: simulate(graph, protocol, **options).messages


def ratio(name, rate, yardstick, target=None):
    measured = f"{rate / yardstick:.3g}× SimPy ({rate / 1e6:.3g} M against {yardstick / 1e6:.3g} M)"
    return Row(name, measured, *((f"{target}×", rate >= target * yardstick) if target else ()))


def kib_per_actor(graph):
    network = Network.from_graph(graph)
    tracemalloc.start()
    simulation = Simulation(network, Consensus, params={"rounds": 10})
    simulation.step(5)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held / len(network) / 1024


def rows(quick):
    graph = regular_graph(1_000 if quick else 10_000)
    rounds = 100
    lossy = {"faults": {"loss": 0.05}}
    simpy, by_hand, short, long, waking, faulty, reliable = best_rates(
        lambda: simpy_consensus(graph, rounds)[1],
        messages_of(graph, Consensus, rounds),
        messages_of(graph, "average", rounds),
        messages_of(graph, "average", 20 * rounds),
        lambda: 10 * bare_tasks(len(graph), rounds),
        messages_of(graph, Consensus, rounds // 5, **lossy),
        messages_of(graph, Consensus, rounds // 5, reliable=True, **lossy),
    )
    yield ratio(f"Consensus by linear iteration, {20 * rounds:,} rounds", long, simpy, 100)
    yield ratio(f"The same, {rounds} rounds", short, simpy)
    yield ratio(f"Consensus by hand, {rounds} rounds", by_hand, simpy, 3.5)
    yield ratio(
        "For scale: tasks that only wake on asyncio's loop, as 10 messages each", waking, simpy
    )
    yield ratio("Consensus by hand at 5% loss", faulty, simpy)
    yield ratio("The same with `reliable`", reliable, simpy)

    simpy, gossip = best_rates(
        lambda: simpy_push_sum(graph, rounds)[1], messages_of(graph, PushSum, rounds)
    )
    yield ratio(f"Push-sum, {rounds} rounds", gossip, simpy, 2.5)
    yield ratio(
        "For scale: tasks that only wake on asyncio's loop, as 1 message each", waking / 10, simpy
    )

    kib = kib_per_actor(graph)
    yield Row("Memory per actor at degree 10", f"{kib:.2f} KiB", "2.5 KiB", kib <= 2.5)
