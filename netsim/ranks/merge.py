"""Joining the ranks' reports of a round into the one that a single process would give."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from netsim.engine.host import Report
from netsim.engine.network import Id
from netsim.engine.observer import Copies, Iterated, RoundTraffic, Senders, Sent
from netsim.engine.payload import Freezer


def merged(reports: list[Report], index: Mapping[Id, int]) -> Report:
    failures = [report.failure for report in reports if report.failure]
    events = chain.from_iterable(report.events for report in reports)
    rounds = [report.next_round for report in reports if report.next_round is not None]
    blocks = defaultdict(list)
    for report in reports:
        for block in report.traffic.iterated:
            blocks[block.senders.cohort].append(block)
    return Report(
        active=any(report.active for report in reports),
        next_round=min(rounds, default=None),
        live=sum(report.live for report in reports),
        messages=sum(report.messages for report in reports),
        lag=max(report.lag for report in reports),
        failure=min(failures, key=lambda f: (f.of_links, index[f.actor]), default=None),
        events=sorted(events, key=lambda event: index[event.actor]),
        traffic=RoundTraffic(
            reports[0].traffic.round,
            _merged_sends([report.traffic.sent for report in reports]),
            [_merged_block(blocks[cohort]) for cohort in sorted(blocks)],
        ),
    )


def _in_order(parts: list[Any], field: str, order: list[int]) -> list[Any]:
    joined = list(chain.from_iterable(getattr(part, field) for part in parts))
    return list(map(joined.__getitem__, order))


def _merged_sends(parts: list[Sent]) -> Sent:
    senders = np.fromiter(chain.from_iterable(part.senders for part in parts), np.int64)
    order = np.argsort(senders, kind="stable")
    fields = "senders", "states", "targets", "payloads", "types", "sizes"
    columns: Any = (_in_order(parts, field, order.tolist()) for field in fields)
    sent = Sent(*columns)
    sent.payloads = Freezer().snapshot(sent.payloads)

    offsets = np.cumsum([0] + [len(part.senders) for part in parts])
    new_place = np.argsort(order)
    copies = [
        part.copies._replace(message=new_place[part.copies.message + offset])
        for part, offset in zip(parts, offsets, strict=False)
        if part.copies is not None
    ]
    if copies:
        by_message = np.argsort(np.concatenate([each.message for each in copies]), kind="stable")
        sent.copies = Copies._make(
            None if arrays[0] is None else np.concatenate(arrays)[by_message]
            for arrays in zip(*copies, strict=True)
        )
    return sent


def _merged_block(blocks: list[Iterated]) -> Iterated:
    parts = [block.senders for block in blocks]
    positions = np.concatenate([part.positions for part in parts])
    order = np.argsort(positions)
    states, targets = (_in_order(parts, field, order.tolist()) for field in ("states", "targets"))
    senders = Senders(parts[0].cohort, positions[order], states, targets, parts[0].size)
    return Iterated(senders, np.concatenate([block.values for block in blocks])[order])
