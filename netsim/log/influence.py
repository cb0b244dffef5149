"""The earliest chain of messages from one actor to another."""

from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc


class Hop(NamedTuple):
    round: int
    delivered: int
    sender: str
    receiver: str
    send: int


def earliest_chain(batches: Iterable[pa.RecordBatch], source: str, target: str) -> list[Hop]:
    """`batches` has delivered messages with the fields of `Hop`, in order of sending.

    An actor can pass on in round r what arrived in round r, so one pass in that order is enough.
    """
    first_news = {source: Hop(-1, -1, source, source, -1)}
    for batch in batches:
        if not len(batch):
            continue
        now = batch["round"][0].as_py()
        if target in first_news and first_news[target].delivered <= now + 1:
            break
        settled = [actor for actor, hop in first_news.items() if hop.delivered <= now + 1]
        batch = batch.filter(pc.invert(pc.is_in(batch["receiver"], pa.array(settled))))
        if not pc.any(pc.is_in(batch["sender"], pa.array(first_news))).as_py():
            continue
        for hop in zip(*batch.to_pydict().values(), strict=True):
            round, delivered, sender, receiver, _ = hop
            heard, known = first_news.get(sender), first_news.get(receiver)
            if heard and heard.delivered <= round and (not known or delivered < known.delivered):
                first_news[receiver] = Hop._make(hop)
    chain = []
    while target in first_news and target != source:
        chain.append(first_news[target])
        target = chain[-1].sender
    return chain[::-1]
