"""Links that come and go as a timed contact file says."""

import numpy as np

from netsim.engine.network import Network
from netsim.engine.world import World
from netsim.errors import InputError
from netsim.faults.settings import MAX_ROUND


class ContactReplayer(World):
    """Round 0 begins at the first contact. A link is there in every round that a contact of its
    pair overlaps, with the weight that it has in the network."""

    def __init__(self, network: Network, seconds_per_round: float) -> None:
        timeline = network.timeline
        if timeline is None or not len(timeline.time):
            raise InputError(
                "faults.replay_contacts: the topology has no timed contacts",
                remedy="Give it as `contacts: FILE`.",
            )
        begins = (timeline.time - timeline.time.min()) / seconds_per_round
        ends = np.ceil(begins + timeline.seconds / seconds_per_round - 1e-9)
        if ends.max() > MAX_ROUND:
            raise InputError(
                f"faults.replay_contacts: the contacts would last {ends.max():.3g} rounds",
                remedy="Raise seconds_per_round.",
            )
        lower, upper = np.sort([timeline.first, timeline.second], axis=0)
        rounds = np.concatenate([np.floor(begins + 1e-9), ends]).astype(np.int64)
        order = np.argsort(rounds, kind="stable")
        self._pairs = np.tile(lower * len(network) + upper, 2)[order]
        self._changes = np.repeat([1, -1], len(begins))[order]
        self._rounds, self._starts = np.unique(rounds[order], return_index=True)

    def _keeps_run_going(self) -> bool:
        return False

    async def run(self) -> None:
        scheduler, size = self._scheduler, len(self.network)
        lower, upper, weights = self.network.links()
        weight_of = dict(zip((lower * size + upper).tolist(), weights.tolist(), strict=True))
        contacts = dict.fromkeys(weight_of, 0)
        for position in range(size):
            scheduler.set_links(position, (), ())
        ends = [*self._starts[1:], len(self._pairs)]
        for round, start, end in zip(self._rounds.tolist(), self._starts, ends, strict=True):
            await self.sleep(round - self.round)
            pairs = self._pairs[start:end].tolist()
            was_linked = {pair: contacts[pair] > 0 for pair in pairs if pair in contacts}
            for pair, change in zip(pairs, self._changes[start:end].tolist(), strict=True):
                if pair in contacts:
                    contacts[pair] += change
            for pair, linked in was_linked.items():
                if linked != (contacts[pair] > 0):
                    a, b = divmod(pair, size)
                    scheduler.set_link(a, b, None if linked else weight_of[pair])
                    ids = [self.network.ids[a], self.network.ids[b]]
                    scheduler.record("fault", "unlink" if linked else "link", {"between": ids})
