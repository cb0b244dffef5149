"""The natural join of the stacks, on coded keys. Its size is known before any row is built."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from algorithms.ddbc.data.arrays import Floats, Ints
from algorithms.ddbc.data.plan import Link, Stack
from netsim import InputError
from netsim.tables import flags, to_numpy


@dataclass(frozen=True, eq=False)
class Relation:
    """The keys of a stack. Equal keys have equal codes in all relations, and no key has -1."""

    name: str
    codes: Mapping[Link, Ints]
    size: int


def encode(
    stacks: Sequence[Stack], site_sizes: Mapping[str, int], keys: Sequence[Mapping[Link, Any]]
) -> list[Relation]:
    """Relations from each stack's keys, which are pyarrow arrays with nulls for missing ones."""
    names = [stack.name for stack in stacks]
    sizes = [sum(site_sizes[site] for site in stack.sites) for stack in stacks]
    codes: list[dict[Link, Ints]] = [{} for _ in keys]
    for link in dict.fromkeys(link for held in keys for link in held):
        holders = [number for number, held in enumerate(keys) if link in held]
        coded = pa.concat_arrays([keys[number][link] for number in holders]).dictionary_encode()
        whole = np.where(flags(pc.is_null(coded)), -1, to_numpy(coded.indices))
        parts = np.split(whole, np.cumsum([sizes[number] for number in holders])[:-1])
        for number, part in zip(holders, parts, strict=True):
            codes[number][link] = part
    return [Relation(*each) for each in zip(names, codes, sizes, strict=True)]


class Match:
    """Two relations' rows, coded alike where they agree on some links.

    Rows that lack a key get a code that nothing on the other side has.
    """

    def __init__(self, left: Relation, right: Relation, links: Iterable[Link] | None = None):
        self.links = shared_links(left, right) if links is None else list(links)
        codes = np.zeros(left.size + right.size, np.int64)
        missing = np.zeros(len(codes), np.bool_)
        for number, link in enumerate(self.links):
            more = np.concatenate([left.codes[link], right.codes[link]])
            missing |= more < 0
            if number:
                codes = np.unique(codes * (more.max(initial=0) + 2) + more, return_inverse=True)[1]
            else:
                codes = more
        self.count = int(codes.max(initial=0)) + 3
        self.left = np.where(missing[: left.size], self.count - 1, codes[: left.size])
        self.right = np.where(missing[left.size :], self.count - 2, codes[left.size :])

    def partners(self, weights: Floats | None = None) -> Any:
        """For each left row, the number or the total weight of the right rows that it matches."""
        return np.bincount(self.right, weights, self.count)[self.left]

    def expand(self, left_rows: Ints, right_rows: Ints) -> tuple[Ints, Ints]:
        """All matching pairs among these rows: a place in `left_rows`, and a right row."""
        codes, wanted = self.right[right_rows], self.left[left_rows]
        counts = np.bincount(codes, minlength=self.count)
        if counts.max() <= 1:
            only = np.full(self.count, -1)
            only[codes] = right_rows
            places = np.flatnonzero(counts[wanted])
            return places, only[wanted[places]]
        repeats = counts[wanted]
        shifts = np.cumsum(counts)[wanted] - np.cumsum(repeats)
        places = np.repeat(np.arange(len(wanted)), repeats)
        by_code = right_rows[np.argsort(codes, kind="stable")]
        return places, by_code[shifts[places] + np.arange(len(places))]


def shared_links(left: Relation, right: Relation) -> list[Link]:
    return [link for link in left.codes if link in right.codes]


def named(links: Iterable[Link]) -> str:
    return ", ".join(dict.fromkeys(column for link in links for column in link)) or "no column"


class Join:
    """Yannakakis's method. A relation whose links to the others all lie in one of them is folded
    into that one, as a count for each row. Keys that form a cycle are first joined two by two."""

    def __init__(self, relations: Sequence[Relation], limit: int) -> None:
        self._relations, self._limit = list(relations), limit
        self._weights = {relation: np.ones(relation.size) for relation in relations}
        self._folded: list[tuple[Relation, Relation, Match]] = []
        self._merged: dict[Relation, dict[Relation, Ints]] = {}
        rest = list(relations)
        while len(rest) > 1:
            if ear := next((pair for pair in permutations(rest, 2) if _is_ear(*pair, rest)), None):
                parent, child = ear
                match = Match(parent, child)
                self._weights[parent] *= match.partners(self._weights[child])
                self._folded.append((parent, child, match))
                rest.remove(child)
            else:
                linked = [pair for pair in combinations(rest, 2) if shared_links(*pair)]
                pair = min(linked, key=lambda pair: int(Match(*pair).partners().sum()))
                rest = [self._merge(*pair), *(other for other in rest if other not in pair)]
        (self._root,) = rest
        self.size = int(self._weights[self._root].sum())
        self._refuse_above_limit(self.size, relations)

    def rows(self) -> list[Ints]:
        """For each relation, its row in each joined row."""
        rows: dict[Relation, Ints] = {}

        def add(relation: Relation, its_rows: Ints) -> None:
            rows[relation] = its_rows
            for part, part_rows in self._merged.get(relation, {}).items():
                add(part, part_rows[its_rows])

        add(self._root, np.flatnonzero(self._weights[self._root]))
        for parent, child, match in reversed(self._folded):
            places, child_rows = match.expand(rows[parent], np.flatnonzero(self._weights[child]))
            if len(places) > len(rows[parent]):
                rows.update({relation: its_rows[places] for relation, its_rows in rows.items()})
            add(child, child_rows)
        return [rows[relation] for relation in self._relations]

    def _merge(self, left: Relation, right: Relation) -> Relation:
        match = Match(left, right)
        self._refuse_above_limit(int(match.partners().sum()), [left, right])
        pairs = match.expand(np.arange(left.size), np.arange(right.size))
        parts = dict(zip((left, right), pairs, strict=True))
        codes = {
            link: own[rows] for part, rows in parts.items() for link, own in part.codes.items()
        }
        merged = Relation(f"{left.name} with {right.name}", codes, len(pairs[0]))
        self._weights[merged] = self._weights[left][pairs[0]] * self._weights[right][pairs[1]]
        self._merged[merged] = parts
        return merged

    def _refuse_above_limit(self, size: int, relations: Sequence[Relation]) -> None:
        if size > self._limit:
            links = named(link for relation in relations for link in relation.codes)
            names = ", ".join(relation.name for relation in relations)
            raise InputError(
                f"joining {names} on {links} gives {size:,} rows, "
                f"more than the limit of {self._limit:,}",
                remedy="Join on a key that repeats less, keep fewer rows with `where`, "
                "or raise `max_join`.",
            )


def _is_ear(parent: Relation, child: Relation, rest: Sequence[Relation]) -> bool:
    outside = {link for other in rest if other is not child for link in other.codes}
    return outside.intersection(child.codes) <= parent.codes.keys()
