"""Hypothesis strategies for small runs. Each shrinks towards fewer nodes, links and faults."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any, NamedTuple

import networkx as nx
from hypothesis import HealthCheck, Phase, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from netsim.engine.network import Network
from netsim.errors import InputError

_LATEST_CRASH = 6
_NO_ATTRS: st.SearchStrategy[dict[str, Any]] = st.builds(dict)


class Case(NamedTuple):
    network: Network
    faults: dict[str, Any]
    seed: int


@st.composite
def connected_graphs(draw: st.DrawFn, max_nodes: int, attrs: Any = _NO_ATTRS) -> nx.Graph:
    """Each node links to some earlier ones, counted back, so dropping it shortens paths."""
    steps_back = st.lists(st.integers(0, max_nodes), min_size=1, max_size=3)
    nodes = draw(st.lists(st.tuples(steps_back, attrs), min_size=1, max_size=max_nodes))
    graph = nx.Graph()
    for id, (steps, values) in enumerate(nodes):
        graph.add_node(id, **values)
        graph.add_edges_from((id, id - 1 - step % id) for step in steps if id)
    return graph


def _strategy(given: Any) -> st.SearchStrategy[Any]:
    return given if isinstance(given, st.SearchStrategy) else st.sampled_from(list(given))


def _fault(name: str, worst: Any, ids: list[Any]) -> st.SearchStrategy[Any]:
    if name in ("loss", "duplicate"):
        return st.sampled_from([0, worst, worst / 4])
    if name == "delay":
        least, most = worst if isinstance(worst, list | tuple) else (0, worst)
        return st.just(0) | st.integers(least, most).map(lambda top: top and [least, top])
    if name in ("reorder", "asynchronous"):
        return st.sampled_from([False, bool(worst)])
    if name == "crashes":
        when = st.integers(0, _LATEST_CRASH)
        step = {"round": when, "crash": st.sampled_from(ids), "midway": st.booleans()}
        return st.lists(st.fixed_dictionaries(step), max_size=worst, unique_by=lambda s: s["crash"])
    raise InputError(
        f"explore can't vary the fault {name!r}",
        remedy="Choose from loss, duplicate, delay, reorder, asynchronous and crashes.",
    )


@st.composite
def cases(
    draw: st.DrawFn, graphs: Any, max_nodes: int, attrs: Mapping[str, Any], worst: Mapping[str, Any]
) -> Case:
    values = st.fixed_dictionaries({name: _strategy(given) for name, given in attrs.items()})
    if graphs is None:
        graph = draw(connected_graphs(max_nodes, values))
    else:
        graph = draw(_strategy(graphs)).copy()
        nx.set_node_attributes(graph, {id: draw(values) for id in graph})
    if not (all(type(id) is int for id in graph) or all(type(id) is str for id in graph)):
        graph = nx.convert_node_labels_to_integers(graph)  # A scenario file has no other ids.
    drawn = {name: draw(_fault(name, value, list(graph))) for name, value in worst.items()}
    drawn["schedule"] = drawn.pop("crashes", None)
    faults = {name: value for name, value in drawn.items() if value}
    return Case(Network.from_graph(graph), faults, draw(st.integers(0, 999)))


def smallest(
    strategy: st.SearchStrategy[Case], fails: Callable[[Case], bool], tries: int, seed: int
) -> Case | None:
    search = settings(
        max_examples=tries,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )
    try:
        return find(strategy, fails, settings=search, random=Random(seed))
    except NoSuchExample:
        return None
