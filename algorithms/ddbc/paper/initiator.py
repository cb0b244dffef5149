"""The initiator's global computations in the paper's exchanges."""

from collections.abc import Sequence
from itertools import chain, combinations, product
from typing import Any

import numpy as np

from algorithms.ddbc.actors import Hub, Initiator, cluster_space
from algorithms.ddbc.data.arrays import Ints
from algorithms.ddbc.data.grid import squared_distances
from algorithms.ddbc.data.join import Relation
from algorithms.ddbc.data.mismatch import checked_join
from algorithms.ddbc.paper import cost, example
from algorithms.ddbc.paper import messages as m
from netsim import Next, state
from netsim.parts import notify


class PaperInitiator(Initiator, Hub):
    """It holds no data, but is sent enough to recompute every site's."""

    @state
    async def start(self) -> Next:
        self.plan = await self.make_plan()
        self.stacks = self.plan.stacks
        cost.require_vertical(self.plan)
        return self.preshared_relation

    async def consult(self, questions: Sequence[m.Question]) -> list[Sequence[Any]]:
        """For each question, every site's answer. The three exchanges differ only here."""
        if self.params.exchange == "mobile":
            notify(self, self.sites[:1], m.Agent(tuple(questions), ()))
            home = await self.calls.take(m.AgentHome)
            return list(zip(*home.question.answers, strict=True))
        if self.params.exchange == "parallel":
            return [await self.ask(self.sites, question) for question in questions]
        return [
            [(await self.ask([site], question))[0] for site in self.sites] for question in questions
        ]

    @state
    async def preshared_relation(self) -> Next:
        """Procedure 1, steps 1 and 2a: the cross product of the shared attributes' values."""
        (answers,) = await self.consult([m.AskValues()])
        self.sizes = {site: answer.count for site, answer in zip(self.sites, answers, strict=True)}
        held: dict[str, list[Sequence[str]]] = {name: [] for name in self.plan.shared}
        for stack, answer in zip(self.stacks, answers, strict=True):
            for name, values in zip(stack.keys, answer.values, strict=True):
                held[name].append(values)
        cost.require_few_values(self.plan, list(held.values()))
        self.values = [list(dict.fromkeys(chain(*each))) for each in held.values()]
        return self.shared_relation

    @state
    async def shared_relation(self) -> Next:
        """Procedure 1, steps 2b and 2c: keep the tuples that every site has."""
        preshared = list(product(*self.values))
        answers = await self.consult([m.AskExists(shared) for shared in preshared])
        rows = [[answer.rows for answer in each] for each in answers]
        self.preshared_count = len(preshared)
        self.classes = {t: held for t, held in zip(preshared, rows, strict=True) if all(held)}

        join = checked_join(self._relations(rows), self.params)
        cost.require_few_classes(self.plan, len(self.classes))
        cost.require_few_rows(join.size)
        # Procedure 4's MapMatrix: each joined row's row at each site.
        unsorted = np.array(join.rows())
        self.map = unsorted[:, np.lexsort(unsorted[::-1])]
        return self.add

    def _relations(self, rows: Sequence[Sequence[Sequence[int]]]) -> list[Relation]:
        """The answers give away each row's shared values, and so everything about the join."""
        numbered = list(product(*(range(len(values)) for values in self.values)))
        relations = []
        for number, (site, stack) in enumerate(zip(self.sites, self.stacks, strict=True)):
            codes = np.full((self.sizes[site], len(self.values)), -1)
            for tuple_codes, held in zip(numbered, rows, strict=True):
                codes[list(held[number])] = tuple_codes
            own: Any = {(name,): codes[:, self.plan.shared.index(name)] for name in stack.keys}
            relations.append(Relation(site, own, self.sizes[site]))
        return relations

    @state
    async def add(self) -> Next:
        """Not in the paper: the sites agree on scales, and on a grid that makes ties exact."""
        self.send_matches(list(self.map), self.sizes)
        self.placed = (await self.add_sums())[self.sites[0]]
        return self.distances

    @state
    async def distances(self) -> Next:
        """Procedures 2 to 4."""
        count = len(self.classes)
        answers = await self.consult(
            [
                *map(m.AskCount, self.classes),
                *map(m.AskWithin, self.classes),
                *(m.AskBetween(*pair) for pair in combinations(self.classes, 2)),
            ]
        )
        counts, blocks = answers[:count], answers[count:]
        pairs = [*((j, j) for j in range(count)), *combinations(range(count), 2)]
        points = self.map[:, self.placed.complete]
        self.ties = np.zeros(points.shape[1], np.uint64)
        self.shared = np.zeros((points.shape[1],) * 2, np.int64)
        self.unshared = np.zeros_like(self.shared)
        for site, rows in enumerate(points):
            # The site's rows class by class. One that is in several classes comes several times.
            members = [held[site] for held in self.classes.values()]
            ends = np.cumsum([0, *map(len, members)]).tolist()
            matrix = np.zeros((ends[-1], ends[-1]), np.int64)
            for (j, k), block in zip(pairs, blocks, strict=True):
                matrix[ends[j] : ends[j + 1], ends[k] : ends[k + 1]] = block[site].squared
            places = _places_in(np.concatenate(members), rows)
            self.unshared += np.maximum(matrix, matrix.T)[np.ix_(places, places)]
            cells = np.concatenate([each[site].shared_cells for each in counts])[places]
            self.shared += squared_distances(cells, cells)
            self.ties += np.concatenate([each[site].ties for each in counts])[places]
        return self.cluster

    @state
    async def cluster(self) -> Next:
        """Procedures 5 to 7, or the robust method."""
        from algorithms.ddbc.clustering import Distances

        space = Distances(self.shared + self.unshared, self.ties)
        extreme = self.placed.extreme[self.placed.complete]
        self.clustering = cluster_space(space, extreme, self.params)
        return self.announce

    def report(self) -> dict[str, Any]:
        measures = super().report()["measures"]
        measures |= {"preshared_tuples": self.preshared_count, "shared_tuples": len(self.classes)}
        if tables := example.tables(self):
            measures["paper_tables"] = tables
        return {"plan": self.plan, "measures": measures}


def _places_in(listed: Ints, rows: Ints) -> Ints:
    distinct, first = np.unique(listed, return_index=True)
    return first[np.searchsorted(distinct, rows)]
