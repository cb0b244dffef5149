"""The graph that a run starts from, in compressed sparse rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netsim.errors import InputError

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

Id: TypeAlias = Any
"""Whatever names a node: a number, a text, or a tuple of those."""
Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]


class Timeline(NamedTuple):
    """Timed contacts in order of time. `first` and `second` are positions in `Network.ids`."""

    time: Floats
    first: Ints
    second: Ints
    seconds: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Nodes, two-way weighted links and node attributes.

    A node's position in `ids`, which are sorted, is its place in every inbox. The links of
    position p are `targets[starts[p]:starts[p + 1]]`, in ascending order.
    """

    ids: list[Id]
    starts: Ints
    targets: Ints
    weights: Floats
    attrs: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    notes: Mapping[str, Any] = field(default_factory=dict)
    timeline: Timeline | None = None
    periods: Sequence[Network] = ()

    @classmethod
    def from_links(
        cls,
        ids: Sequence[Id],
        first: ArrayLike,
        second: ArrayLike,
        weights: ArrayLike | None = None,
        attrs: Mapping[str, Sequence[Any]] | None = None,
    ) -> Network:
        """Each pair comes once, as positions in `ids`, which may be in any order."""
        from scipy.sparse import coo_array

        order = _sender_order(ids)
        position = np.empty(len(ids), np.int32)
        position[order] = np.arange(len(ids))
        ends = position[np.asarray(first, np.int64)], position[np.asarray(second, np.int64)]
        weight = np.ones(len(ends[0])) if weights is None else np.asarray(weights, np.float64)
        one_way = coo_array((weight, ends), shape=(len(ids), len(ids))).tocsr()
        links = one_way + one_way.T
        return cls(
            ids=[ids[p] for p in order],
            starts=links.indptr.astype(np.int64),
            targets=links.indices.astype(np.int64),
            weights=links.data,
            attrs={name: [column[p] for p in order] for name, column in (attrs or {}).items()},
        )

    @classmethod
    def from_graph(cls, graph: nx.Graph) -> Network:
        """Links weigh their `weight`, or 1. Self loops and links of weight 0 are left out."""
        if graph.is_directed() or graph.is_multigraph():
            raise InputError(
                f"the graph is a {type(graph).__name__}, but a pair has one two-way link",
                remedy="Pass networkx.Graph(graph) in its place.",
            )
        ids = list(graph)
        position = {id: p for p, id in enumerate(ids)}
        rows = [links for _, links in graph.adjacency()]
        first = np.repeat(np.arange(len(ids)), list(map(len, rows)))
        second = np.fromiter(map(position.__getitem__, chain.from_iterable(rows)), np.int64)
        given = [data.get("weight", 1.0) for links in rows for data in links.values()]
        weights = _as_weights(given)
        for bad in np.flatnonzero(~((weights >= 0) & (weights < np.inf)))[:1]:
            raise InputError(
                f"the link {ids[first[bad]]!r}-{ids[second[bad]]!r} has weight {given[bad]!r}",
                remedy="Give each link a finite number, 0 or more.",
            )
        kept = (first < second) & (weights > 0)
        data = [data for _, data in graph.nodes(data=True)]
        names = dict.fromkeys(chain.from_iterable(data))
        attrs = {name: [row.get(name) for row in data] for name in names}
        return cls.from_links(ids, first[kept], second[kept], weights[kept], attrs)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Network of {len(self):,} nodes and {len(self.targets) // 2:,} links>"

    @cached_property
    def index(self) -> dict[Id, int]:
        """Each id's position."""
        return dict(zip(self.ids, range(len(self)), strict=True))

    def attrs_at(self, position: int) -> dict[str, Any]:
        """One node's attributes, without those that it lacks."""
        pairs = ((name, column[position]) for name, column in self.attrs.items())
        return {name: value for name, value in pairs if value is not None}

    def rows(self, positions: Iterable[int]) -> Iterator[tuple[int, tuple[int, ...]]]:
        """These positions, each with its targets. They share ints, which saves 32 bytes a link."""
        ints = np.arange(len(self)).astype(object)
        targets, starts = tuple(ints[self.targets]), self.starts.tolist()
        return ((ints[p], targets[starts[p] : starts[p + 1]]) for p in positions)

    def links(self) -> tuple[Ints, Ints, Floats]:
        """Each link once: the lower position, the higher one, and the weight."""
        sources = np.repeat(np.arange(len(self)), np.diff(self.starts))
        once = sources < self.targets
        return sources[once], self.targets[once], self.weights[once]

    def adjacency(self) -> csr_array:
        """The matrix of link weights."""
        from scipy.sparse import csr_array

        shape = len(self), len(self)
        return csr_array((self.weights, self.targets, self.starts), shape=shape, copy=True)

    def to_graph(self) -> nx.Graph:
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from((id, self.attrs_at(p)) for p, id in enumerate(self.ids))
        links = zip(*(column.tolist() for column in self.links()), strict=True)
        graph.add_weighted_edges_from((self.ids[a], self.ids[b], w) for a, b, w in links)
        return graph


def _as_weights(given: list[Any]) -> Floats:
    try:
        return np.array(given, np.float64)
    except (TypeError, ValueError):
        return np.array([w if isinstance(w, int | float) else np.nan for w in given])


def _sender_order(ids: Sequence[Id]) -> list[int]:
    """Sorted, so that neither a hash seed nor the order of a file's rows can change a result."""
    try:
        return sorted(range(len(ids)), key=ids.__getitem__)
    except TypeError:
        texts = list(map(str, ids))
    if len(set(texts)) < len(texts):
        twin = next(text for text in texts if texts.count(text) > 1)
        raise InputError(f"two nodes are both written {twin}", remedy="Rename one of them.")
    return sorted(range(len(ids)), key=texts.__getitem__)
