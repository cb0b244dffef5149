"""Sorting a round's mail into inboxes."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from netsim.engine.inbox import Inbox
from netsim.engine.network import Id
from netsim.engine.node import Node
from netsim.engine.payload import Freezer
from netsim.engine.transport import Mail

Pick = Callable[[list[Any]], Sequence[Any]]

_MANY_SENDS = 500
"""Below this, numpy's overhead is more than it saves."""


class Sorter:
    """Many protocols send along the same links round after round. Once a pattern repeats, each
    receiver's places in it are kept, and its inbox is picked out in one call."""

    def __init__(self, nodes: list[Node], ids: list[Id]) -> None:
        self._nodes = nodes
        self._ids = ids
        self._id_array = np.fromiter(ids, object, len(ids))
        self._last: tuple[list[int], list[tuple[int, ...]]] = [], []
        self._picks: tuple[list[Node], list[tuple[Id, ...]], list[Pick]] | None = None

    def deliver(self, mail: Mail) -> list[Node]:
        """Add to each receiver's mail, and return the receivers."""
        payloads = mail.payloads
        if (mail.senders, mail.targets) != self._last:
            self._last, self._picks = (mail.senders, mail.targets), None
            receivers, inboxes = self._sort(mail, payloads)
        else:
            receivers, senders, picks = self._picks = self._picks or self._learn(mail)
            inboxes = []
            for their_senders, pick in zip(senders, picks, strict=True):
                inbox = Inbox()
                inbox._senders = their_senders
                inbox.payloads = [*pick(payloads)]
                inboxes.append(inbox)
        if mail.mutable:
            copy = Freezer().snapshot
            for inbox in inboxes:
                inbox.payloads = copy(inbox.payloads)
        for node, inbox in zip(receivers, inboxes, strict=True):
            if node.mail is None:
                node.mail = inbox
            else:
                node.add_mail(inbox)
        return receivers

    def _sort(self, mail: Mail, items: Sequence[Any]) -> tuple[list[Node], list[Inbox]]:
        sort = self._one_by_one if len(items) < _MANY_SENDS else self._all_at_once
        positions, inboxes = sort(mail, items)
        return list(map(self._nodes.__getitem__, positions)), inboxes

    def _one_by_one(self, mail: Mail, items: Sequence[Any]) -> tuple[list[int], list[Inbox]]:
        inboxes: dict[int, Inbox] = {}
        senders = map(self._ids.__getitem__, mail.senders)
        for sender, targets, item in zip(senders, mail.targets, items, strict=True):
            for target in targets:
                if (inbox := inboxes.get(target)) is None:
                    inboxes[target] = Inbox.of([sender], [item])
                else:
                    inbox._senders.append(sender)  # type: ignore[attr-defined]
                    inbox.payloads.append(item)
        positions = sorted(inboxes)
        return positions, list(map(inboxes.__getitem__, positions))

    def _all_at_once(self, mail: Mail, items: Sequence[Any]) -> tuple[list[int], list[Inbox]]:
        """Appending to thousands of inboxes in turn would miss the cache at every message."""
        count = len(items)
        sends = np.repeat(np.arange(count), np.fromiter(map(len, mail.targets), np.int64, count))
        targets = np.fromiter(chain.from_iterable(mail.targets), np.int64, len(sends))
        targets, sends = np.divmod(np.sort(targets * count + sends), count)
        senders = self._id_array[np.fromiter(mail.senders, np.int64, count)[sends]].tolist()
        payloads = np.fromiter(items, object, count)[sends].tolist()
        starts = np.flatnonzero(np.diff(targets, prepend=-1))
        inboxes = []
        for start, end in pairwise([*starts.tolist(), len(sends)]):
            inbox = Inbox()
            inbox._senders = senders[start:end]
            inbox.payloads = payloads[start:end]
            inboxes.append(inbox)
        return targets[starts].tolist(), inboxes

    def _learn(self, mail: Mail) -> tuple[list[Node], list[tuple[Id, ...]], list[Pick]]:
        receivers, inboxes = self._sort(mail, range(len(mail.senders)))
        senders = [
            node.neighbors if (theirs := tuple(inbox._senders)) == node.neighbors else theirs
            for node, inbox in zip(receivers, inboxes, strict=True)
        ]
        return receivers, senders, [_pick(inbox.payloads) for inbox in inboxes]


def _pick(places: list[int]) -> Pick:
    # For one place itemgetter would give the bare item.
    return itemgetter(*places) if len(places) > 1 else itemgetter(slice(places[0], places[0] + 1))
