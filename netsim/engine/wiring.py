"""The sparse matrix of actors that iterate together, and which of their terms it can carry.

A member is *inner* if every one of its targets is a member that lists it in turn, over perfect
links. The product stands in for an inner member's messages. The others' go by ordinary post.
"""

from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from netsim.engine.iteration import Row
from netsim.engine.network import Ints


class Wiring:
    def __init__(self, rows: list[Row], slots: Ints, perfect: bool, epoch: int) -> None:
        """`slots` is scratch space: -1 for every node, and left so."""
        self.rows = rows
        self.epoch = epoch
        size = len(rows)
        members = np.arange(size, dtype=np.int32)
        self.positions = np.array([row.node.position for row in rows])
        self.targets = [row.still_linked() for row in rows]

        # One entry per weight. Each row ends with the member's own, which is added last.
        lengths = np.array([len(row.targets) + 1 for row in rows])
        listed = chain.from_iterable((*row.targets, row.node.position) for row in rows)
        self.entry_sender = np.fromiter(listed, np.int32, lengths.sum())
        self.entry_member = np.repeat(members, lengths)
        self.entry_weight = np.frombuffer(b"".join([row.weights for row in rows]))
        self.degrees = lengths - 1
        slots[self.positions] = members
        columns = slots[self.entry_sender]
        slots[self.positions] = -1

        own = columns == self.entry_member
        inside = (columns >= 0) & ~own & perfect
        intact = np.array(list(map(len, self.targets))) == self.degrees
        mutual = np.zeros(len(columns), bool)
        mutual[inside] = _has_reverse(self.entry_member[inside], columns[inside], size)
        self.inner = perfect & intact & (self._per_member(mutual) == self.degrees)
        self.carried = own | (mutual & self.inner[columns])
        self.entry_column = columns.astype(np.int32)
        self._last_posted: tuple[bytes, tuple[csr_array, Ints]] | None = None

        carried_counts = self._per_member(self.carried)
        self.expects_post = bool((carried_counts < lengths).any())
        starts = np.concatenate([[0], np.cumsum(carried_counts)])
        entries = self.entry_weight[self.carried], columns[self.carried].astype(np.int32)
        self.matrix = csr_array((*entries, starts.astype(np.int32)), shape=(size, size))

    def _per_member(self, chosen: NDArray[np.bool_]) -> Ints:
        return np.bincount(self.entry_member[chosen], minlength=len(self.rows))

    def with_posted(self, members: Ints, senders: Ints) -> tuple[csr_array, Ints]:
        """The matrix with one more column for each term that came by post, and the members whose
        terms were not exactly those of their row."""
        pattern = members.tobytes() + senders.tobytes()
        if self._last_posted is None or self._last_posted[0] != pattern:
            self._last_posted = pattern, self._extended(members, senders)
        return self._last_posted[1]

    def _extended(self, members: Ints, senders: Ints) -> tuple[csr_array, Ints]:
        size = len(self.rows)
        span = int(max(self.entry_sender.max(), senders.max(initial=0))) + 2
        own = self.entry_column == self.entry_member
        keys = self.entry_member * np.int64(span) + np.where(own, span - 1, self.entry_sender)
        posted_keys = members * span + senders
        entry = np.searchsorted(keys, posted_keys)
        listed = keys[entry] == posted_keys
        arrivals = self.carried + np.bincount(entry[listed], minlength=len(keys))
        unclean = np.concatenate([self.entry_member[arrivals != 1], members[~listed]])

        # Sender order is entry order, so the sum is the same to the bit however a term travels.
        used = np.concatenate([np.flatnonzero(self.carried), entry[listed]])
        columns = np.concatenate([self.entry_column[self.carried], size + np.flatnonzero(listed)])
        order = np.argsort(used, kind="stable")
        starts = np.searchsorted(self.entry_member[used[order]], np.arange(size + 1))
        entries = self.entry_weight[used[order]], columns[order], starts
        return csr_array(entries, shape=(size, size + len(members))), unclean


def _has_reverse(members: NDArray[np.int32], columns: Ints, size: int) -> NDArray[np.bool_]:
    """For each pair, in ascending order, whether its reverse is a pair too."""
    pairs, reverses = members * np.int64(size) + columns, columns * size + members
    if np.array_equal(pairs, np.sort(reverses)):
        return np.ones(len(pairs), bool)
    return np.isin(reverses, pairs)
