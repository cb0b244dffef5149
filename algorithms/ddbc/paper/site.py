"""A site's local computations in the paper's exchanges."""

from collections import defaultdict
from typing import Any

import numpy as np

from algorithms.ddbc.actors import SiteActor
from algorithms.ddbc.data.grid import squared_distances
from algorithms.ddbc.messages import Labels, Matches
from algorithms.ddbc.paper import messages as m
from algorithms.ddbc.params import INITIATOR
from netsim import Next, state
from netsim.parts import Call, Reply, notify


class PaperSite(SiteActor):
    """A site that answers the initiator's questions, or those of its agent."""

    hub = INITIATOR

    @state
    async def start(self) -> Next:
        await self.introduce()
        return self.tell_values

    @state
    async def tell_values(self) -> Next:
        """Procedure 1."""
        self.keys = [texts.to_pylist() for texts in self.key_texts()]
        self.positions = [self.plan.shared.index(name) for name in self.stack.keys]
        self.classes: defaultdict[m.SharedTuple, list[int]] = defaultdict(list)
        for row, *key in zip(range(len(self.table)), *self.keys, strict=True):
            self.classes[tuple(key)].append(row)
        self.matches = (await self._answer_until(Matches)).question
        return self.fit_grid

    @state
    async def fit_grid(self) -> Next:
        await self.place_rows(self.matches)
        placement = self.placement
        self.order = np.flatnonzero(placement.complete)
        rows = self.matches.rows[placement.slots]
        cells = np.zeros((len(self.table), len(placement.own)), np.int64)
        self.ties = np.zeros(len(self.table), np.uint64)
        cells[rows], self.ties[rows] = placement.cells.T, placement.ties
        names = [placement.coordinates[place] for place in placement.own]
        shared = np.array([name in self.plan.shared for name in names], np.bool_)
        self.shared_cells, self.unshared_cells = cells[:, shared], cells[:, ~shared]
        notify(self, [INITIATOR], m.Placed(placement.complete, placement.extreme, placement.step))
        return self.tell_distances

    @state
    async def tell_distances(self) -> Next:
        """Procedures 2 and 3."""
        return self.finish(self.labelled(await self._answer_until(Labels)))

    async def _answer_until(self, end: type) -> Call:
        while True:
            call = await self.calls.take((m.Question, m.Agent, end))
            if isinstance(call.question, end):
                return call
            if isinstance(call.question, m.Agent):
                self._host(call.question)
            else:
                call.reply(self._answer(call.question))

    def _host(self, agent: m.Agent) -> None:
        answers = (*agent.answers, tuple(map(self._answer, agent.questions)))
        if ahead := self.plan.sites[len(answers) :]:
            notify(self, ahead[:1], m.Agent(agent.questions, answers))
        else:
            notify(self, [INITIATOR], m.AgentHome(answers))

    def _answer(self, question: Any) -> Reply:
        match question:
            case m.AskValues():
                distinct = (filter(None, dict.fromkeys(column)) for column in self.keys)
                return m.Values(tuple(map(tuple, distinct)), len(self.table))
            case m.AskExists(shared):
                return m.Exists(tuple(self._rows(shared)))
            case m.AskCount(shared):
                rows = self._rows(shared)
                return m.Count(self.ties[rows], self.shared_cells[rows])
            case m.AskWithin(shared):
                return self._unshared(shared, shared)
            case _:
                return self._unshared(question.first, question.second)

    def _rows(self, shared: m.SharedTuple) -> list[int]:
        return self.classes.get(tuple([shared[position] for position in self.positions]), [])

    def _unshared(self, first: m.SharedTuple, second: m.SharedTuple) -> m.Unshared:
        cells = self.unshared_cells
        return m.Unshared(
            squared_distances(cells.take(self._rows(first), 0), cells.take(self._rows(second), 0))
        )
