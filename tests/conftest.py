import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from netsim import Observer, Term

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def require():
    """Skip a test whose outside data or program is missing. In CI that is a failure."""

    def require(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")
        return found

    return require


@pytest.fixture(scope="session")
def shared_data(require):
    folder = ROOT.parent / "shared" / "data"
    require(folder.is_dir(), "../shared/data")
    return folder


@pytest.fixture(scope="session")
def scenarios():
    return ROOT / "scenarios"


class Recorder(Observer):
    """Keeps events, and sends as (round, sender, state, targets, type, bytes, payload)."""

    def __init__(self):
        self.sends, self.events, self.rounds, self.copies = [], [], [], []
        self.products = 0

    def round_ended(self, traffic):
        round, sent, iterated = traffic
        self.rounds.append(round)
        columns = sent.senders, sent.states, sent.targets, sent.types, sent.sizes, sent.payloads
        rows = list(zip(*columns, strict=True))
        for senders, values in iterated:
            self.products += 1
            parts = senders.positions.tolist(), senders.states, senders.targets, values
            rows += [(*row, Term, senders.size, Term(x)) for *row, x in zip(*parts, strict=True)]
        self.sends += [(round, *row) for row in sorted(rows, key=lambda row: row[0])]
        if sent.copies is not None:
            for message, *rest in zip(*(c.tolist() for c in sent.copies[:4]), strict=True):
                self.copies.append((round, sent.senders[message], *rest))

    def event(self, event):
        self.events.append(event)


@pytest.fixture(scope="session")
def recorder():
    return Recorder
