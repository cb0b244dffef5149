import inspect
from contextlib import suppress

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netsim import InputError
from netsim.topology import load_network
from netsim.topology.generators import SIZES

USUAL = {
    **dict.fromkeys(["n", "m1", "n1", "n2"], 8),
    **dict.fromkeys(["m", "m2", "k", "l", "d", "s", "v", "i", "num_cliques", "clique_size"], 4),
    **dict.fromkeys(["p", "p_in", "p_out", "radius"], 0.3),
    **dict.fromkeys(["r", "h"], 3),
    **dict.fromkeys(["deg_sequence", "w", "sizes", "offsets", "dim"], (3, 3, 3, 3)),
}
SPECIAL = {
    "chordal_cycle_graph": {"p": 13},
    "complete_multipartite_graph": [2, 3, 4],
    "dual_barabasi_albert_graph": {"n": 30, "m1": 2, "m2": 3, "p": 0.5},
    "hnm_harary_graph": {"n": 8, "m": 12},
    "paley_graph": {"p": 13},
    "random_internet_as_graph": {"n": 100},
    "stochastic_block_model": {"sizes": [9, 9], "p": [[0.8, 0.1], [0.1, 0.8]]},
}


def required(name):
    parameters = inspect.signature(getattr(nx, name)).parameters.values()
    return [p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD]


@pytest.mark.parametrize("name", SIZES)
def test_each_generator_gives_networkx_graph_of_about_the_estimated_size(name, links, monkeypatch):
    args = SPECIAL.get(name) or {key: USUAL[key] for key in required(name)}
    if name == "empty_graph":
        args = {"n": 3}
    generator = getattr(nx, name)
    seed = {"seed": 5} if "seed" in inspect.signature(generator).parameters else {}
    graph = generator(*args) if isinstance(args, list) else generator(**args, **seed)
    if isinstance(args, dict):
        args = {key: list(v) if isinstance(v, tuple) else v for key, v in args.items()}
    network = load_network(5, generator=name, args=args)
    assert set(map(str, network.ids)) == set(map(str, graph))
    pairs = {frozenset(map(str, pair)) for pair in links(network)}
    assert pairs == {frozenset([str(a), str(b)]) for a, b in graph.edges() if a != b}
    if len(pairs) > 5:
        monkeypatch.setattr("netsim.topology.generators.MAX_LINKS", len(pairs) // 3)
        with pytest.raises(InputError, match="links, and the limit"):
            load_network(5, generator=name, args=args)


def test_a_seed_in_args_fixes_the_graph(links):
    def drawn(run_seed, **more):
        args = {"d": 3, "n": 20, **more}
        return links(load_network(run_seed, generator="random_regular", args=args))

    assert drawn(1) != drawn(2)
    assert drawn(1, seed=7) == drawn(2, seed=7)


@pytest.mark.parametrize(
    ("name", "args", "message"),
    [
        ("complete_graph", [100_000], "links, and the limit"),
        ("hypercube_graph", [10**12], "limit"),
        ("grid_graph", [[1000] * 3], "nodes, and the limit"),
        ("erdos_renyi_graph", [10**6, 1e-6], "fast_gnp_random_graph"),
        ("random_regular_graph", [90, 100], "limit"),
        ("path_graph", {"size": 3}, r"It takes path_graph\(n\)"),
        ("path_graph", ["abc"], "should be a number"),
        ("path_graph", [0], "no nodes"),
        ("random_regular_graph", [3, 5], "even"),
        ("karate", None, "try karate_club_graph"),
        ("write_gml", None, "not a generator"),
    ],
)
def test_refusals(name, args, message):
    with pytest.raises(InputError, match=message):
        load_network(generator=name, args=args)


SMALL = st.integers(-1, 5) | st.sampled_from([0.5, 1.0, 1e30, 10**30, "x", None, True])


@given(st.sampled_from(sorted(SIZES)), st.data())
@settings(max_examples=300)
def test_any_arguments_give_a_network_or_an_input_error(name, data):
    args = {key: data.draw(SMALL | st.lists(SMALL, max_size=3)) for key in required(name)}
    with suppress(InputError):
        assert len(load_network(generator=name, args=args))


def test_the_manual_lists_every_generator(scenarios):
    page = (scenarios.parent / "docs" / "topologies.md").read_text(encoding="utf-8")
    rows = page.partition("| Kind | Names")[2].partition("\n\n")[0].splitlines()[2:]
    listed = [name.strip() for row in rows for name in row.split("|")[2].split(",")]
    assert sorted(listed) == sorted(name.removesuffix("_graph") for name in SIZES)
