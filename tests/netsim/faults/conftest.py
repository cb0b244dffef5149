import pytest

from netsim import Actor


class Beacon(Actor):
    """Sends its round number for a while, and returns (round, sender, round sent) of all it got."""

    class Params(Actor.Params):
        rounds: int = 10

    async def run(self):
        heard = []
        while self.round < self.params.rounds + 8:
            if self.round < self.params.rounds:
                self.broadcast(self.round)
            inbox = await self.next_round()
            heard += [(self.round, *message) for message in inbox]
        return heard


@pytest.fixture(scope="session")
def beacon():
    return Beacon
