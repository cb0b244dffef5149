"""The pictures of the network: its actors, and for a large one its groups as well."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from netsim.report.columns import columns_of
from netsim.report.layout import layout
from netsim.report.markup import clipped
from netsim.runs import RunFolder

MAX_ACTORS = 20_000
PART_DRAWN = 5_000
MAX_LINKS = 20_000
GROUPED_FROM = 2_000
MAX_GROUPS = 200

Positions = NDArray[np.int64]


class NetworkView:
    """`wanted` are the positions of actors that the page must have."""

    def __init__(self, folder: RunFolder, actors: pa.Table, wanted: list[int]) -> None:
        count, links = len(actors), folder.links()
        ends = links["source"].to_numpy(), links["target"].to_numpy()
        half = csr_array((links["weight"].to_numpy(), ends), shape=(count, count))
        self._links = (half + half.T).tocsr()
        self._ids = actors["id"]
        self._columns = columns_of(actors, folder.results(), 24 if count < GROUPED_FROM else 8)
        self.drawn: Positions = np.arange(count)
        if count > MAX_ACTORS:
            self.drawn = np.union1d(self.around(wanted[0], PART_DRAWN), wanted)

    def around(self, position: int, count: int) -> Positions:
        """An actor and those nearest to it."""
        order = breadth_first_order(self._links, position, return_predecessors=False)
        return np.asarray(order[:count])

    def actors(self) -> dict[str, Any]:
        drawn, total = self.drawn, len(self._ids)
        links = self._links[drawn][:, drawn]
        names = [clipped(id, 80) for id in self._ids.take(drawn).to_pylist()]
        columns = [column.for_page(column.values[drawn]) for column in self._columns]
        scene = _scene(names, links, columns, MAX_LINKS)
        if len(drawn) < total:
            scene["note"] = (
                f"A part of the network: {len(drawn):,} of {total:,} actors, around one of them. "
                f"{scene['note']}"
            )
        elif total >= GROUPED_FROM:
            scene["note"] = f"A large run: zoom in, or choose the aggregated view. {scene['note']}"
        return scene | {"degrees": np.diff(self._links.indptr)[drawn].tolist()}

    def groups(self) -> dict[str, Any] | None:
        if len(self._ids) < GROUPED_FROM:
            return None
        groups, names, what = self._grouping()
        members = csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)))
        between = (members.T @ self._links @ members).tolil()
        between.setdiag(0)
        columns = [column.for_page(column.merged(groups)) for column in self._columns]
        scene = _scene(names, between.tocsr(), columns, 8 * len(names))
        scene["note"] = (
            f"Aggregated view: {len(groups):,} actors as {len(names):,} circles, one for each "
            f"{what}. A circle's area is its number of actors, and its colour their mean or most "
            f"common value. {scene['note']}"
        )
        sizes = np.bincount(groups).tolist()
        return scene | {"members": sizes, "first": len(groups) > MAX_ACTORS}

    def _grouping(self) -> tuple[Positions, list[str], str]:
        """By the result if that is a category, and otherwise by nearness to random actors."""
        shown = self._columns[0]
        if shown.origin == "result" and shown.labels and len(shown.labels) > 2:
            keys, what = np.nan_to_num(shown.values, nan=-1).astype(int), f"value of {shown.name}"
            names = {key: f"{shown.name} {label}" for key, label in enumerate(shown.labels)}
        else:
            seeds = np.random.default_rng(0).choice(len(self._ids), MAX_GROUPS // 2, replace=False)
            _, _, keys = dijkstra(
                self._links, indices=seeds, unweighted=True, min_only=True, return_predecessors=True
            )
            what = "region of nearby actors"
            names = {seed: clipped(f"around {self._ids[seed]}", 60) for seed in seeds.tolist()}
        distinct, sizes = np.unique(keys[keys >= 0], return_counts=True)
        largest = distinct[np.argsort(-sizes, kind="stable")[:MAX_GROUPS]]
        kept, groups = np.unique(np.where(np.isin(keys, largest), keys, -1), return_inverse=True)
        return groups, [names.get(key, "all others") for key in kept.tolist()], what


def _scene(
    names: list[str], links: csr_array, columns: list[dict[str, Any]], most_links: int
) -> dict[str, Any]:
    points = layout(links).round(2)
    once = triu(links, format="coo")
    shuffled = np.random.default_rng(0).permutation(once.nnz)
    kept = shuffled[np.argsort(once.data[shuffled], kind="stable")][-most_links:]
    note = ""
    if len(kept) < once.nnz:
        which = "The heaviest" if np.ptp(once.data) else "A random"
        note = f"{which} {len(kept):,} of {once.nnz:,} links are drawn."
    return {
        "names": names,
        "x": points.real.tolist(),
        "y": points.imag.tolist(),
        "columns": columns,
        "sources": once.row[kept].tolist(),
        "targets": once.col[kept].tolist(),
        "weights": (once.data[kept] / once.data.max(initial=1e-300)).round(3).tolist(),
        "note": note,
    }
