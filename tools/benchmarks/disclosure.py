"""What each protocol discloses, as docs/audit.md gives it."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import networkx as nx
import numpy as np
from measure import Row

from algorithms.spectral.audit.totals import BANDS
from netsim import Auditor, simulate
from netsim.audit.probes import averaged
from netsim.sites import Site
from netsim.topology import load_network

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
SEEDS = 1, 2, 3
SAMPLE = 100
RISK, INSIDE = "a neighbour's risk band", "whether a neighbour is in its group"
TEST = "a neighbour's positive test"
GROUPINGS = {"printed": {"solver": "printed"}, "bisection": {"depth": 1}, "default": {}}


def rows(quick: bool) -> Iterator[Row]:
    seeds = SEEDS[: 1 if quick else None]
    yield from spectral(quick, seeds)
    yield from pandemic(quick, seeds)
    yield from ddbc(quick, seeds)


def findings(source, protocol, seed, actors=None, **params):
    auditor = Auditor(actors, SAMPLE)
    simulate(source, protocol, params=params, seed=seed, observers=[auditor], check=False)
    return auditor.audit().findings


def shown(found, about, measure="share right"):
    """The mean over seeds, by the method that discloses most."""
    wanted = [f for f in averaged(found) if (f.about, f.measure) == (about, measure)]
    best = max(wanted, key=lambda f: f.score)
    return f"{best.score:.3f} (guessing {best.chance:.3f})"


def graphs(quick):
    yield "karate club", nx.karate_club_graph()
    yield "12 cliques of 6", nx.connected_caveman_graph(12, 6)
    yield "tree of 120", nx.barabasi_albert_graph(120, 1, seed=1)
    files = {
        "Malawi village": "tnet_malawi_pilot.csv.gz",
        "office": "workplace_InVS15_tij.dat.gz",
        "high school": "HighSchool2013_proximity_net.csv.gz",
    }
    for name, file in files.items() if DATA.is_dir() and not quick else ():
        yield name, load_network(contacts=DATA / "contacts" / file).to_graph()


def banded(graph, seed):
    """With the six bands dealt out evenly, so that guessing is right one time in six."""
    order = Random(seed).sample(list(graph), len(graph))
    nx.set_node_attributes(graph, {id: BANDS[n % 6] for n, id in enumerate(order)}, "risk")
    return graph


def some(ids, share, seed):
    return Random(f"pool {seed}").sample(list(ids), round(share * len(ids)))


def spectral(quick, seeds):
    for name, graph in graphs(quick):
        for label, params in GROUPINGS.items():
            found = [f for s in seeds for f in findings(banded(graph, s), "spectral", s, **params)]
            yield Row(f"{name}, {label}: risk band", shown(found, RISK))
            yield Row(f"{name}, {label}: whether in the same group", shown(found, INSIDE))
        pools = ((banded(graph, s), "spectral", s, some(graph, 0.3, s)) for s in seeds)
        found = [f for pool in pools for f in findings(*pool)]
        yield Row(f"{name}, default, 30% of phones pooled: risk band", shown(found, RISK))


def pandemic(quick, seeds):
    town = load_network(1, population={"people": 300, "districts": 3, "communities": 3})
    cases = {
        "default": (town, 0, {}),
        "printed": (town, 0, {"groups": {"solver": "printed"}}),
        "groups_and_tracing": (town, 0, {"policy": "groups_and_tracing"}),
        "default, 10% of phones pooled": (town, 0.1, {}),
        "default, 30% of phones pooled": (town, 0.3, {}),
    }
    if DATA.is_dir() and not quick:
        keys = {"seconds_per_row": "5min", "where": {4: {"max": 4}}}
        file = DATA / "contacts" / "Kissler_DataS1.csv"
        cases["default, Haslemere"] = load_network(contacts={"file": file, **keys}), 0, {}
    for label, (network, share, params) in cases.items():
        params |= {"days": 20 if quick else 45, "disease": {"first_cases": 15}}
        runs = ((network, "pandemic", s, some(network.ids, share, s)) for s in seeds)
        found = [f for run in runs for f in findings(*run, **params)]
        for measure in "share known for certain", "AUC within a day", "AUC over days":
            yield Row(f"pandemic, {label}: positive test, {measure}", shown(found, TEST, measure))
        if network is town:
            by_band = shown(found, RISK, "share right, mean by band")
            yield Row(f"pandemic, {label}: risk band, mean by band", by_band)
            yield Row(f"pandemic, {label}: whether in the same group", shown(found, INSIDE))


def sites(count, seed):
    """Two columns each, of five skewed blobs. b lacks some keys, and has others up to thrice."""
    rng = np.random.default_rng(seed)
    centres = rng.uniform(-10, 10, (5, 6))[rng.integers(5, size=count)]
    held = {
        "a": np.arange(count * 9 // 10),
        "b": np.repeat(np.arange(count), rng.integers(4, size=count)),
        "c": np.arange(count),
    }
    for place, (name, keys) in enumerate(held.items()):
        values = centres[keys, 2 * place : 2 * place + 2] + rng.exponential(size=(len(keys), 2))
        columns = {f"{name}{n}": column for n, column in enumerate(values.T)}
        yield Site(name, {"id": [f"P{key:05}" for key in keys], **columns})


def ddbc(quick, seeds):
    parties = {
        "parallel": ("initiator", "a"),
        "mobile": ("initiator", "c"),
        "broker": ("initiator", "a", "broker", "a broker"),
    }
    for exchange, views in parties.items():
        # The paper's exchanges send messages for each pair of keys.
        count = 40 if exchange != "broker" else 500 if quick else 2000
        for view in views:
            runs = ((list(sites(count, s)), "ddbc", s, view.split()) for s in seeds)
            found = averaged(f for run in runs for f in findings(*run, exchange=exchange))
            for about, method, measure, score, chance, _ in found:
                if about.endswith((" b", "a point is")):
                    name = f"ddbc, {exchange}, view of {view}: {about}, {method}, {measure}"
                    yield Row(name, f"{score:.3f} (guessing {chance:.3f})")
