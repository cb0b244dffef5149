import networkx as nx

from netsim import Actor, Message, Protocol, StateMachine, simulate, state, transitions


class Vote(Message):
    yes: bool


def test_receive_takes_one_message_per_sender_and_leaves_the_rest():
    class Count(Actor):
        async def run(self):
            if self.id:
                await self.sleep(3 - self.id)
                self.send(0, "noise")
                self.send(0, Vote(True))
                self.send(0, Vote(False))
                return None
            first = await self.receive(Vote, senders=self.neighbors)
            second = await self.receive(Vote)
            return list(first), list(second), (await self.sleep(0)).payloads, self.round

    assert simulate(nx.star_graph(2), Count).results[0] == (
        [(1, Vote(True)), (2, Vote(True))],
        [(1, Vote(False)), (2, Vote(False))],
        ["noise", "noise"],
        3,
    )


def test_a_timeout_gives_what_has_come_and_an_unused_one_does_not_prolong_the_run():
    class Patient(Actor):
        async def run(self):
            if self.id == 0:
                inbox = await self.receive(senders=self.neighbors, timeout=4)
                self.broadcast("done")
                return self.round, inbox.senders
            if self.id == 1:
                self.send(0, None)
            await self.receive(timeout=1000)
            return self.round

    run = simulate(nx.star_graph(2), Patient)
    assert (run.results, run.rounds) == ({0: (4, [1]), 1: 5, 2: 5}, 5)


def test_log_entries_carry_actor_round_and_state():
    class Talk(Actor):
        async def run(self):
            await self.sleep(2)
            self.state = "talking"
            seen = [1]
            self.log.bind(topic="a").warning("saw", seen=seen, others={2, 1})
            seen.append(2)

    (entry,) = simulate(nx.empty_graph(["x"]), Talk).logged
    fields = {"level": "warning", "topic": "a", "seen": [1], "others": [1, 2]}
    assert entry == (2, "x", "talking", "log", "saw", fields)


class Asker(StateMachine):
    @state
    async def ask(self):
        self.broadcast("well?")
        return self.count

    @state
    async def count(self):
        votes = await self.receive(Vote, senders=self.neighbors)
        return self._verdict(votes)

    def _verdict(self, votes):
        return self.finish(self.round) if all(v.yes for v in votes.payloads) else self.ask


class Voter(Actor):
    async def run(self):
        for yes in (False, True):
            self.send((await self.receive())[0].sender, Vote(yes))


class Poll(Protocol):
    actor = Voter

    def role(self, id):
        return Asker if id == 0 else Voter


def test_roles_states_and_transitions_are_recorded(recorder):
    watch = recorder()
    run = simulate(nx.star_graph(3), Poll, observers=[watch])
    assert run.results[0] == 4
    assert run.roles == {0: Asker, 1: Voter, 2: Voter, 3: Voter}
    assert {name: count.messages for name, count in run.traffic.by_state.items()} == {
        "ask": 6,
        "run": 6,
    }
    assert [(e.round, e.name) for e in watch.events] == [
        (0, "ask"),
        (0, "count"),
        (2, "ask"),
        (2, "count"),
    ]
    assert run.transitions[Asker, "ask", "count"] == 2


def test_the_diagram_follows_helpers_and_super():
    class Polite(Asker):
        @state
        async def start(self):
            return self.ask

        async def ask(self):
            return await super().ask() if self.neighbors else self.finish()

    assert transitions(Asker) == {"ask": ["count"], "count": ["ask", "finish"]}
    assert transitions(Polite) == {
        "start": ["ask"],
        "ask": ["count", "finish"],
        "count": ["ask", "finish"],
    }
    assert transitions(Voter) == {}


def test_an_actor_that_rearranges_its_neighbors_still_reaches_the_right_ones():
    class Picky(Actor):
        async def run(self):
            if self.id == 0:
                self.neighbors = self.neighbors[:0:-1]
                self.send(3, self.weights[3])
                self.broadcast("chosen", to=self.neighbors)
            return (await self.next_round()).payloads

    graph = nx.Graph([(0, leaf, {"weight": leaf}) for leaf in (1, 2, 3)])
    assert simulate(graph, Picky).results == {0: [], 1: [], 2: ["chosen"], 3: [3, "chosen"]}


def test_receive_takes_a_union_and_an_inbox_can_be_sliced():
    class Choosy(Actor):
        async def run(self):
            for payload in 1, 2.5, "three", 4:
                self.broadcast(payload)
            return list((await self.receive(int | str))[:2])

    assert simulate(nx.path_graph(2), Choosy).results[0] == [(1, 1), (1, "three")]
