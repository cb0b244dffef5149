import numpy as np
import pytest

from algorithms.ddbc import Ddbc
from netsim import InputError, Observer, simulate
from netsim.sites import Site


class Wiretap(Observer):
    """What each actor was sent, as (sender, payload)."""

    def started(self, simulation):
        self.ids = simulation.network.ids
        self.received = {id: [] for id in self.ids}

    def round_ended(self, traffic):
        sent = traffic.sent
        for sender, targets, payload in zip(sent.senders, sent.targets, sent.payloads, strict=True):
            for target in targets:
                self.received[self.ids[target]].append((self.ids[sender], payload))

    def of(self, receiver, kind):
        return [each for _, each in self.received[receiver] if type(each).__name__ == kind]


@pytest.fixture
def wiretap():
    return Wiretap()


@pytest.fixture(scope="session")
def ddbc():
    """Run on tables by site name, with the check on. The run gains `table` and `measures`."""

    def ddbc(tables, options=None, **params):
        sites = [Site(name, table) for name, table in tables.items()]
        run = simulate(sites, "ddbc", params=params, strict=False, **(options or {}))
        if run.status == "bad input":
            raise InputError(run.failure.message)
        assert run.ok or "faults" in (options or {}), run.describe()
        run.table = {
            name: column.tolist() if hasattr(column, "tolist") else column
            for name, column in run.protocol.table(run).items()
        }
        run.measures = run.protocol.measures(run)
        return run

    return ddbc


@pytest.fixture(scope="session")
def preview():
    """What `netsim validate` prints about some sites."""

    def preview(sites, **params):
        protocol = Ddbc(Ddbc.Params(**params))
        return protocol.preview(protocol.prepare(sites, seed=0))

    return preview


@pytest.fixture(scope="session")
def blobs():
    """A table of three clear clusters. Row n is in cluster n mod 3."""

    def blobs(count=90, seed=0):
        centres = np.array([[0, 0, 0], [1, 0, 1], [0, 1, 2]])[np.arange(count) % 3]
        points = centres + np.random.default_rng(seed).normal(0, 0.04, (count, 3))
        return {"id": [f"p{n}" for n in range(count)], **dict(zip("xyz", points.T, strict=True))}

    return blobs


@pytest.fixture(scope="session")
def cut():
    """Some columns and rows of a table."""

    def cut(table, names, rows=slice(None)):
        return {name: np.array(table[name])[rows] for name in names.split()}

    return cut
