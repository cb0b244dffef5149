import numpy as np
import pytest

from algorithms.spectral.audit.totals import BANDS
from netsim import Auditor, simulate


@pytest.fixture(scope="session")
def watched():
    """Deal out the six risk bands evenly, and run. Returns the auditor."""

    def watched(graph, actors=None, deal=0, **params):
        order = np.random.default_rng(deal).permutation(len(graph))
        for id, place in zip(graph, order, strict=True):
            graph.nodes[id]["risk"] = BANDS[place % 6]
        auditor = Auditor(actors)
        simulate(graph, "spectral", params=params, observers=[auditor], seed=1, check=False)
        return auditor

    return watched
