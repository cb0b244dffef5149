"""Swapping the mail that crosses between ranks. The rest never leaves its process."""

from bisect import bisect
from collections import defaultdict
from itertools import compress, count
from operator import itemgetter
from typing import Any

from netsim.engine.hosts import Exchange
from netsim.engine.network import Ints
from netsim.engine.payload import Freezer
from netsim.engine.transport import Mail
from netsim.ranks.crew import Crew

Split = list[tuple[int, dict[int, tuple[int, ...]]]]
"""The place of each send that crosses, and its targets by rank."""

_NO_MAIL = Mail([], [], [], False)


class RankExchange(Exchange):
    def __init__(self, crew: Crew, owner: Ints) -> None:
        self._crew = crew
        self._owner = memoryview(owner.astype("int32").tobytes()).cast("i")
        self._own = frozenset((owner == crew.rank).nonzero()[0].tolist())
        self._last: tuple[list[tuple[int, ...]], Split] = [], []

    def swap(self, mail: Mail | None) -> Mail | None:
        mail, crew = mail or _NO_MAIL, self._crew
        keys = mail.senders if mail.ranks is None else mail.ranks
        staying = mail.targets.copy()
        leaving: list[list[Any]] = [[] for _ in range(crew.size)]
        for place, by_rank in self._split(mail.targets):
            staying[place] = by_rank.get(crew.rank, ())
            for rank, targets in by_rank.items():
                if rank != crew.rank:
                    send = keys[place], mail.senders[place], targets, mail.payloads[place]
                    leaving[rank].append(send)
        crew.meet()
        parcels = crew.comm.alltoall([(sends, mail.late) for sends in leaving])

        # Pickling loses what makes an array read-only, so payloads are frozen again.
        freezer = Freezer()
        arrived = sorted((send for sends, _ in parcels for send in sends), key=itemgetter(0))
        arrived = [(*send[:3], freezer.snapshot(send[3])) for send in arrived]
        places = [bisect(keys, send[0]) for send in arrived]
        own: Any = mail.senders, staying, mail.payloads
        senders, all_targets, payloads = (
            _with_inserted(column, places, [send[field] for send in arrived])
            for field, column in enumerate(own, 1)
        )
        late = frozenset().union(*(late for _, late in parcels))
        mutable = mail.mutable or freezer.saw_mutable
        return Mail(senders, all_targets, payloads, mutable, late) if senders else None

    def _split(self, all_targets: list[tuple[int, ...]]) -> Split:
        if all_targets != self._last[0]:
            stays = map(self._own.issuperset, all_targets)
            crossing = compress(count(), map(False.__eq__, stays))
            self._last = all_targets, [(at, self._by_rank(all_targets[at])) for at in crossing]
        return self._last[1]

    def _by_rank(self, targets: tuple[int, ...]) -> dict[int, tuple[int, ...]]:
        grouped = defaultdict(list)
        for target in targets:
            grouped[self._owner[target]].append(target)
        return {rank: tuple(theirs) for rank, theirs in grouped.items()}


def _with_inserted(column: list[Any], places: list[int], items: list[Any]) -> list[Any]:
    merged, start = [], 0
    for place, item in zip(places, items, strict=True):
        merged += column[start:place]
        merged.append(item)
        start = place
    merged += column[start:]
    return merged
