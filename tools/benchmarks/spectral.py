"""Spectral grouping: the time of communities beside Louvain, and of the office's bisection."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import networkx as nx
from measure import Row, in_child, timed
from phone_graphs import CONTACTS, OFFICE, planted

from netsim import simulate


def rows(quick: bool) -> Iterator[Row]:
    if CONTACTS.is_dir():
        yield from map(office, ["accelerated", "power"])
    yield from map(communities, [10_000] if quick else [10_000, 100_000])


def communities(size):
    graph = planted(size, 0.9).to_graph()
    louvain = fmean(
        timed(lambda seed=seed: nx.community.louvain_communities(graph, seed=seed)).cpu
        for seed in range(3)
    )
    ours = timed(lambda: simulate(graph, "spectral")).cpu
    text = f"{ours:.1f} s, {ours / louvain:.1f}× Louvain's {louvain:.1f} s"
    return Row(f"communities of {size:,} phones", text, "at most 20×", ours <= 20 * louvain)


def office(solver):
    """From the command line, which exits with 0 only if every sign is right."""
    with TemporaryDirectory() as folder:
        scenario = Path(folder, "office.yaml")
        scenario.write_text(
            f"topology: {{contacts: '{CONTACTS / OFFICE}'}}\n"
            f"protocol: {{name: spectral, grouping: bisection, solver: {solver}}}\n"
        )
        command = [sys.executable, "-m", "netsim", "run", scenario, "--out", Path(folder, "run")]
        wall = in_child(command).wall
    name = f"the office bisected by {solver}, log and check on"
    return Row(name, f"{wall:.1f} s", "60 s", wall < 60)
