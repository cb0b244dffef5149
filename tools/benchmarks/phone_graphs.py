"""The networks on which the suites bisection, communities and spectral group phones."""

from pathlib import Path

import networkx as nx
import numpy as np

from netsim import Network
from netsim.topology import load_network

CONTACTS = Path(__file__).resolve().parents[3] / "shared" / "data" / "contacts"
OFFICE = "workplace_InVS15_tij.dat.gz"
LABELLED = {
    "primary school": ("primaryschool.csv.gz", "primaryschool_metadata.txt", ["gender"]),
    "high school": ("HighSchool2013_proximity_net.csv.gz", "HighSchool2013_metadata.txt", ["sex"]),
    "office": (OFFICE, "workplace_InVS15_metadata.txt", []),
}


def real_networks():
    """The three labelled SocioPatterns networks, or none if the data is absent."""
    return {name: labelled(*files) for name, files in LABELLED.items() if CONTACTS.is_dir()}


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
