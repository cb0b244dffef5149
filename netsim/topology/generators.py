"""networkx's generators, each with an estimate of its size, so that none can exhaust memory."""

import inspect
from collections.abc import Callable
from difflib import get_close_matches
from math import gamma, inf, pi, prod
from typing import Any, NamedTuple

from netsim import InputError
from netsim.topology.graph_files import wire_graph
from netsim.topology.wiring import Wiring

MAX_NODES = 2_000_000
MAX_LINKS = 10_000_000
MAX_STEPS = 200_000_000


class Size(NamedTuple):
    nodes: float
    links: float
    steps: float = 0
    """For generators that work much longer than their links account for."""


def _pairs(n: float) -> float:
    return n * (n - 1) / 2


def _tree(n: float) -> Size:
    return Size(n, n)


def _dense(n: float) -> Size:
    return Size(n, _pairs(n))


def _cliques(count: float, size: float) -> Size:
    return Size(count * size, count * _pairs(size))


def _blocks(count: float, n: float, inside: float, p_in: float, p_out: float) -> Size:
    return Size(n, inside * p_in + (_pairs(n) - inside) * p_out, 20 * count**2)


def _block_model(sizes: list[int], p: list[list[float]]) -> Size:
    expected = (
        a * b * q for a, row in zip(sizes, p, strict=True) for b, q in zip(sizes, row, strict=True)
    )
    return Size(sum(sizes), sum(map(abs, expected)) / 2)


def _geometric(n: float, radius: float, dim: float) -> Size:
    ball = pi ** (dim / 2) / gamma(dim / 2 + 1) * radius**dim
    return Size(n, _pairs(n) * min(ball, 1), 20 * n * dim)


def _regular(d: float, n: float) -> Size:
    # networkx starts again whenever it gets stuck, which is nearly always in so full a graph.
    return Size(n, n * d / 2, inf if n > 30 and 0.75 * n < d < n else 0)


def _degrees(sequence: list[float]) -> Size:
    return Size(len(sequence), sum(map(abs, sequence)) / 2)


_NAMED_GRAPHS = """
    bull chvatal cubical davis_southern_women desargues diamond dodecahedral florentine_families
    frucht heawood hoffman_singleton house house_x icosahedral karate_club krackhardt_kite
    les_miserables moebius_kantor octahedral pappus petersen sedgewick_maze tetrahedral trivial
    truncated_cube truncated_tetrahedron tutte
"""

# Each estimate takes the generator's own arguments, by name.
SIZES: dict[str, Callable[..., Size]] = {
    "balanced_tree": lambda r, h: _tree(h + 1 if r == 1 else (r ** (h + 1) - 1) / (r - 1)),
    "barabasi_albert_graph": lambda n, m: Size(n, n * m),
    "barbell_graph": lambda m1, m2: Size(2 * m1 + m2, m1**2 + m2),
    "binomial_tree": lambda n: _tree(2**n),
    "caveman_graph": lambda l, k: _cliques(l, k),  # noqa: E741
    "chordal_cycle_graph": lambda p: Size(p, 3 * p),
    "circulant_graph": lambda n, offsets: Size(n, n * len(offsets)),
    "circular_ladder_graph": lambda n: Size(2 * n, 3 * n),
    "complete_bipartite_graph": lambda n1, n2: Size(n1 + n2, n1 * n2),
    "complete_graph": _dense,
    "complete_multipartite_graph": lambda subset_sizes: _dense(sum(subset_sizes)),
    "configuration_model": lambda deg_sequence: _degrees(deg_sequence),
    "connected_caveman_graph": lambda l, k: _cliques(l, k),  # noqa: E741
    "connected_watts_strogatz_graph": lambda n, k, tries: Size(n, n * k / 2, n * k * tries / 10),
    "cycle_graph": _tree,
    "dorogovtsev_goltsev_mendes_graph": lambda n: Size(3**n / 2, 3**n),
    "dual_barabasi_albert_graph": lambda n, m1, m2: Size(n, n * max(m1, m2)),
    "empty_graph": lambda n: Size(n, 0),
    "expected_degree_graph": lambda w: _degrees(w),
    "fast_gnp_random_graph": lambda n, p: Size(n, _pairs(n) * p),
    "full_rary_tree": _tree,
    "gaussian_random_partition_graph": lambda n, s, p_in, p_out: _blocks(
        n / max(s, 1), n, n * s / 2, p_in, p_out
    ),
    "gn_graph": lambda n: Size(n, n, 5 * n**2),
    "gnm_random_graph": lambda n, m: Size(n, min(m, _pairs(n))),
    "graph_atlas": lambda: _dense(7),
    "grid_2d_graph": lambda m, n: Size(m * n, 2 * m * n),
    "grid_graph": lambda dim: Size(prod(dim), prod(dim) * len(dim)),
    "havel_hakimi_graph": lambda deg_sequence: _degrees(deg_sequence),
    "hexagonal_lattice_graph": lambda m, n: Size(2 * (m + 1) * (n + 1), 3 * m * n),
    "hkn_harary_graph": lambda k, n: Size(n, n * k / 2),
    "hnm_harary_graph": lambda n, m: Size(n, m),
    "hypercube_graph": lambda n: Size(2**n, n * 2**n / 2),
    "ladder_graph": lambda n: Size(2 * n, 3 * n),
    "lollipop_graph": lambda m, n: Size(m + n, _pairs(m) + n),
    "margulis_gabber_galil_graph": lambda n: Size(n**2, 4 * n**2),
    "navigable_small_world_graph": lambda n, p, q, dim: Size(
        n**dim, n**dim * (min(2 * p + 1, n) ** dim + q), 10 * n ** (2 * dim)
    ),
    "newman_watts_strogatz_graph": lambda n, k, p: Size(n, n * k / 2 * (1 + p)),
    "paley_graph": lambda p: _dense(p),
    "path_graph": _tree,
    "planted_partition_graph": lambda l, k, p_in, p_out: _blocks(  # noqa: E741
        l, l * k, l * _pairs(k), p_in, p_out
    ),
    "powerlaw_cluster_graph": lambda n, m: Size(n, n * m),
    "random_geometric_graph": _geometric,
    "random_internet_as_graph": lambda n: Size(n, 3 * n, n**2),
    "random_labeled_tree": _tree,
    "random_partition_graph": lambda sizes, p_in, p_out: _blocks(
        len(sizes), sum(sizes), sum(map(_pairs, sizes)), p_in, p_out
    ),
    "random_regular_graph": _regular,
    "relaxed_caveman_graph": lambda l, k: _cliques(l, k),  # noqa: E741
    "ring_of_cliques": lambda num_cliques, clique_size: _cliques(num_cliques, clique_size),
    "scale_free_graph": lambda n, beta: Size(n, n / (1 - beta)),
    "soft_random_geometric_graph": _geometric,
    "star_graph": _tree,
    "stochastic_block_model": _block_model,
    "tadpole_graph": lambda m, n: _tree(m + n),
    "triangular_lattice_graph": lambda m, n: Size((m + 1) * (n + 2) / 2, 1.5 * m * n),
    "turan_graph": _dense,
    "watts_strogatz_graph": lambda n, k: Size(n, n * k / 2),
    "waxman_graph": lambda n, beta: Size(n, _pairs(n) * min(beta, 1), 10 * n**2),
    "wheel_graph": lambda n: Size(n, 2 * n),
    "windmill_graph": lambda n, k: _cliques(n, k),
    **dict.fromkeys(
        ["binomial_graph", "erdos_renyi_graph", "gnp_random_graph"],
        lambda n, p: Size(n, _pairs(n) * p, _pairs(n)),
    ),
    **{f"{name}_graph": lambda: _dense(77) for name in _NAMED_GRAPHS.split()},
}


def generator_name(name: str) -> str:
    """Check a generator's name, which may leave out `_graph`."""
    for known in (name, f"{name}_graph"):
        if known in SIZES:
            return known
    near = [known for known in SIZES if name.lower() in known][:3] or get_close_matches(name, SIZES)
    hint = f"; try {' or '.join(near)}" if near else ""
    raise ValueError(f"{name} is not a generator that netsim offers{hint}")


def generate(name: str, args: dict[str, Any] | list[Any], seed: int) -> Wiring:
    import networkx as nx

    generator = getattr(nx, name)
    parameters = inspect.signature(generator).parameters.values()
    hidden = ("create_using", "default", "backend", "backend_kwargs")
    signature = inspect.Signature([each for each in parameters if each.name not in hidden])
    try:
        call = signature.bind(*args) if isinstance(args, list) else signature.bind(**args)
        if "seed" in signature.parameters:
            call.arguments.setdefault("seed", seed)
        call.apply_defaults()
        _check_size(name, call.arguments)
        many = name == "complete_multipartite_graph"
        graph = generator(*call.args) if many else generator(**call.arguments)
    except (InputError, MemoryError):
        raise
    # networkx checks few arguments, and a bad one can raise nearly anything.
    except Exception as error:
        raise InputError(
            f"{name} can't use these args: {error}", remedy=f"It takes {name}{signature}."
        ) from None
    return wire_graph(graph, "weight")


def _as_floats(value: Any) -> Any:
    """Floats overflow at once, where 2 ** n in integers could take for ever."""
    if isinstance(value, list | tuple):
        return [_as_floats(item) for item in value]
    if isinstance(value, bool) or not isinstance(value, int | float) or not value >= 0:
        raise ValueError(f"{value!r} should be a number, 0 or more")
    return float(value)


def _check_size(name: str, arguments: dict[str, Any]) -> None:
    estimate = SIZES[name]
    try:
        size = estimate(
            *(_as_floats(arguments[key]) for key in inspect.signature(estimate).parameters)
        )
    except OverflowError:
        size = Size(inf, inf)
    for amount, limit, what in zip(
        size, (MAX_NODES, MAX_LINKS, MAX_STEPS), Size._fields, strict=True
    ):
        if not amount <= limit:
            about = f"about {amount:,.0f}" if amount < 1e15 else "countless"
            quicker = what == "steps" and estimate is SIZES["gnp_random_graph"]
            raise InputError(
                f"{name} would take {about} {what}, and the limit is {limit:,}",
                remedy="Use fast_gnp_random_graph."
                if quicker
                else "Make it smaller, or give a larger graph as an `edges` file.",
            )
