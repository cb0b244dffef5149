from collections import defaultdict

import networkx as nx
import pytest

from netsim import simulate
from netsim.topology import load_network


@pytest.fixture(scope="session")
def partition():
    def partition(run):
        groups = defaultdict(set)
        for id, member in run.results.items():
            groups[member.group].add(id)
        return set(map(frozenset, groups.values()))

    return partition


@pytest.fixture(scope="session")
def groups(partition):
    """The groups of a run whose checks hold, as a set of sets."""
    return lambda graph, seed=0, **params: partition(
        simulate(graph, "spectral", params=params, seed=seed)
    )


@pytest.fixture
def four_blocks():
    return nx.planted_partition_graph(4, 15, 0.6, 0.03, seed=1)


@pytest.fixture(scope="session")
def labelled(shared_data):
    """The three SocioPatterns networks, with each person's class or department as `truth`."""
    folder = shared_data / "contacts"
    files = {
        "primary": ("primaryschool.csv.gz", "primaryschool_metadata.txt", "sex"),
        "high": ("HighSchool2013_proximity_net.csv.gz", "HighSchool2013_metadata.txt", "sex"),
        "office": ("workplace_InVS15_tij.dat.gz", "workplace_InVS15_metadata.txt"),
    }
    return {
        name: load_network(
            contacts=folder / contacts,
            nodes={"file": folder / people, "header": ["id", "truth", *more]},
        )
        for name, (contacts, people, *more) in files.items()
    }
