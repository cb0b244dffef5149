"""A link layer below the round barrier, which resends each message until it is acknowledged.

The links keep their own time, in ticks. A round takes one tick on perfect links, and otherwise
lasts until its last acknowledgement is in. A sender tries again after the longest round trip that
delays allow, so no attempt overlaps the next.
"""

import numpy as np

from netsim.engine.failure import Failure
from netsim.engine.network import Ints
from netsim.engine.observer import Copies, Fate, Sent
from netsim.faults.cast import Cast
from netsim.faults.conditions import Conditions, Met
from netsim.faults.dice import between, happens
from netsim.faults.links import FaultyLinks, Wire
from netsim.faults.schedule import Schedule

MAX_ATTEMPTS = 10_000


class ReliableLinks(FaultyLinks):
    def __init__(self, conditions: Conditions, schedule: Schedule, cast: Cast) -> None:
        super().__init__(conditions, schedule, cast)
        self.shuffles = False
        self._timeout = 1 + 2 * conditions.ever("most_delay")

    def _fates(self, wire: Wire, met: Met, sent: Sent) -> tuple[Ints, Copies, Failure | None]:
        entry = np.arange(len(wire.key))
        down = self._schedule.is_down(wire.receiver, wire.round + 1)
        fate = np.select([self._cut_short(wire), down], [Fate.LOST, Fate.CRASHED], Fate.DELIVERED)
        attempts, acks = np.ones_like(entry), np.zeros_like(entry)
        stuck = self._resend(wire, np.flatnonzero(fate == Fate.DELIVERED), attempts, acks)

        self._counts["ticks"] = wire.round + 1 + self.lag
        self._counts["retries"] += int(attempts.sum()) - len(entry)
        self._counts["acknowledgements"] += int(acks.sum())
        failure = None
        if len(stuck):
            fate[stuck] = Fate.LOST
            problem = (
                f"the link to {self._ids[wire.receiver[stuck[0]]]!r} stays dead. `reliable` needs "
                f"a message and its acknowledgement to get through within {MAX_ATTEMPTS:,} "
                "attempts: lower the loss, or repair the partition."
            )
            failure = self._blame("dead link", problem, wire, stuck[0], sent)
        due = np.where(fate == Fate.DELIVERED, wire.round + 1, -1)
        return entry, Copies(wire.message, wire.receiver, fate, due, attempts, acks), failure

    def _resend(self, wire: Wire, waiting: Ints, attempts: Ints, acks: Ints) -> Ints:
        """Count attempts and acknowledgements, and return the entries that never got through."""
        first_tick = last_tick = wire.round + self.lag
        dead = []
        for attempt in range(MAX_ATTEMPTS):
            tick = first_tick + attempt * self._timeout
            senders, receivers, keys = (
                wire.sender[waiting],
                wire.receiver[waiting],
                wire.key[waiting],
            )
            there = self._conditions.at(tick, senders, receivers)
            back = self._conditions.at(tick, receivers, senders)
            attempts[waiting] = attempt + 1
            arrives = ~there.cut & ~happens(there.loss, keys, "loss", attempt)
            twice = arrives & happens(there.duplicate, keys, "duplicate", attempt)
            acks[waiting] += arrives.astype(np.int64) + twice
            answered = ~back.cut & (
                arrives & ~happens(back.loss, keys, "ack", attempt)
                | twice & ~happens(back.loss, keys, "second ack", attempt)
            )
            trip = between(there.least_delay, there.most_delay, keys, "delay", attempt)
            trip = trip + between(back.least_delay, back.most_delay, keys, "ack delay", attempt)
            last_tick = tick + int(trip[answered].max(initial=0))

            blocked = there.cut | back.cut | (there.loss == 1) | (back.loss == 1)
            for_good = blocked & (tick >= self._conditions.last_change)
            dead.append(waiting[for_good])
            waiting = waiting[~answered & ~for_good]
            if not len(waiting):
                break
        self.lag += last_tick - first_tick
        return np.sort(np.concatenate([*dead, waiting]))
