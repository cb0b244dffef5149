"""The protocol: who is linked to whom, and the experimenter's view of a run."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from algorithms.ddbc import params
from algorithms.ddbc.params import BROKER, INITIATOR
from netsim import Actor, Check, Id, InputError, Network, Protocol, Run
from netsim.sites import Site, load_sites

if TYPE_CHECKING:
    from algorithms.ddbc.joined import Joined
    from netsim import Rows


class Ddbc(Protocol):
    """Cluster the join of several sites' tables by mutual nearest neighbours, without pooling them.

    Sites with the same columns are stacked, and the stacks are joined on their shared columns.
    """

    Params = params.Params
    takes = "sites"
    _joined: "Joined | None" = None

    def prepare(self, source: Any, seed: int) -> Network:
        is_list = isinstance(source, Sequence) and source and isinstance(source[0], Site)
        self.sites: list[Site] = list(source) if is_list else load_sites(source, seed)
        names = [site.name for site in self.sites]
        ids = [INITIATOR, BROKER, *names]
        if taken := [name for name in names if ids.count(name) > 1]:
            raise InputError(f"two actors are called {taken[0]}", remedy="Rename the site.")
        links = [(INITIATOR, name) for name in names]
        if self.params.exchange == "broker":
            links += [(BROKER, other) for other in (INITIATOR, *names)]
            links += [(names[0], other) for other in names[1:]]
        else:
            ids.remove(BROKER)
            links += pairwise(names) if self.params.exchange == "mobile" else []
        site_of = {site.name: site for site in self.sites}
        attrs: dict[str, Sequence[Any]] = {
            "site": [site_of.get(id) for id in ids],
            "sites": [tuple(names) if id == INITIATOR else None for id in ids],
        }
        first, second = ([*map(ids.index, ends)] for ends in zip(*links, strict=True))
        return Network.from_links(ids, first, second, attrs=attrs)

    def role(self, id: Id) -> type[Actor]:
        if self.params.exchange == "broker":
            from algorithms.ddbc.broker import Broker, BrokerSite, Planner

            roles: dict[Id, type[Actor]] = {INITIATOR: Planner, BROKER: Broker}
            return roles.get(id, BrokerSite)
        from algorithms.ddbc.paper import PaperInitiator, PaperSite

        return PaperInitiator if id == INITIATOR else PaperSite

    def preview(self, network: Network) -> dict[str, Any]:
        from algorithms.ddbc.central import Central
        from algorithms.ddbc.doubts import warning

        joined = Central(self.sites, self.params).preview()
        return joined.account() | warning(joined, self.params)

    def joined(self, run: Run) -> "Joined | None":
        """The joined rows with their clusters, if the run got that far."""
        from algorithms.ddbc.joined import Joined

        if self._joined is None and len(run.results) == len(run.network):
            tables = {site.name: site.read() for site in self.sites}
            results = {name: run.results[name] for name in tables}
            self._joined = Joined.of(run.results[INITIATOR]["plan"], tables, results)
        return self._joined

    def check(self, run: Run) -> Iterator[Check]:
        import numpy as np

        from algorithms.ddbc.central import Central

        if (joined := self.joined(run)) is None:
            yield Check(
                "every actor has a result", False, f"{', '.join(map(str, run.crashed))} crashed"
            )
            return
        expected = Central(self.sites, self.params).reference().in_order()
        size = len(expected.clusters)
        same = all(np.array_equal(rows, joined.rows[site]) for site, rows in expected.rows.items())
        yield Check("the rows are those of the SQL join", same, f"it has {size:,}")
        if same:
            wrong = (joined.clusters != expected.clusters) | (joined.outliers != expected.outliers)
            detail = f"{wrong.sum():,} of {size:,} rows differ"
            yield Check("the clusters are those of the explicit join", not wrong.any(), detail)

    def table(self, run: Run) -> dict[str, Any]:
        joined = self.joined(run)
        return {"cluster": [], "outlier": []} if joined is None else joined.table()

    def measures(self, run: Run) -> dict[str, Any]:
        from algorithms.ddbc.doubts import warning

        if (joined := self.joined(run)) is None:
            return {}
        measures = {
            "clusters": int(joined.clusters.max()) + 1,
            "cluster_sizes": [each["rows"] for each in joined.descriptions],
            "outliers": int(joined.outliers.sum()),
            "unclustered_rows": int((joined.clusters < 0).sum()),
            **self._hub_measures(run),
        }
        if self.params.exchange != "broker":
            from algorithms.ddbc.paper.cost import counted_like_paper

            measures["paper_messages"] = counted_like_paper(run, len(self.sites))
        measures |= joined.account() | warning(joined, self.params)
        return measures | {"cluster_descriptions": joined.descriptions}

    def _hub_measures(self, run: Run) -> Any:
        return run.results[BROKER if self.params.exchange == "broker" else INITIATOR]["measures"]

    def figures(self, run: Run) -> Iterator[Any]:
        from algorithms.ddbc.figures import figures, worked_tables

        if (joined := self.joined(run)) is not None:
            yield from figures(joined, self.params.scale == "standard")
            yield from worked_tables(self._hub_measures(run).get("paper_tables", {}))

    @classmethod
    def audit(cls) -> Sequence[Any]:
        from algorithms.ddbc.audit import PROBES

        return PROBES

    @classmethod
    def sweep_figures(cls, rows: "Rows") -> Iterator[Any]:
        from algorithms.ddbc.sweeps import cost_figures

        return cost_figures(rows)
