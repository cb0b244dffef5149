"""The scenario's `topology` key, and what plug-ins need to add sources and attributes to it."""

from typing import TYPE_CHECKING

from netsim.topology.distributions import stream
from netsim.topology.doubts import refuse_id_as_time
from netsim.topology.graph_files import GraphFile, is_graph_file
from netsim.topology.links import PairTable, merge_pairs, number_pairs
from netsim.topology.nodes import AttributeRule, Nodes, NodeTable, attribute_name
from netsim.topology.wiring import Links, Period, Source, Wiring

if TYPE_CHECKING:
    from netsim.topology.model import Topology, load_network

__all__ = [
    "AttributeRule",
    "GraphFile",
    "Links",
    "NodeTable",
    "Nodes",
    "PairTable",
    "Period",
    "Source",
    "Topology",
    "Wiring",
    "attribute_name",
    "is_graph_file",
    "load_network",
    "merge_pairs",
    "number_pairs",
    "refuse_id_as_time",
    "stream",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # The model imports the plug-ins, and they import this package, so it has to come last.
        if name not in ("Topology", "load_network"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from netsim.topology import model

        return getattr(model, name)
