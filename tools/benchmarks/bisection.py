"""Rounds and messages of the accelerated bisection, beside the paper's best case. No timings."""

from collections.abc import Iterator
from functools import cache
from statistics import geometric_mean

import networkx as nx
import numpy as np
from measure import Row
from phone_graphs import largest_component, planted, real_networks
from scipy.sparse import csgraph, diags_array
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from algorithms.spectral.bisection.reference import fiedler_vector
from netsim import Network, simulate


def rows(quick: bool) -> Iterator[Row]:
    sets = {"real": real} if (real := real_networks()) else {}
    for size in [100, 1000] if quick else [100, 1000, 10_000]:
        plain = {kind: largest_component(graph) for kind, graph in synthetic(size).items()}
        sets[f"{size:,} unweighted"] = plain
        sets[f"{size:,} weighted"] = {kind: with_tables(each) for kind, each in plain.items()}
    found = []
    for name, networks in sets.items():
        found += map(savings, networks.values())
        means = map(geometric_mean, zip(*found[-len(networks) :], strict=True))
        text = "{:,.0f} rounds, t* {:,.0f}: {:.1f}× fewer, and {:.0f}× fewer messages"
        yield Row(f"bisection, {name}", text.format(*means))
    for what, column, target in ("rounds", 2, 10), ("messages", 3, 25):
        ratio = geometric_mean(each[column] for each in found)
        yield Row(f"fewer {what} than at t*", f"{ratio:.1f}×", f"{target}×", ratio >= target)


def best_case_rounds(network):
    """t*: the first round at which Algorithm 1 has every sign right, given the exact λn,
    rescaling and a perfect stop. It is found to 2%, and is the geometric mean of three starts."""
    links, risk = network.adjacency(), np.array(network.attrs.get("risk", [1.0] * len(network)))
    scale, null = diags_array(risk**-0.5), np.sqrt(risk / risk.sum())
    laplacian = (scale @ csgraph.laplacian(links) @ scale).tocsc()
    top = eigsh(laplacian, 1, return_eigenvectors=False, tol=1e-9)[0]
    fiedler = fiedler_vector(links, risk) * null
    counted = np.abs(fiedler) > 1e-6 * np.abs(fiedler).max()

    def is_right(change):
        return abs(np.sign(change * fiedler)[counted].sum()) == counted.sum()

    @cache
    def slow_modes():
        shifted = laplacian + diags_array(np.full(len(network), 1e-9 * top))
        options = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
        inverse = LinearOperator(shifted.shape, splu(shifted, "MMD_AT_PLUS_A", **options).solve)
        values, modes = eigsh(laplacian, 30, sigma=-1e-9 * top, OPinv=inverse)
        return np.log1p(-values[1:] / top), modes[:, 1:]

    def first_right(seed):
        change = laplacian @ np.random.default_rng(seed).random(len(network))
        due = 0
        for t in range(1, 30_000):
            if t >= due:
                change = (change - null * (null @ change)) / np.linalg.norm(change)
                if is_right(change):
                    return t
                due = t + t // 100
            change = step @ change
        decay, modes = slow_modes()  # No other is left by now.
        amounts, later = modes.T @ change, 0
        while not is_right(modes @ (amounts * np.exp(later * (decay - decay[0])))):
            later += (t + later) // 50
        return t + later

    step = (diags_array(np.ones(len(network))) - laplacian / top).tocsr()
    return geometric_mean(map(first_right, range(3)))


def synthetic(size):
    side = int(size**0.5)
    return {
        "block model": planted(size, 0.9, community=size // 10).to_graph(),
        "geometric": nx.random_geometric_graph(size, (10 / np.pi / size) ** 0.5, seed=1),
        "small world": nx.watts_strogatz_graph(size, 10, 0.05, seed=1),
        "scale-free": nx.barabasi_albert_graph(size, 3, seed=1),
        "grid": nx.grid_2d_graph(side * 5 // 4, side * 4 // 5),
    }


def with_tables(network):
    """Contact times and risks drawn evenly from the paper's Tables 3 and 2."""
    rng, (first, second, _) = np.random.default_rng(1), network.links()
    risk = (1 / rng.integers(1, 7, len(network))).tolist()
    weights = 0.5 ** rng.integers(5, size=len(first))
    return Network.from_links(network.ids, first, second, weights, {"risk": risk})


def savings(network):
    """Our rounds, t*, and how many times fewer rounds and messages we need."""
    run = simulate(network, "spectral", params={"grouping": "bisection"})
    best = best_case_rounds(network)
    return run.rounds, best, best / run.rounds, best * len(network.targets) / run.messages
