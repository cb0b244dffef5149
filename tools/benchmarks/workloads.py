"""The hand-written workloads, as netsim actors and as SimPy processes doing the same work."""

import asyncio
import random

import networkx as nx

from netsim import Actor


def regular_graph(nodes=10_000, seed=1):
    graph = nx.random_regular_graph(10, nodes, seed=seed)
    nx.set_node_attributes(graph, {node: float(node) for node in graph}, "value")
    return graph


class Consensus(Actor):
    class Params(Actor.Params):
        rounds: int

    async def run(self):
        x = self.attrs["value"]
        for _ in range(self.params.rounds):
            self.broadcast(x)
            inbox = await self.next_round()
            x = (x + sum(inbox.payloads)) / (len(inbox) + 1)
        return x


class PushSum(Actor):
    Params = Consensus.Params

    async def run(self):
        total, weight = self.attrs["value"], 1.0
        for _ in range(self.params.rounds):
            total, weight = total / 2, weight / 2
            self.send(self.rng.choice(self.neighbors), (total, weight))
            for more, heavier in (await self.next_round()).payloads:
                total += more
                weight += heavier
        return total / weight


def simpy_consensus(graph, rounds):
    """Returns the results and the number of messages. Odd and even rounds use separate inboxes."""
    import simpy

    env, results, messages = simpy.Environment(), {}, 0
    inboxes = [{node: [] for node in graph} for _ in range(2)]

    def process(node, x, neighbors):
        nonlocal messages
        for round in range(rounds):
            boxes = inboxes[round % 2]
            for neighbor in neighbors:
                boxes[neighbor].append(x)
            messages += len(neighbors)
            yield env.timeout(1)
            inbox, boxes[node] = boxes[node], []
            x = (x + sum(inbox)) / (len(inbox) + 1)
        results[node] = x

    for node, value in graph.nodes(data="value"):
        env.process(process(node, value, list(graph[node])))
    env.run()
    return results, messages


def simpy_push_sum(graph, rounds):
    import simpy

    env, results, messages = simpy.Environment(), {}, 0
    inboxes = [{node: [] for node in graph} for _ in range(2)]
    rng = random.Random(1)

    def process(node, total, neighbors):
        nonlocal messages
        weight = 1.0
        for round in range(rounds):
            boxes = inboxes[round % 2]
            total, weight = total / 2, weight / 2
            boxes[rng.choice(neighbors)].append((total, weight))
            messages += 1
            yield env.timeout(1)
            inbox, boxes[node] = boxes[node], []
            for more, heavier in inbox:
                total += more
                weight += heavier
        results[node] = total / weight

    for node, value in graph.nodes(data="value"):
        env.process(process(node, value, list(graph[node])))
    env.run()
    return results, messages


def bare_tasks(tasks, rounds):
    """Wakes that many tasks on asyncio's own loop, with no mail. Returns the number of wakes."""

    async def main():
        loop = asyncio.get_running_loop()
        gates = [loop.create_future() for _ in range(rounds)]

        async def sleeper():
            for gate in gates:
                await gate

        sleepers = [loop.create_task(sleeper()) for _ in range(tasks)]
        for gate in gates:
            await asyncio.sleep(0)
            gate.set_result(None)
        await asyncio.gather(*sleepers)

    asyncio.run(main())
    return tasks * rounds
