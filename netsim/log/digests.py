"""Digests that let runs be compared, and that are no help in guessing a secret.

A plain hash of a small secret is undone by trying every value. So each digest is keyed by the
content of all the run's inputs. Whoever can work out the key could as well rerun the simulation.
"""

from __future__ import annotations

import hashlib
import hmac
import os
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from pydantic import BaseModel

from netsim.engine.observer import RoundTraffic, Senders, Sent
from netsim.engine.payload import type_name
from netsim.log.payloads import Renderer

if TYPE_CHECKING:
    from netsim.simulation import Simulation

_MOST_CHECKPOINTS = 256


def _content(value: Any) -> Any:
    """What MessagePack can encode of an object that it does not know."""
    if isinstance(value, np.ndarray | np.generic):
        data = value.tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).digest()
        return value.dtype.str, value.shape, data
    if isinstance(value, Path):
        if not value.is_file():
            return str(value)
        with value.open("rb") as file:
            # Prefixed, since the summary shows the file's plain hash.
            return hashlib.file_digest(file, lambda: hashlib.sha256(b"netsim key")).digest()
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, BaseModel):
        # A default written as 3 comes back from the run's scenario as 3.0.
        fields = (getattr(value, name) for name in type(value).model_fields)
        return [int(x) if type(x) is float and x.is_integer() else x for x in fields]
    if hasattr(value, "content_digest"):
        return value.content_digest()
    return vars(value) if hasattr(value, "__dict__") else value.__reduce_ex__(2)[1:3]


def _checksum(value: Any) -> Any:
    """Stands in for an array in the traffic. SHA-256 would take longer than sending it."""
    if type(value) is np.ndarray:
        return value.dtype.str, value.shape, zlib.crc32(value.tobytes())
    return float(value) if isinstance(value, np.floating) else str(value)


_encode = msgspec.msgpack.Encoder(enc_hook=_checksum).encode
_encode_sorted = msgspec.msgpack.Encoder(enc_hook=_content, order="deterministic").encode


def _encode_any(value: Any) -> bytes:
    """Goes into whatever holds a huge integer, broken text, or keys that can't be sorted."""
    with suppress(TypeError, ValueError, OverflowError):
        return _encode_sorted(value)
    if isinstance(value, int | str):
        return _encode(ascii(hex(value) if isinstance(value, int) else value))
    if isinstance(value, set | frozenset):
        return _encode(sorted(map(_encode_any, value)))
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return _encode(list(map(_encode_any, value)))
    return _encode_any(_content(value))


class Key:
    def __init__(self, simulation: Simulation) -> None:
        network = simulation.network
        self._inputs = (
            str(simulation.seed),
            simulation.protocol.params,
            (network.ids, network.starts, network.targets, network.weights, dict(network.attrs)),
            simulation.sites,
        )

    @cached_property
    def _secret(self) -> bytes:
        try:
            return hashlib.sha256(_encode_any(self._inputs)).digest()
        except (TypeError, RecursionError, OSError):
            # A key that left this input out would not protect it.
            return os.urandom(32)

    def digest(self, content: bytes) -> str:
        return hmac.digest(self._secret, content, "sha256")[:16].hex()


class Fingerprint:
    """A running hash of all traffic, noted at evenly spaced rounds and at the last."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self._patterns: dict[Senders, bytes] = {}
        self._last_columns: tuple[list[Any], ...] = ()
        self._last_pattern = b""
        self._checkpoints: list[tuple[int, bytes]] = []
        self._stride = 1
        self._count = 0
        self._round = -1

    def add(self, traffic: RoundTraffic) -> None:
        update = self._hash.update
        self._round = traffic.round
        update(b"round %d" % traffic.round)
        if traffic.sent.senders:
            self._add_sent(traffic.sent)
        known, self._patterns = self._patterns, {}
        for senders, values in traffic.iterated:
            pattern = self._patterns[senders] = known.get(senders) or _hashed(
                senders.positions, senders.states, senders.targets
            )
            update(pattern + zlib.crc32(values.tobytes()).to_bytes(4))
        self._count += 1
        if self._count % self._stride == 0:
            self._checkpoints.append((traffic.round, self._hash.digest()))
            if len(self._checkpoints) == _MOST_CHECKPOINTS:
                self._checkpoints = self._checkpoints[1::2]
                self._stride *= 2

    def _add_sent(self, sent: Sent) -> None:
        columns = sent.senders, sent.states, sent.targets, sent.types
        if columns != self._last_columns:
            names = {kind: type_name(kind) for kind in set(sent.types)}
            self._last_columns = columns
            self._last_pattern = _hashed(*columns[:3], list(map(names.__getitem__, sent.types)))
        self._hash.update(self._last_pattern)
        try:
            self._hash.update(_encode(sent.payloads))
        except (OverflowError, UnicodeEncodeError):
            self._hash.update(Renderer().text(sent.payloads))
        # Links that happened to be perfect, or were made so by resending, leave no mark.
        if (copies := sent.copies) and (
            copies.fate.any() or (copies.delivered != self._round + 1).any()
        ):
            self._hash.update(_hashed(copies.fate, copies.delivered))

    def checkpoints(self, key: Key) -> list[tuple[int, str]]:
        noted = dict(self._checkpoints) | {self._round: self._hash.digest()}
        return [(round, key.digest(digest)) for round, digest in noted.items() if round >= 0]


def _hashed(*parts: Any) -> bytes:
    return hashlib.sha256(_encode(parts)).digest()
