import networkx as nx
import pytest

from netsim import Actor, simulate


class Chatter(Actor):
    """Sends at random, and returns all that it received as (round, sender, payload)."""

    class Params(Actor.Params):
        rounds: int = 6
        silent_in: int = -1

    async def run(self):
        received = []
        for round in range(self.params.rounds + 4):
            if round < self.params.rounds and round != self.params.silent_in:
                self.state = self.rng.choice(["calm", "busy"])
                if self.rng.random() < 0.5:
                    self.broadcast(f"{self.id} in {round}")
                if self.neighbors and self.rng.random() < 0.5:
                    self.send(self.rng.choice(self.neighbors), self.rng.random())
            inbox = await self.next_round()
            received += [(self.round, str(m.sender), m.payload) for m in inbox]
        return received


@pytest.fixture(scope="session")
def chat():
    def chat(log=True, graph=None, **options):
        graph = nx.gnm_random_graph(12, 20, seed=1) if graph is None else graph
        return simulate(graph, Chatter, log=log, **options)

    return chat


@pytest.fixture(scope="session")
def stormy():
    return {"loss": 0.2, "duplicate": 0.2, "delay": [0, 2]}


@pytest.fixture(scope="session")
def sending():
    """A run in which actor 0 sends these payloads to actor 1."""

    def sending(payloads, log=True, graph=None, **options):
        class Sender(Actor):
            async def run(self):
                for payload in payloads if self.id == 0 else ():
                    self.send(1, payload)
                await self.next_round()

        return simulate(graph or nx.path_graph(2), Sender, log=log, **options)

    return sending
