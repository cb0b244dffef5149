"""The three roles of the broker exchange."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa

from algorithms.ddbc.actors import Hub, Initiator, SiteActor, cluster_space
from algorithms.ddbc.broker.messages import (
    AskShare,
    AskTokens,
    Contribution,
    Outline,
    Share,
    SharedSecret,
    Tokens,
)
from algorithms.ddbc.broker.secret import FIXED_POINT, Secret, shuffled
from algorithms.ddbc.data.arrays import Summed, Words
from algorithms.ddbc.data.hashing import BLOCK, derive
from algorithms.ddbc.data.join import Relation, encode
from algorithms.ddbc.data.mismatch import checked_join, is_doubtful
from algorithms.ddbc.data.plan import Link, Stack
from algorithms.ddbc.messages import Labels, Matches, Ready
from algorithms.ddbc.params import BROKER
from netsim import Next, state
from netsim.parts import notify


class Planner(Initiator):
    """The initiator, whose part ends before any data moves."""

    @state
    async def start(self) -> Next:
        plan = await self.make_plan()
        notify(self, [BROKER], Outline(plan.stacks))
        return self.finish({"plan": plan})


class BrokerSite(SiteActor):
    """A site, all of whose data leaves hashed or masked."""

    hub = BROKER

    @state
    async def start(self) -> Next:
        await self.introduce()
        return self.agree_secret

    @state
    async def agree_secret(self) -> Next:
        """The first site mixes everybody's randomness, on links that don't touch the broker."""
        # The seed lets a run replay. The table keeps the secret from one who has only the seed.
        self.entropy = self.stream("secret").randbytes(32) + self.attrs["site"].content_digest()
        randomness = derive(self.entropy, "contribution")
        first, *others = self.plan.sites
        if self.id == first:
            calls = await self.calls.gather(Contribution, others)
            key = derive(randomness + b"".join(call.question.randomness for call in calls))
            for call in calls:
                call.reply(SharedSecret(key))
        else:
            key = (await self.ask([first], Contribution(randomness)))[0].key
        self.secret = Secret(key)
        self.sums_asked: Counter[int | None] = Counter()
        return self.hash_keys

    @state
    async def hash_keys(self) -> Next:
        """Rows without a key stay at home, and the others go in an order of the site's own."""
        rows = shuffled(derive(self.entropy, "rows"), len(self.table))
        for name in self.stack.keys:
            rows = rows[~self.table.column(name).missing[rows]]
        keys = dict(zip(self.stack.keys, self.key_texts(), strict=True))
        while isinstance((call := await self.calls.take((AskTokens, Matches))).question, AskTokens):
            links = _links(self.stack, call.question.by_column)
            tokens = (self.secret.tokens(link, [keys[name] for name in link]) for link in links)
            call.reply(Tokens(len(rows), tuple(each.take(rows, axis=0) for each in tokens)))
        self.matches, self.candidates = call.question, rows
        return self.fit_grid

    @state
    async def fit_grid(self) -> Next:
        await self.place_rows(self.matches, self.candidates)
        notify(self, [BROKER], Ready())
        return self.share

    async def add_up(self, part: Summed, over_all: bool) -> Summed:
        """Neither the terms nor their total mean anything to the broker."""
        group, stack = (
            (self.plan.sites, None) if over_all else (self.stack.sites, self.stack_number)
        )
        self.sums_asked[stack] += 1
        purpose = "sum", stack, self.sums_asked[stack]
        number = group.index(str(self.id))
        masked: Any = part + self.secret.mask(part, purpose, number, number + 1)
        total: Any = await super().add_up(masked, over_all)
        return total - self.secret.mask(part, purpose, 0, len(group))  # type: ignore[no-any-return]

    @state
    async def share(self) -> Next:
        """The site's columns times its rows of the rotation: all shares add up to the points."""
        call = await self.calls.take(AskShare)
        placement, sites = self.placement, self.plan.sites
        order = self.secret.permutation(len(placement.complete))
        order = order[placement.complete[order]]
        extreme = placement.extreme[order]
        self.order = np.concatenate([order[~extreme], order[extreme]])
        point_of_slot = np.empty(len(placement.complete), np.intp)
        point_of_slot[self.order] = np.arange(len(order))

        dimensions = len(placement.coordinates)
        rotation = self.secret.rotation(dimensions)[placement.own]
        own = np.empty((len(placement.slots), dimensions + 1), np.uint64)
        own.view(np.int64)[:, :-1] = np.rint(placement.cells.T @ (rotation * FIXED_POINT))
        own[:, -1] = placement.ties
        words = np.zeros((len(order), dimensions + 1), np.uint64)
        words[point_of_slot[placement.slots]] = own
        number = sites.index(str(self.id))
        words += self.secret.mask(words, "share", number, (number + 1) % len(sites))
        call.reply(Share(words, int(extreme.sum())))
        return self.await_labels

    @state
    async def await_labels(self) -> Next:
        return self.finish(self.labelled(await self.calls.take(Labels)))


class Broker(Hub):
    """It holds no data, and never learns the sites' secret."""

    @state
    async def start(self) -> Next:
        self.stacks = (await self.calls.take(Outline)).question.stacks
        return self.join

    @state
    async def join(self) -> Next:
        relations = await self._relations(by_column=False)
        if is_doubtful(relations, self.params):
            relations = await self._relations(by_column=True)
        join = checked_join(relations, self.params)
        # In the join's own order, neighbouring slots would tell a site which rows share a key.
        slots = shuffled(self.rng.randbytes(32), join.size)
        self.send_matches([rows[slots] for rows in join.rows()], self.sizes)
        return self.add

    async def _relations(self, by_column: bool) -> list[Relation]:
        replies = dict(
            zip(self.sites, await self.ask(self.sites, AskTokens(by_column)), strict=True)
        )
        self.sizes = {site: reply.count for site, reply in replies.items()}
        keys = [
            {
                link: _as_arrow(np.concatenate([replies[site].tokens[n] for site in stack.sites]))
                for n, link in enumerate(_links(stack, by_column))
            }
            for stack in self.stacks
        ]
        return encode(self.stacks, self.sizes, keys)

    @state
    async def add(self) -> Next:
        await self.add_sums()
        return self.cluster

    @state
    async def cluster(self) -> Next:
        from algorithms.ddbc.clustering import Points

        # One share at a time, so that memory doesn't grow with the number of sites.
        words: Any = np.uint64(0)
        for site in self.sites:
            (share,) = await self.ask([site], AskShare())
            words = words + share.words
        points = Points(words[:, :-1].view(np.int64) / FIXED_POINT, words[:, -1].copy())
        extreme = np.arange(len(words)) >= len(words) - share.extreme
        del words, share
        self.clustering = cluster_space(points, extreme, self.params)
        return self.announce


def _links(stack: Stack, by_column: bool) -> tuple[Link, ...]:
    return tuple((name,) for name in stack.keys) if by_column else stack.links


def _as_arrow(tokens: Words) -> Any:
    return pa.Array.from_buffers(pa.binary(BLOCK), len(tokens), [None, pa.py_buffer(tokens)])
