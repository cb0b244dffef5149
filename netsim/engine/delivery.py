"""Sorting a round's mail into inboxes."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any

from netsim.engine.inbox import Inbox
from netsim.engine.network import Id
from netsim.engine.node import Node
from netsim.engine.payload import Freezer
from netsim.engine.transport import Mail

Pick = Callable[[list[Any]], Sequence[Any]]


class Sorter:
    """Many protocols send along the same links round after round. Once a pattern repeats, each
    receiver's places in it are kept, and its inbox is picked out in one call."""

    def __init__(self, nodes: list[Node], ids: list[Id]) -> None:
        self._nodes = nodes
        self._ids = ids
        self._open: list[Inbox | None] = [None] * len(nodes)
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

    def _sort(self, mail: Mail, items: Iterable[Any]) -> tuple[list[Node], list[Inbox]]:
        open_inboxes = self._open
        positions = []
        senders = map(self._ids.__getitem__, mail.senders)
        for sender, targets, item in zip(senders, mail.targets, items, strict=True):
            for target in targets:
                inbox = open_inboxes[target]
                if inbox is None:
                    inbox = open_inboxes[target] = Inbox()
                    inbox._senders = [sender]
                    inbox.payloads = [item]
                    positions.append(target)
                else:
                    inbox._senders.append(sender)  # type: ignore[attr-defined]
                    inbox.payloads.append(item)
        positions.sort()
        inboxes: list[Any] = list(map(open_inboxes.__getitem__, positions))
        for position in positions:
            open_inboxes[position] = None
        return list(map(self._nodes.__getitem__, positions)), inboxes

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
