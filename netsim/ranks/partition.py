"""Which rank hosts which actor, and each rank's share of the network."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee

from netsim.engine.host import Share
from netsim.engine.network import Ints, Network


def owners(network: Network, ranks: int) -> Ints:
    """Equal runs of a breadth-first order, which keeps most neighbours on one rank."""
    order = reverse_cuthill_mckee(network.adjacency(), symmetric_mode=True)
    owner = np.empty(len(network), np.int64)
    owner[order] = np.arange(len(network)) * ranks // len(network)
    return owner


def share_of(whole: Share, owner: Ints, rank: int) -> Share:
    """The ids of all, to name senders by, but the links and attributes of this rank's own only."""
    network, mine = whole.network, owner == rank
    positions = np.flatnonzero(mine).tolist()
    degrees = np.diff(network.starts)
    kept = np.repeat(mine, degrees)
    attrs: Any = {
        name: {position: column[position] for position in positions}
        for name, column in network.attrs.items()
    }
    starts = np.concatenate([[0], np.cumsum(degrees * mine)])
    return whole._replace(
        network=Network(network.ids, starts, network.targets[kept], network.weights[kept], attrs),
        positions=positions,
        roles=[whole.roles[position] for position in positions],
    )
