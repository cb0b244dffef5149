"""Run under mpiexec by the tests. Prints, for each case, everything that could differ by rank."""

import json
from hashlib import sha256

import networkx as nx
import numpy as np

from netsim import Actor, Message, Observer, Protocol, Simulation, World
from netsim.ranks import lead


class Parcel(Message):
    array: np.ndarray
    notes: list


class Vandal(Actor):
    async def run(self):
        heard = []
        for _ in range(4):
            self.broadcast(Parcel(np.array([self.rng.random()]), [(self.id, np.int8(1))]))
            self.send(self.rng.choice(self.neighbors), 2**70)
            for sender, payload in await self.next_round():
                heard.append((sender, repr(payload)))
                if isinstance(payload, Parcel):
                    payload.notes.append(payload.array.base.__class__)
                    heard.append(repr(payload))
            self.log.info("heard", count=len(heard))
        return heard


class Staggered(Actor):
    async def run(self):
        await self.sleep(self.id % 5 == 0)
        row = self.row(0.3, dict.fromkeys(self.neighbors, 0.1))
        self.state = "mixing"
        outcome = await self.iterate(row, [self.id, 1.0], 4, coefficients=(1, 0.1, 0.2))
        return outcome.value.tolist(), outcome.clean


class Listener(Actor):
    async def run(self):
        while True:
            self.publish(len(self.neighbors))
            if None in (await self.receive()).senders:
                self.broadcast(self.weights)


class Meddler(World):
    async def run(self):
        for _ in range(3):
            await self.quiet()
            busiest = max(self.published, key=self.published.get)
            self.link(busiest, (busiest + 7) % 14, 2)
            self.tell(busiest, "go")


class Meddled(Protocol):
    actor = Listener

    def world(self):
        return Meddler()


class Stuck(Actor):
    async def run(self):
        await self.receive(int, senders=self.neighbors)


class Erring(Actor):
    async def run(self):
        await self.next_round()
        return 1 / (self.id % 4 - 3)


class Everything(Observer):
    def __init__(self):
        self.seen = []

    def event(self, event):
        self.seen.append(event)

    def round_ended(self, traffic):
        self.seen.append(traffic)


BAD = {"loss": 0.2, "duplicate": 0.2, "delay": [0, 2]}
CHURN = [
    {"round": 1, "crash": [2, 9], "midway": True},
    {"round": 2, "leave": 5},
    {"round": 3, "restart": 9},
    {"round": 3, "join": 5},
    {"round": 2, "partition": [{"random": 4}]},
]
CASES = {
    "payloads": (Vandal, {}),
    "bad links": (Vandal, {"faults": BAD}),
    "asynchronous": (Vandal, {"faults": {"asynchronous": True}}),
    "reliable": (Vandal, {"faults": BAD, "reliable": True}),
    "dead link": (Vandal, {"faults": {"schedule": CHURN[-1:]}, "reliable": True}),
    "churn": (Vandal, {"faults": {"schedule": CHURN}}),
    "byzantine": (Vandal, {"faults": {"byzantine": [{"actors": [3, 12], "runs": Stuck}]}}),
    "cap": (Vandal, {"faults": {"max_bytes": 30}}),
    "average": ("average", {"params": {"rounds": 5}}),
    "staggered": (Staggered, {}),
    "staggered on bad links": (Staggered, {"faults": BAD}),
    "world": (Meddled, {}),
    "invariant": ("push_sum", {"faults": {"loss": 0.05}}),
    "deadlock": (Stuck, {}),
    "exception": (Erring, {}),
    "round limit": (Vandal, {"max_rounds": 2}),
}


def account(protocol, options):
    graph = nx.connected_watts_strogatz_graph(14, 4, 0.3, seed=1)
    nx.set_node_attributes(graph, {id: id**0.5 for id in graph}, "value")
    watch = Everything()
    run = Simulation(graph, protocol, seed=2, observers=[watch], **options).finish()
    with np.printoptions(threshold=10**6, floatmode="unique"):
        parts = {
            "results": (run.results, run.crashed, run.undecided),
            "counts": (run.traffic.by_actor, run.traffic.series, run.traffic.received, run.faults),
            "observed": watch.seen,
        }
        digests = {name: sha256(repr(part).encode()).hexdigest() for name, part in parts.items()}
    return {"ending": run.describe(), **digests}


if __name__ == "__main__":
    lead(lambda: print(json.dumps({name: account(*case) for name, case in CASES.items()})))
