"""Many rounds of traffic as one Arrow table, built a column at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain, dropwhile
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from netsim.engine.observer import Copies, Fate, RoundTraffic, Senders
from netsim.engine.payload import Term, type_name
from netsim.log.columns import blank, coded, joined, lists
from netsim.log.contents import VECTOR, Contents
from netsim.log.format import FATES
from netsim.tables.arrays import from_numpy

_TEXT = pa.dictionary(pa.int32(), pa.string())
_COPY = pa.struct(
    [
        pa.field("receiver", _TEXT, nullable=False),
        pa.field("fate", _TEXT, nullable=False),
        ("delivered", pa.int64()),
        pa.field("extra", pa.bool_(), nullable=False),
        ("attempts", pa.int64()),
        ("acks", pa.int64()),
    ]
)
_COPIES = pa.field("copies", pa.list_(pa.field("element", _COPY, nullable=False)))
SCHEMA = pa.schema(
    [
        pa.field("round", pa.int64(), nullable=False),
        ("delivered", pa.int64()),
        pa.field("sender", _TEXT, nullable=False),
        pa.field("receivers", _TEXT, nullable=False),
        pa.field("state", _TEXT, nullable=False),
        pa.field("type", _TEXT, nullable=False),
        pa.field("bytes", pa.int64(), nullable=False),
        ("fate", _TEXT),
        ("payload", pa.large_string()),
        ("value", pa.float64()),
        ("vector", VECTOR),
    ]
)
_FATES = [fate.encode() for fate in FATES]
_MOST_REMEMBERED = 32_000_000
"""Bytes of receivers' texts that are kept from one batch to the next."""

Headers = Sequence[NDArray[Any]]
"""For some rows: the codes of sender, receivers, state and type, and the bytes."""


class _Vocabulary(dict[Any, int]):
    """Numbers the distinct values of a column, so that each is turned into text only once."""

    def __init__(self, spell: Callable[[Any], str]) -> None:
        self._spell = spell
        self.texts: list[bytes] = []
        self.size = 0

    def __missing__(self, value: Any) -> int:
        code = self[value] = len(self.texts)
        text = self._spell(value).encode(errors="backslashreplace")
        self.texts.append(text)
        self.size += len(text) + 150
        return code

    def codes(self, values: list[Any]) -> NDArray[np.int32]:
        return np.fromiter(map(self.__getitem__, values), np.int32, len(values))


class RowBuilder:
    def __init__(self, ids: list[str], contents: Contents) -> None:
        self._ids = [id.encode(errors="backslashreplace") for id in ids]
        self._quoted = [msgspec.json.encode(id.decode()).decode() for id in self._ids]
        self._contents = contents
        self._receivers = _Vocabulary(self._spell_receivers)
        self._states = _Vocabulary(str)
        self._types = _Vocabulary(type_name)
        self._steady: tuple[list[Senders], list[pa.Array]] = [], []

    def _spell_receivers(self, targets: tuple[int, ...]) -> str:
        return f"[{','.join(map(self._quoted.__getitem__, targets))}]"

    def table(self, batch: list[RoundTraffic]) -> pa.Table:
        """In order of round and sender, with an actor's iteration term after its other sends."""
        if self._receivers.size > _MOST_REMEMBERED:
            self._receivers = _Vocabulary(self._spell_receivers)
        sends = [traffic.sent for traffic in batch if traffic.sent.senders]
        blocks = [block for traffic in batch for block in traffic.iterated]
        rounds = np.repeat(
            [traffic.round for traffic in batch if traffic.sent.senders]
            + [traffic.round for traffic in batch for _ in traffic.iterated],
            [len(sent.senders) for sent in sends] + [len(block.values) for block in blocks],
        )

        def gathered(name: str) -> list[Any]:
            return list(chain.from_iterable(map(attrgetter(name), sends)))

        targets = gathered("targets")
        posted = (
            np.array(gathered("senders"), np.int32),
            self._receivers.codes(targets),
            self._states.codes(gathered("states")),
            self._types.codes(gathered("types")),
            np.array(gathered("sizes"), np.int64),
        )
        contents = self._contents.columns(
            gathered("payloads"),
            kinds=[(kind, posted[3] == code) for kind, code in self._types.items()],
            sizes=posted[4],
            origins=(rounds, posted[0], targets),
            blocks=blocks,
        )
        groups = [block.senders for block in blocks]
        if not _in_order(batch):
            headers = self._headers(posted, groups)
            order = np.argsort(rounds * len(self._ids) + headers[0], kind="stable")
            rounds, arrays = rounds[order], self._spelled([column[order] for column in headers])
            contents = [_reordered(column, order) for column in contents]
        elif sends:
            arrays = self._spelled(self._headers(posted, groups))
        else:  # A long iteration gives the same columns batch after batch.
            if groups != self._steady[0]:
                self._steady = groups, self._spelled(self._headers(posted, groups))
            arrays = self._steady[1]

        # Faulty links give the fates of all their messages, and carry no iterated blocks.
        copies = [sent.copies for sent in sends if sent.copies]
        delivered, fates, *each_copy = self._fates(copies) if copies else _next_round(rounds)
        arrays = [from_numpy(rounds), delivered, *arrays, fates, *contents, *each_copy]
        return pa.Table.from_arrays(arrays, schema=SCHEMA.append(_COPIES) if copies else SCHEMA)

    def _headers(self, posted: Headers, groups: list[Senders]) -> Headers:
        patterns = {group: self._pattern(group) for group in dict.fromkeys(groups)}
        return list(map(joined, zip(posted, *map(patterns.__getitem__, groups), strict=True)))

    def _spelled(self, headers: Headers) -> list[pa.Array]:
        *codes, sizes = headers
        words = self._ids, self._receivers.texts, self._states.texts, self._types.texts
        return [*map(coded, codes, words), from_numpy(sizes)]

    def _pattern(self, senders: Senders) -> Headers:
        count = len(senders.states)
        return (
            senders.positions.astype(np.int32),
            self._receivers.codes(senders.targets),
            self._states.codes(senders.states),
            np.full(count, self._types[Term], np.int32),
            np.full(count, senders.size),
        )

    def _fates(self, rounds: list[Copies]) -> list[pa.Array]:
        """Each send's round of arrival and fate where all its copies agree, and the copies."""
        counts = np.concatenate([np.bincount(copies.message) for copies in rounds])
        starts = np.cumsum(counts) - counts
        _, receivers, fates, delivered, *resent = map(_joined, zip(*rounds, strict=True))
        extra = np.diff(receivers, prepend=-1) == 0
        extra[starts] = False
        fields = [
            coded(receivers, self._ids),
            coded(fates, _FATES),
            from_numpy(delivered, delivered >= 0),
            from_numpy(extra),
            *(pa.nulls(len(fates), pa.int64()) if n is None else from_numpy(n) for n in resent),
        ]

        def agree(values: Any) -> Any:
            return np.minimum.reduceat(values, starts) == np.maximum.reduceat(values, starts)

        return [
            from_numpy(delivered[starts], agree(delivered) & (delivered[starts] >= 0)),
            coded(fates[starts], _FATES, agree(fates)),
            lists(_COPIES.type, counts, pa.StructArray.from_arrays(fields, fields=list(_COPY))),
        ]


def _in_order(batch: list[RoundTraffic]) -> bool:
    """Whether all sends followed by all blocks are in order of round and sender already."""
    from_first_block = dropwhile(lambda traffic: not traffic.iterated, batch)
    return all(len(each.iterated) == 1 and not each.sent.senders for each in from_first_block)


def _next_round(rounds: NDArray[np.int64]) -> list[pa.Array]:
    delivered = np.add(rounds, 1, out=blank(len(rounds), np.int64))
    return [from_numpy(delivered), _all_delivered(len(rounds))]


@lru_cache(1)
def _all_delivered(count: int) -> pa.Array:
    return coded(np.full(count, Fate.DELIVERED, np.int32), _FATES)


def _joined(arrays: Iterable[Any]) -> Any:
    present = [array for array in arrays if array is not None]
    return np.concatenate(present) if present else None


def _reordered(column: pa.Array, order: NDArray[np.intp]) -> pa.Array:
    return column if column.null_count == len(column) else column.take(from_numpy(order))
