"""What the exchanges have in common: the states of a site, and of those who lead the sites."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from algorithms.ddbc.data.arrays import Bools, Ints, Pool, Summed
from algorithms.ddbc.data.keys import canonical
from algorithms.ddbc.data.placing import coordinates_in, joined_values, offered_roles, place
from algorithms.ddbc.data.plan import Plan, Stack, make_plan
from algorithms.ddbc.data.roles import Holding
from algorithms.ddbc.messages import AskColumns, Begin, Columns, Labels, Matches, Part, Ready, Total
from algorithms.ddbc.params import Params
from netsim import Id, Next, StateMachine, state
from netsim.parts import Call, Calls, Request, notify, request, serve

if TYPE_CHECKING:
    from algorithms.ddbc.clustering import Clustering, Distances, Points


@dataclass(frozen=True, eq=False)
class SiteResult:
    """What a site knows in the end, about each joined row in which it has a part."""

    slots: Ints
    rows: Ints
    """Positions in the site's table."""
    clusters: Ints
    """-1 for a row with a gap."""
    outliers: Bools
    extreme: Bools
    roles: dict[str, str]


class Party(StateMachine):
    """An actor whose every wait is bounded, so that a lost message or a crash ends the run."""

    params: Params

    async def run(self) -> Any:
        if self.storage:
            self.fail("it was restarted, and has lost its place in the exchange")
        self.storage["started"] = True
        return await super().run()

    @cached_property
    def calls(self) -> Calls:
        return serve(self, self.params.patience)

    async def ask(self, to: Collection[Id], question: Request) -> list[Any]:
        return await request(self, to, question, self.params.patience)


class SiteActor(Party, Pool):
    """The one actor that opens a site's table. An exchange adds how rows are matched and sent."""

    hub: str
    """Who adds up the sites' sums, and clusters."""
    order: Ints
    """The slot of each point, in the order in which the hub has the points."""

    async def introduce(self) -> None:
        self.table = self.attrs["site"].read()
        (await self.calls.take(AskColumns)).reply(Columns(tuple(self.table.names)))
        self.plan: Plan = (await self.calls.take(Begin)).question.plan
        self.stack_number = self.plan.stack_of(str(self.id))
        self.stack = self.plan.stacks[self.stack_number]

    def key_texts(self) -> list[Any]:
        columns = map(self.table.column, self.stack.keys)
        return [canonical(column, self.params.exact_keys) for column in columns]

    async def place_rows(self, matches: Matches, candidates: Ints | None = None) -> None:
        """`candidates` are the table's rows as the hub numbers them, if it has another order."""
        self.slots = np.flatnonzero(matches.rows >= 0)
        rows = matches.rows[self.slots]
        self.holding = Holding(self.table, rows if candidates is None else candidates[rows])
        offered = self.plan.offered[self.stack_number]
        self.roles = await offered_roles([self.holding], offered, self.params, self)
        names = coordinates_in(self.roles)
        values = joined_values(self.holding, names)
        self.placement = await place(
            names, values, self.slots, len(matches.rows), self.plan, self.params, self
        )

    async def over_stack(self, part: Summed) -> Summed:
        if len(self.stack.sites) == 1 or not part.size:
            return part
        return await self.add_up(part, over_all=False)

    async def over_all(self, part: Summed) -> Summed:
        return await self.add_up(part, over_all=True)

    async def add_up(self, part: Summed, over_all: bool) -> Summed:
        (reply,) = await self.ask([self.hub], Part(over_all, part))
        total: Summed = reply.total
        return total

    def labelled(self, call: Call) -> SiteResult:
        call.reply()
        size = len(self.placement.complete)
        clusters, outliers = np.full(size, -1, np.int32), np.zeros(size, np.bool_)
        clusters[self.order], outliers[self.order] = call.question.clusters, call.question.outliers
        own = self.slots
        extreme = self.placement.extreme[own]
        return SiteResult(own, self.holding.rows, clusters[own], outliers[own], extreme, self.roles)


class Initiator(Party):
    """It holds no data. It learns the sites' columns, and tells them what to do with each."""

    async def make_plan(self) -> Plan:
        sites = self.attrs["sites"]
        replies = await self.ask(sites, AskColumns())
        headers = {site: reply.names for site, reply in zip(sites, replies, strict=True)}
        plan = make_plan(headers, self.params)
        notify(self, sites, Begin(plan))
        return plan


class Hub(Party):
    """The actor that joins the keys, adds up the sites' sums and clusters the points."""

    stacks: Sequence[Stack]
    clustering: "Clustering"

    @cached_property
    def sites(self) -> list[str]:
        return [site for stack in self.stacks for site in stack.sites]

    def send_matches(self, rows: Sequence[Ints], sizes: dict[str, int]) -> None:
        """`rows` number each stack's rows straight through its sites, which have `sizes` rows."""
        for stack, stacked in zip(self.stacks, rows, strict=True):
            for site, own in zip(stack.sites, unstack(stacked, stack, sizes), strict=True):
                notify(self, [site], Matches(own))

    async def add_sums(self) -> dict[Id, Any]:
        """Add up whatever the sites send, until all are ready."""
        ready: dict[Id, Any] = {}
        waiting: defaultdict[tuple[Id, ...], list[Call]] = defaultdict(list)
        stack_of = {site: stack.sites for stack in self.stacks for site in stack.sites}
        while len(ready) < len(self.sites):
            call = await self.calls.take((Part, Ready))
            if isinstance(call.question, Ready):
                ready[call.sender] = call.question
                continue
            group = tuple(self.sites) if call.question.over_all else stack_of[str(call.sender)]
            waiting[group].append(call)
            if len(waiting[group]) == len(group):
                calls = waiting.pop(group)
                total = Total(sum(call.question.term for call in calls))
                for call in calls:
                    call.reply(total)
        return ready

    @state
    async def announce(self) -> Next:
        labels = Labels(self.clustering.labels.astype(np.int32), self.clustering.outliers)
        self.publish(self.report())
        await self.ask(self.sites, labels)
        return self.finish()

    def report(self) -> dict[str, Any]:
        return {"measures": {"k": self.clustering.k, "distinct_points": self.clustering.points}}


def unstack(stacked: Ints, stack: Stack, sizes: dict[str, int]) -> list[Ints]:
    """For each site of a stack: its own rows among the stacked ones, and -1 for the others'."""
    ends = accumulate(sizes[site] for site in stack.sites)
    shifted = (
        (stacked - (end - sizes[site]), sizes[site])
        for site, end in zip(stack.sites, ends, strict=True)
    )
    return [
        np.where((rows >= 0) & (rows < size), rows, -1).astype(np.int32) for rows, size in shifted
    ]


def cluster_space(space: "Points | Distances", aside: Bools, params: Params) -> "Clustering":
    from algorithms.ddbc.clustering import cluster

    return cluster(space, method=params.method, k=params.k, clusters=params.clusters, aside=aside)
