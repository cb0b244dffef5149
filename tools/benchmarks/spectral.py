"""Spectral grouping: quality beside Louvain, rounds beside the paper's, time and memory."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, geometric_mean
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
from measure import Row, in_child, timed
from scipy.sparse import csgraph, diags_array
from scipy.sparse.linalg import eigsh
from sklearn.metrics import adjusted_rand_score

from algorithms.spectral.bisection.reference import fiedler_vector
from netsim import Network, simulate
from netsim.topology import load_network

CONTACTS = Path(__file__).resolve().parents[3] / "shared" / "data" / "contacts"
OFFICE = "workplace_InVS15_tij.dat.gz"
LABELLED = {
    "primary school": ("primaryschool.csv.gz", "primaryschool_metadata.txt", ["gender"]),
    "high school": ("HighSchool2013_proximity_net.csv.gz", "HighSchool2013_metadata.txt", ["sex"]),
    "office": (OFFICE, "workplace_InVS15_metadata.txt", []),
}
SEEDS = range(3)


def rows(quick: bool) -> Iterator[Row]:
    real = {name: labelled(*files) for name, files in LABELLED.items() if CONTACTS.is_dir()}
    yield from quality(real, quick)
    yield from against_the_paper(real, quick)
    yield from speed(quick)
    if real:
        yield office_by_power_iteration()
    yield memory(50_000 if quick else 1_000_000)


def labelled(contacts, metadata, other_columns):
    nodes = {"file": CONTACTS / metadata, "header": ["id", "truth", *other_columns]}
    return largest_component(load_network(contacts=CONTACTS / contacts, nodes=nodes).to_graph())


def largest_component(graph):
    return Network.from_graph(graph.subgraph(max(nx.connected_components(graph), key=len)))


def planted(size, inside, community=125, degree=10):
    """Communities of equal size, within which lies the share `inside` of the links."""
    rng = np.random.default_rng(size)
    first = rng.integers(size, size=size * degree // 2)
    start = first - first % community
    near = start + rng.integers(community, size=len(first))
    far = (start + rng.integers(community, size, size=len(first))) % size
    pairs = np.sort([first, np.where(rng.random(len(first)) < inside, near, far)], axis=0)
    first, second = np.divmod(np.unique(pairs[0] * size + pairs[1]), size)
    truth = (np.arange(size) // community).tolist()
    real = first != second
    return Network.from_links(range(size), first[real], second[real], attrs={"truth": truth})


def scores(network, seeds):
    """The mean adjusted Rand index before the moves, after them, and of Louvain."""
    truth, graph, found = network.attrs["truth"], network.to_graph(), []
    for seed in seeds:
        phones = simulate(network, "spectral", seed=seed).results.values()
        groups = nx.community.louvain_communities(graph, seed=seed)
        louvain = {id: number for number, group in enumerate(groups) for id in group}
        labellings = (
            [phone.before_moves for phone in phones],
            [phone.group for phone in phones],
            [louvain[id] for id in network.ids],
        )
        found.append([adjusted_rand_score(truth, labels) for labels in labellings])
    return np.mean(found, axis=0)


def quality(real, quick):
    def row(name, found, least=None):
        before, after, louvain = found
        text = f"{after:.3f} ({before:.3f} before moves; Louvain {louvain:.3f})"
        if least is None:
            return Row(f"ARI, {name}", text)
        return Row(f"ARI, {name}", text, f"at least {least:.3f}", bool(after >= least))

    each = {name: scores(network, SEEDS) for name, network in real.items()}
    yield from (row(name, found) for name, found in each.items())
    if each:
        mean = np.mean(list(each.values()), axis=0)
        yield row("mean of these", mean, max(0.85, mean[2]))
    for size in [4000] if quick else [4000, 10_000]:
        for inside in 0.9, 0.7:
            found = scores(planted(size, inside), [0])
            least = 0.95 if inside == 0.9 else found[2]
            yield row(f"{size:,} planted, {inside:.0%} inside", found, least)


def best_case_rounds(network, seed):
    """t*: the first round at which Algorithm 1 has every sign right, given the exact λn,
    rescaling and a perfect stop. It is found to 2%, and late rounds come from the slow modes."""
    links, risk = network.adjacency(), np.array(network.attrs.get("risk", [1.0] * len(network)))
    scale, null = diags_array(risk**-0.5), np.sqrt(risk / risk.sum())
    laplacian = (scale @ csgraph.laplacian(links) @ scale).tocsc()
    top = eigsh(laplacian, 1, return_eigenvectors=False, tol=1e-9)[0]
    fiedler = fiedler_vector(links, risk) * null
    counted = np.abs(fiedler) > 1e-6 * np.abs(fiedler).max()

    def is_right(change):
        return abs(np.sign(change * fiedler)[counted].sum()) == counted.sum()

    step = (diags_array(np.ones(len(network))) - laplacian / top).tocsr()
    change = laplacian @ np.random.default_rng(seed).random(len(network))
    for t in range(1, 30_000):
        if is_right(change):
            return t
        change = step @ change
        change = (change - null * (null @ change)) / np.linalg.norm(change)
    values, modes = eigsh(laplacian, 30, sigma=-1e-9 * top)
    decay, modes = np.log1p(-values[1:] / top), modes[:, 1:]
    amounts, later = modes.T @ change, 0
    while not is_right(modes @ (amounts * np.exp(later * (decay - decay[0])))):
        later += (t + later) // 50
    return t + later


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
    best = geometric_mean(best_case_rounds(network, seed) for seed in SEEDS)
    return run.rounds, best, best / run.rounds, best * len(network.targets) / run.messages


def against_the_paper(real, quick):
    sets = {"real": real} if real else {}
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


def speed(quick):
    for size in [10_000] if quick else [10_000, 100_000]:
        graph = planted(size, 0.9).to_graph()
        louvain = fmean(
            timed(lambda g=graph, s=seed: nx.community.louvain_communities(g, seed=s)).cpu
            for seed in SEEDS
        )
        ours = timed(lambda g=graph: simulate(g, "spectral")).cpu
        text = f"{ours:.1f} s, {ours / louvain:.1f}× Louvain's {louvain:.1f} s"
        yield Row(f"communities of {size:,} phones", text, "at most 20×", ours <= 20 * louvain)


def office_by_power_iteration():
    with TemporaryDirectory() as folder:
        scenario = Path(folder, "office.yaml")
        scenario.write_text(
            f"topology: {{contacts: '{CONTACTS / OFFICE}'}}\n"
            "protocol: {name: spectral, solver: power}\n"
        )
        command = [sys.executable, "-m", "netsim", "run", scenario, "--out", Path(folder, "run")]
        wall = in_child(command).wall
    return Row("office by power iteration, log and check on", f"{wall:.1f} s", "60 s", wall < 60)


def memory(size):
    usage = in_child([sys.executable, __file__, size])
    peak = usage.peak_bytes / 2**30
    text = f"{peak:.2f} GiB, {usage.cpu:,.0f} s, {usage.stdout.strip()}"
    if size < 1_000_000:
        return Row(f"one bisection of {size:,} phones", text)
    return Row(f"one bisection of {size:,} phones", text, "8 GiB", peak <= 8)


def two_halves(size):
    """Degree 10: four random cycles within each half, and two matchings between them."""
    rng, half = np.random.default_rng(1), size // 2
    cycles = [start + rng.permutation(half) for start in (0, half) for _ in range(4)]
    links = [(cycle, np.roll(cycle, 1)) for cycle in cycles]
    links += [(np.arange(half), half + rng.permutation(half)) for _ in range(2)]
    pairs = np.sort(np.hstack(links), axis=0)
    return Network.from_links(range(size), *np.divmod(np.unique(pairs[0] * size + pairs[1]), size))


if __name__ == "__main__":
    bisected = simulate(two_halves(int(sys.argv[1])), "spectral", params={"depth": 1})
    print(f"{bisected.rounds} rounds")
