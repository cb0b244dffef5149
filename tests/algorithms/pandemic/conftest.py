from dataclasses import replace

import numpy as np
import pytest

from netsim import Network, Timeline, simulate
from netsim.topology import load_network


@pytest.fixture(scope="session")
def town():
    return load_network(1, population={"people": 150, "districts": 3, "communities": 3})


@pytest.fixture(scope="session")
def pandemic():
    """Run the protocol. The run gets its `measures` and its results `table` as attributes."""

    def pandemic(network, seed=1, options=None, **params):
        run = simulate(network, "pandemic", params=params, seed=seed, **options or {})
        run.measures, run.table = run.protocol.measures(run), run.protocol.table(run)
        return run

    return pandemic


@pytest.fixture(scope="session")
def recording():
    """A network from rows of (day, person, person, minutes)."""

    def recording(people, rows):
        day, first, second, minutes = np.array(sorted(rows)).T
        timeline = Timeline(day * 86_400.0 + 600, first, second, minutes * 60.0)
        pairs = np.unique(np.sort([first, second], axis=0), axis=1)
        return replace(Network.from_links(range(people), *pairs), timeline=timeline)

    return recording
