"""How well the default grouping finds known communities, beside Louvain. No timings."""

from collections.abc import Iterator

import networkx as nx
import numpy as np
from measure import Row
from phone_graphs import CONTACTS, largest_component, planted, real_networks
from sklearn.metrics import adjusted_rand_score

from netsim import Network, simulate
from netsim.topology import load_network

SEEDS = range(3)


def rows(quick: bool) -> Iterator[Row]:
    each = {name: scores(network, SEEDS) for name, network in real_networks().items()}
    yield from (row(name, found) for name, found in each.items())
    if each:
        mean = np.mean(list(each.values()), axis=0)
        yield row("mean of these", mean, max(0.85, mean[2]))
    for size in [4000] if quick else [4000, 10_000]:
        for inside in 0.9, 0.7:
            found = scores(planted(size, inside), [0])
            least = 0.95 if inside == 0.9 else found[2]
            yield row(f"{size:,} planted, {inside:.0%} inside", found, least)
    for name, network in other_kinds():
        yield row(name, scores(network, [0] if quick else SEEDS))


def row(name, found, least=None):
    before, after, louvain = found
    text = f"{after:.3f} ({before:.3f} before moves; Louvain {louvain:.3f})"
    if least is None:
        return Row(f"ARI, {name}", text)
    return Row(f"ARI, {name}", text, f"at least {least:.3f}", bool(after >= least))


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


def other_kinds():
    if CONTACTS.is_dir():
        nodes = {"file": CONTACTS / "email-Eu-core-department-labels.txt"}
        nodes["header"] = ["id", "truth"]
        emails = load_network(edges=CONTACTS / "email-Eu-core.txt", nodes=nodes)
        yield "emails of 42 departments", largest_component(emails.to_graph())
    for mixing in 0.2, 0.4:
        sizes = {"min_community": 20, "max_community": 100}
        degrees = {"average_degree": 15, "max_degree": 50}
        graph = nx.LFR_benchmark_graph(1000, 2.5, 1.5, mixing, **sizes, **degrees, seed=3)
        yield f"LFR, 1,000 nodes, μ = {mixing}", known(graph, lambda node: min(node["community"]))
    yield "7 blocks of 12 to 400", blocks([400, 200, 100, 50, 25, 12, 12], 12, 0.85)
    yield "a block of 600 and 10 of 20", blocks([600] + [20] * 10, 12, 0.85)
    yield "12 blocks of 10, 64% inside", blocks([10] * 12, 11, 0.64)
    yield "100 blocks of 10, 70% inside", blocks([10] * 100, 9, 0.7)
    yield "4 blocks of 32, 56% inside", blocks([32] * 4, 16, 9 / 16)
    yield "4 blocks of 50, degree 85, 47% inside", blocks([50] * 4, 85, 0.47)


def blocks(sizes, degree, inside):
    between = degree * (1 - inside) / (sum(sizes) - np.mean(sizes))
    chances = np.full((len(sizes), len(sizes)), between)
    np.fill_diagonal(chances, np.minimum(degree * inside / (np.array(sizes) - 1), 0.95))
    graph = nx.stochastic_block_model(sizes, chances.tolist(), seed=3)
    return known(graph, lambda node: node["block"])


def known(graph, truth_of):
    plain = nx.Graph(graph.edges)
    nx.set_node_attributes(plain, {id: truth_of(graph.nodes[id]) for id in plain}, "truth")
    return Network.from_graph(plain)
