import networkx as nx
import pytest

from netsim import Actor, simulate


def is_sent(sender, receiver, round):
    """Rounds 1 to 3 repeat one pattern, and the others differ."""
    return (sum(sender) * 7 + receiver[0] + (round if round in (0, 4) else 1)) % 3 > 0


class Talker(Actor):
    async def run(self):
        heard = []
        for round in range(5):
            self.broadcast((round, "all"))
            for other in reversed(self.neighbors):
                if is_sent(self.id, other, round):
                    self.send(other, (round, self.id))
            heard.append(list(await self.next_round()))
        return heard


@pytest.mark.parametrize("side", [3, 25], ids=["few sends", "many sends"])
def test_an_inbox_is_in_order_of_sender_and_then_of_sending(side):
    graph = nx.grid_2d_graph(side, side)
    for node, heard in simulate(graph, Talker).results.items():
        assert heard == [
            [
                (other, (round, what))
                for other in sorted(graph[node])
                for what in ["all"] + [other] * is_sent(other, node, round)
            ]
            for round in range(5)
        ]
