"""Keyed hashes and random words for whole columns. All of them are AES, which does a million
rows in one call where HMAC would need a million calls."""

from typing import Any

import numpy as np
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from numpy.typing import NDArray

from algorithms.ddbc.data.arrays import Words

BLOCK = 16


def derive(secret: bytes, *purpose: object) -> bytes:
    """A key for one purpose, which says nothing about the secret or its other keys."""
    return HKDF(hashes.SHA256(), 32, None, repr(purpose).encode()).derive(secret)


def random_bytes(key: bytes, count: int) -> bytes:
    return Cipher(algorithms.AES(key), modes.CTR(bytes(BLOCK))).encryptor().update(bytes(count))


def random_words(key: bytes, count: int) -> Words:
    return np.frombuffer(random_bytes(key, 8 * count), "<u8")


def scramble(key: bytes, values: NDArray[Any]) -> Words:
    """A 64-bit keyed hash of each 64-bit value."""
    blocks = np.zeros((len(values), 2), np.uint64)
    blocks[:, 0] = values.view(np.uint64)
    return _encrypt(key, blocks)[:, 0]


def cmac(key: bytes, texts: Any) -> Words:
    """AES-CMAC (RFC 4493) of each text in a pyarrow array, as two words a row."""
    offsets = np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)
    data = np.frombuffer(bytes(texts.buffers()[2] or b"") + bytes(BLOCK), np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(data, BLOCK)
    keep, finish = _last_block_masks(key)
    tags = np.zeros((len(texts), 2), np.uint64)
    rows, starts, left = np.arange(len(texts)), offsets[:-1], np.diff(offsets)
    while len(rows):
        case = np.minimum(left, BLOCK + 1)
        blocks = (windows[starts].view(np.uint64) & keep[case]) ^ finish[case]
        active = slice(None) if len(rows) == len(tags) else rows
        tags[active] = _encrypt(key, blocks ^ tags[active])
        more = left > BLOCK
        rows, starts, left = rows[more], starts[more] + BLOCK, left[more] - BLOCK
    return tags


def _last_block_masks(key: bytes) -> tuple[Words, Words]:
    """By the bytes left of a text, 17 for more than a block: what to keep, and what to XOR in."""
    subkeys = [int.from_bytes(_encrypt(key, np.zeros((1, 2), np.uint64)).tobytes())]
    for _ in range(2):
        subkeys.append((subkeys[-1] << 1) % 2**128 ^ 0x87 * (subkeys[-1] >> 127))
    padded = [subkeys[2] ^ 0x80 << 8 * (BLOCK - 1 - length) for length in range(BLOCK)]
    finish = b"".join(block.to_bytes(BLOCK) for block in [*padded, subkeys[1], 0])
    keep = np.uint8(255) * np.tri(BLOCK + 2, BLOCK, -1, np.uint8)
    return keep.view(np.uint64), np.frombuffer(finish, np.uint64).reshape(-1, 2)


def _encrypt(key: bytes, blocks: Words) -> Words:
    encryptor = Cipher(algorithms.AES(key), modes.ECB()).encryptor()
    encrypted = encryptor.update(blocks.reshape(-1).view(np.uint8).data)
    return np.frombuffer(encrypted, np.uint64).reshape(-1, 2)
