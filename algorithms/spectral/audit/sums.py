"""Masked subtotals whose masks a view can take off.

A subtotal opens when every seed that links its phones to the others is known. It also counts its
phones, which shows whether an attempt has worked.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from hashlib import shake_128
from typing import Any, NamedTuple

from algorithms.spectral.group import Floats
from netsim import Id
from netsim.audit import Letter, Member, View
from netsim.parts import Down, Echo, FixedPoint, Ready, Seed, Up

_MOST_SEEDS_TRIED = 8
_COUNT_BYTES = 8


class Opened(NamedTuple):
    senders: list[Id]
    """Some of the phones in it. The others lie below them in the tree."""
    phones: int
    total: Any


def latest(letters: Sequence[Letter], round: int) -> Letter | None:
    place = bisect_right(letters, round, key=lambda letter: letter.round)
    return letters[place - 1] if place else None


def decisions(member: Member, kind: type) -> list[Letter]:
    """One letter for each sum from which the root announced a value of this type."""
    downs = (each for each in member.letters(Down) if isinstance(each.payload.value, kind))
    return list({letter.payload.stamp: letter for letter in downs}.values())


class Opener:
    """Opens the subtotals that one member received, with the seeds of all members."""

    def __init__(self, view: View, member: Member) -> None:
        self._member, self._ids = member, view.ids
        self._own_seeds = member.sent(Seed)
        self._trees = member.letters(Ready)
        self._seeds: defaultdict[tuple[int, int], list[tuple[Id, Id, int, bytes]]]
        self._seeds = defaultdict(list)
        """By tree and round: the member, its partner, the member's sign and the seed."""
        for each in view.members:
            for round, _, partner, seed in each.sent(Seed):
                self._seeds[seed.stamp, round].append((each.id, partner, 1, seed.seed))
            for round, partner, _, seed in each.received(Seed):
                self._seeds[seed.stamp, round - 1].append((each.id, partner, -1, seed.seed))

    def tree_size(self, round: int) -> int:
        ready = latest(self._trees, round)
        return ready.payload.size if ready else 1

    def open(
        self,
        received: Sequence[Letter],
        passed_up: Sequence[Letter],
        number: Callable[[Any], int],
        pad: Callable[[bytes], int],
        count_bits: int,
    ) -> Iterator[Opened]:
        """Try each subtotal of one sum, and all together. `passed_up` are the members' own."""
        received = [letter for letter in received if letter.sender not in self._ids]
        agreed = received and latest(self._own_seeds, received[0].round)
        if not agreed:
            return
        seeds = self._seeds[agreed.payload.stamp, agreed.round]
        size, own = self.tree_size(agreed.round), self._member.id
        for letters in [*zip(received), *[received] * (len(received) > 1)]:
            senders = [letter.sender for letter in letters]
            total = sum(number(letter.payload) for letter in letters)
            total -= sum(number(up.payload) for up in passed_up if up.receiver in senders)
            total += sum(sign * pad(seed) for _, other, sign, seed in seeds if other in senders)
            # Any of the member's other partners may lie below the senders.
            attempts = [total]
            others = [
                (s, seed) for id, other, s, seed in seeds if id == own and other not in senders
            ]
            for sign, seed in others[:_MOST_SEEDS_TRIED]:
                mask = sign * pad(seed)
                attempts += [attempt + mask for attempt in attempts]
            for attempt in attempts:
                if 0 < (phones := attempt % 2**count_bits) < size:
                    yield Opened(senders, phones, attempt >> count_bits)
                    break


def opened_sums(
    view: View, member: Member, kind: type, numbers: FixedPoint
) -> Iterator[tuple[Letter, Opened]]:
    """The subtotals that open, of the `Masks.sum`s whose decision is of this type."""
    opener, echoes = Opener(view, member), member.received(Echo)
    received: defaultdict[int, list[Letter]] = defaultdict(list)
    passed_up: defaultdict[int, list[Letter]] = defaultdict(list)
    for letter in member.received(Up):
        received[letter.payload.stamp].append(letter)
    for letter in (letter for each in view.members for letter in each.sent(Up)):
        passed_up[letter.payload.stamp].append(letter)
    for decision in decisions(member, kind):
        stamp = decision.payload.stamp
        if not (ups := received[stamp]):
            continue
        echo = latest([each for each in echoes if each.sender == ups[0].sender], ups[0].round)
        assert echo
        nonce, size = (
            (ups[0].round - 1 - echo.payload.height).to_bytes(8),
            len(ups[0].payload.value),
        )

        def pad(seed: bytes, nonce: bytes = nonce, size: int = size) -> int:
            return int.from_bytes(shake_128(seed + nonce).digest(size))

        for opened in opener.open(ups, passed_up[stamp], _number, pad, 8 * _COUNT_BYTES):
            total: Floats = numbers.decode(opened.total, (size - _COUNT_BYTES) // numbers.width)
            yield decision, opened._replace(total=total)


def _number(up: Up) -> int:
    return int.from_bytes(up.value)
