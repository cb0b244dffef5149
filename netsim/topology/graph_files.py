"""networkx graphs, and the files that hold them: GraphML, GEXF and GML."""

import re
import unicodedata
import warnings
from io import BytesIO
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import model_validator

from netsim import InputError, InputPath
from netsim.tables import to_utf8, unpack
from netsim.topology.links import BAD_WEIGHT, WEIGHT_REMEDY, Repeats, merge_pairs
from netsim.topology.nodes import Nodes, as_ids, attribute_name
from netsim.topology.wiring import Floats, Source, Wiring

# networkx builds the whole document in memory, at some twenty times its size.
MAX_GRAPH_BYTES = 2**27
_BOOKKEEPING = {"id", "key", "networkx_key", "viz"}


def is_graph_file(path: Path) -> bool:
    return bool({".graphml", ".gexf", ".gml"} & {suffix.lower() for suffix in path.suffixes})


def wire_graph(graph: Any, weight: str | None, repeats: Repeats = "sum") -> Wiring:
    """`weight` names the links' attribute. Those without it weigh 1, as in networkx."""
    nodes = Nodes(as_ids(graph))
    records = [
        {attribute_name(name): _plain(value) for name, value in data.items() if name != "viz"}
        for _, data in graph.nodes(data=True)
    ]
    nodes.assign_records(range(len(nodes)), records)
    position = dict(zip(graph, range(len(nodes)), strict=True))
    edges = list(iter(graph.edges(data=True)))
    first = np.array([position[edge[0]] for edge in edges], np.int64)
    second = np.array([position[edge[1]] for edge in edges], np.int64)
    names = {name for edge in edges for name in edge[2]} - _BOOKKEEPING
    used = next((name for name in sorted(names) if name.lower() == str(weight).lower()), None)
    if used is None and weight not in (None, "weight"):
        raise InputError(
            f"no link has the attribute {weight}",
            remedy=f"The links have: {', '.join(sorted(names)) or 'no attributes'}.",
        )
    nodes.notes["unused_link_attributes"] = sorted(names - {used})
    default = graph.graph.get("edge_default", {}).get(used, 1 if weight == "weight" else None)
    weights = None if used is None else _weights(edges, used, default)
    return Wiring(nodes, merge_pairs(nodes, first, second, weights, repeats))


def _plain(value: object) -> object:
    """Attributes have to be values that an actor can send."""
    return sorted(value) if isinstance(value, set | frozenset) else value


def _weights(edges: list[Any], name: str, default: object) -> Floats:
    weights = np.empty(len(edges))
    for row, (a, b, data) in enumerate(edges):
        given = data.get(name, default)
        try:
            weights[row] = weight = float(given)
        except (TypeError, ValueError, OverflowError):
            weight = np.nan
        if not 0 <= weight < np.inf:
            problem = f"{given!r}, the {name} of the link {a}-{b}, {BAD_WEIGHT}"
            raise InputError(problem, remedy=WEIGHT_REMEDY)
    return weights


class GraphFile(Source):
    """A GraphML, GEXF or GML file, which may be compressed."""

    file: InputPath
    weight: str | Literal[False] = "weight"
    """The links' attribute that holds their weight, or false for none."""
    repeats: Repeats = "sum"
    """How the weights of a pair's links make one."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str | Path) else value

    def wire(self, seed: int) -> Wiring:
        graph = _read(self.file)
        try:
            return wire_graph(graph, self.weight or None, self.repeats)
        except InputError as error:
            error.path = self.file
            raise


def _read(path: Path) -> Any:
    import networkx as nx

    data = unpack(path, limit=MAX_GRAPH_BYTES)
    text = unicodedata.normalize("NFC", to_utf8(data, None, path)[0].decode().lstrip())
    try:
        with warnings.catch_warnings(action="ignore"):
            if not text.startswith("<"):
                return _parse_gml(text)
            # The declared encoding is stale once an editor has saved the file in another.
            xml = re.sub(r"\A<\?xml[^>]*>", "", text).encode()
            if re.search(r"<(\w+:)?gexf\b", text):
                return nx.read_gexf(BytesIO(xml))
            graph = nx.read_graphml(BytesIO(xml))
    except MemoryError:
        raise
    # What networkx raises for a damaged file depends on where the damage is.
    except Exception as error:
        raise InputError(
            f"this isn't valid GraphML, GEXF or GML: {str(error)[:200]}",
            path=path,
            line=getattr(error, "position", [None])[0],
            remedy="Export it again. A table of links goes under `edges`.",
        ) from None
    for _, attrs in graph.nodes(data=True):
        attrs.update(graph.graph["node_default"] | attrs)
    return graph


def _parse_gml(text: str) -> Any:
    import networkx as nx

    # Published files repeat a link without declaring it, which networkx would refuse.
    text = re.sub(r"\bmultigraph\s+[01]\b", "", text, count=1)
    graph = nx.parse_gml(re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", text, count=1), label=None)
    labels = {node: str(label) for node, label in graph.nodes(data="label") if label is not None}
    if len(set(labels.values())) < len(graph):
        return graph
    for _, attrs in graph.nodes(data=True):
        del attrs["label"]
    return nx.relabel_nodes(graph, labels)
