from collections.abc import Iterator

from netsim import Check, Message, Next, Run, StateMachine, state


class Ticket(Message):
    number: int


class Joined(Message):
    pass


class Luby(StateMachine):
    """Luby's maximal independent set. The result says whether a node is in it.

    Each phase takes two rounds and at most 4m messages, and O(log n) phases are expected.
    """

    def __init__(self) -> None:
        # Those that drew last time. Any that have dropped out since just stay silent.
        self.rivals = list(self.neighbors)

    @state
    async def draw(self) -> Next:
        mine = self.rng.getrandbits(63)
        self.broadcast(Ticket(mine), to=self.rivals)
        tickets = await self.receive(Ticket, timeout=1)
        self.rivals = tickets.senders
        return (
            self.join if all(mine < ticket.number for ticket in tickets.payloads) else self.listen
        )

    @state
    async def join(self) -> Next:
        self.broadcast(Joined(), to=self.rivals)
        return self.finish(True)

    @state
    async def listen(self) -> Next:
        return self.finish(False) if await self.receive(Joined, timeout=1) else self.draw

    @classmethod
    def check(cls, run: Run) -> Iterator[Check]:
        graph, member = run.network.to_graph(), run.results
        covered = {id: any(map(member.get, graph[id])) for id in member}
        yield Check.for_all("independent", {id: not (member[id] and covered[id]) for id in member})
        yield Check.for_all("maximal", {id: member[id] or covered[id] for id in member})
