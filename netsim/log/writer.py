"""The observer that streams a run's messages to a Parquet file."""

from __future__ import annotations

import math
from collections import Counter, deque
from contextlib import suppress
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from netsim.engine.observer import Observer, RoundTraffic
from netsim.log.contents import Contents
from netsim.log.digests import Fingerprint, Key
from netsim.log.focus import Focus
from netsim.log.format import METADATA_KEY, Coverage
from netsim.log.rows import SCHEMA, RowBuilder
from netsim.log.settings import LogSettings

if TYPE_CHECKING:
    from netsim.run import Run
    from netsim.simulation import Simulation

_BATCH_MEMORY = 32_000_000
_TAIL_MEMORY = 64_000_000
_TAIL_ROWS = 250_000
_FIRST_CONTENT = SCHEMA.get_field_index("payload")
_REPEATING = ["sender", "receivers", "state", "type", "fate"] + [
    f"copies.list.element.{name}" for name in ("receiver", "fate", "delivered", "attempts", "acks")
]
# Not `vector`: its floats hardly shrink, and trying would take a quarter of the time to write them.
_COMPRESSED = [
    *_REPEATING,
    *("round", "delivered", "bytes", "payload", "value", "copies.list.element.extra"),
]


class _Held(msgspec.Struct, gc=False):
    """A round that is not yet written."""

    traffic: RoundTraffic
    rows: int
    memory: int
    """Roughly the bytes that holding and then converting it takes."""


def _held(traffic: RoundTraffic) -> _Held:
    sent = traffic.sent
    rows, memory = len(sent.senders), 1000
    if rows:
        per_copy = 80 if sent.copies else 8
        memory += 200 * rows + 4 * sum(sent.sizes) + per_copy * sum(map(len, sent.targets))
    for _, values in traffic.iterated:
        rows += len(values)
        memory += 48 * len(values) + 2 * values.nbytes
    return _Held(traffic, rows, memory)


class LogWriter(Observer):
    """Stores whole rounds up to the limit, and after it the run's last rounds.

    Parquet is unreadable until it is closed, so the file has another name until then.
    """

    coverage: Coverage
    """Set when the run has ended."""

    def __init__(self, path: str | PathLike[str], settings: LogSettings | None = None) -> None:
        self.path = Path(path)
        self._partial = self.path.with_name(f"{self.path.name}.partial")
        self._settings = settings = settings or LogSettings()
        self._limit = math.inf if settings.limit is None else settings.limit
        self._most_bytes = (settings.megabytes or math.inf) * 1e6
        first, last = settings.rounds or (0, None)
        self._first, self._last = first, math.inf if last is None else last
        self._batch_limit = min(_BATCH_MEMORY, self._most_bytes)
        self._fingerprint = Fingerprint()
        self._file: pq.ParquetWriter | None = None
        self._round = 0
        self._rows = self._messages = self._bytes = 0
        self._batch: list[RoundTraffic] = []
        self._batch_memory = 0
        self._full = False
        self._tail: deque[_Held] = deque()
        self._tail_rows = self._tail_memory = 0
        self._gaps: dict[str, list[int]] = {}

    def started(self, simulation: Simulation) -> None:
        ids = [str(id) for id in simulation.network.ids]
        actors = self._settings.actors
        self._focus = None if actors is None else Focus(actors, ids)
        self._key = Key(simulation)
        self._builder = RowBuilder(ids, Contents(self._settings, self._key))

    def round_ended(self, traffic: RoundTraffic) -> None:
        self._round = round = traffic.round
        if not traffic.sent.senders and not traffic.iterated:
            return
        self._fingerprint.add(traffic)
        if not self._first <= round <= self._last:
            self._skip("before" if round < self._first else "after", round)
            return
        held = _held(self._focus.part_of(traffic) if self._focus else traffic)
        if not held.rows:
            return
        if self._rows + held.rows > self._limit or self._bytes > self._most_bytes:
            self._full = True
        if self._full:
            self._remember(held)
        else:
            self._store(held)

    def ended(self, run: Run) -> None:
        for held in self._tail:
            self._store(held)
        self._tail.clear()
        self._flush()
        self.coverage = Coverage(
            rows=self._rows,
            messages=self._messages,
            last_round=self._round,
            missing=_merged(self._gaps, touching=not self._rows),
            actors=self._settings.actors,
            payloads=self._settings.payloads,
            secrets=self._settings.secrets,
            resends="retries" in run.faults or "acknowledgements" in run.faults,
            key=self._key.digest(b"which key"),
            fingerprints=self._fingerprint.checkpoints(self._key),
        )
        file = self._open(SCHEMA)
        file.add_key_value_metadata({METADATA_KEY: msgspec.json.encode(self.coverage)})
        file.close()
        self._partial.replace(self.path)

    def abandon(self) -> None:
        """Remove the unfinished file, as after a full disk."""
        if self._file:
            with suppress(OSError):
                self._file.close()
        self._partial.unlink(missing_ok=True)

    def _skip(self, reason: str, round: int) -> None:
        self._gaps.setdefault(reason, [round, round])[1] = round

    def _remember(self, held: _Held) -> None:
        """The newest round may exceed the tail's share, so that a failure's last round is kept."""
        tail = self._tail
        tail.append(held)
        self._tail_rows += held.rows
        self._tail_memory += held.memory
        while tail and (
            len(tail) > self._settings.last_rounds
            or self._tail_rows > self._limit
            or (
                len(tail) > 1 and (self._tail_rows > _TAIL_ROWS or self._tail_memory > _TAIL_MEMORY)
            )
        ):
            oldest = tail.popleft()
            self._tail_rows -= oldest.rows
            self._tail_memory -= oldest.memory
            self._skip("limit", oldest.traffic.round)

    def _store(self, held: _Held) -> None:
        self._batch.append(held.traffic)
        self._rows += held.rows
        self._batch_memory += held.memory
        if self._batch_memory >= self._batch_limit:
            self._flush()

    def _flush(self) -> None:
        batch, self._batch, self._batch_memory = self._batch, [], 0
        if batch:
            table = self._builder.table(batch)
            self._messages += _messages_in(batch)
            self._bytes += sum(column.nbytes for column in table.columns[_FIRST_CONTENT:])
            self._open(table.schema).write_table(table, row_group_size=len(table))

    def _open(self, schema: pa.Schema) -> pq.ParquetWriter:
        if self._file is None:
            self._file = pq.ParquetWriter(
                self._partial,
                schema,
                compression=dict.fromkeys(_COMPRESSED, "lz4"),
                use_dictionary=_REPEATING,
                dictionary_pagesize_limit=2**30,
                write_statistics=["round"],
                write_batch_size=16_384,
                # Without Arrow's own schema, pandas and polars read plain text, not categories.
                store_schema=False,
            )
        return self._file


def _messages_in(batch: list[RoundTraffic]) -> int:
    sent = chain.from_iterable(traffic.sent.targets for traffic in batch)
    groups = Counter(block.senders for traffic in batch for block in traffic.iterated)
    iterated = (times * sum(map(len, group.targets)) for group, times in groups.items())
    return sum(map(len, sent)) + sum(iterated)


def _merged(gaps: dict[str, list[int]], touching: bool) -> list[tuple[int, int]]:
    spans = sorted((first, last) for first, last in gaps.values())
    return [(spans[0][0], spans[-1][1])] if spans and touching else spans
