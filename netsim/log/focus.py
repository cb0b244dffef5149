"""The part of a round's traffic that some actors send or are sent."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from netsim.engine.observer import Copies, Iterated, RoundTraffic, Senders, Sent
from netsim.log.strangers import refuse_strangers


class Focus:
    """A broadcast that reaches one of the actors is kept whole."""

    def __init__(self, actors: list[str], ids: list[str]) -> None:
        refuse_strangers(actors, ids, "log.actors")
        wanted = set(actors)
        self._positions = {position for position, id in enumerate(ids) if id in wanted}
        self._groups: dict[Senders, tuple[Senders, np.ndarray]] = {}

    def part_of(self, traffic: RoundTraffic) -> RoundTraffic:
        known = self._groups
        self._groups = {s: known.get(s) or self._group(s) for s, _ in traffic.iterated}
        blocks = [
            Iterated(senders, block.values[members])
            for block, (senders, members) in zip(
                traffic.iterated, self._groups.values(), strict=True
            )
            if len(members)
        ]
        return RoundTraffic(traffic.round, self._sends(traffic.sent), blocks)

    def _involved(self, senders: Iterable[int], targets: list[tuple[int, ...]]) -> list[bool]:
        chosen = self._positions
        return [
            sender in chosen or not chosen.isdisjoint(receivers)
            for sender, receivers in zip(senders, targets, strict=True)
        ]

    def _group(self, senders: Senders) -> tuple[Senders, np.ndarray]:
        kept = self._involved(senders.positions.tolist(), senders.targets)
        members = np.flatnonzero(kept)
        states, targets = [*compress(senders.states, kept)], [*compress(senders.targets, kept)]
        positions = senders.positions[members]
        return replace(senders, positions=positions, states=states, targets=targets), members

    def _sends(self, sent: Sent) -> Sent:
        kept = self._involved(sent.senders, sent.targets)
        columns = sent.senders, sent.states, sent.targets, sent.payloads, sent.types, sent.sizes
        part = Sent(*(list(compress(column, kept)) for column in columns))  # type: ignore[arg-type]
        if sent.copies:
            message, *others = sent.copies
            theirs = np.array(kept)[message]
            places = (np.cumsum(kept) - 1)[message[theirs]]
            part.copies = Copies._make([places, *(c if c is None else c[theirs] for c in others)])
        return part
