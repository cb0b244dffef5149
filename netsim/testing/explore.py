"""Searching seeds, graphs and faults for a failure, and shrinking it to a small scenario file."""

import inspect
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netsim.engine.actor import Actor
from netsim.engine.network import Network
from netsim.errors import InputError
from netsim.protocol import Protocol
from netsim.run import Run
from netsim.simulation import simulate

if TYPE_CHECKING:
    from netsim.testing.cases import Case


class CounterexampleError(AssertionError):
    """The smallest failing run that was found, and the scenario file that repeats it."""

    def __init__(self, run: Run, path: Path) -> None:
        super().__init__(f"{run.describe()}\n\nTo see it again: netsim run {path}")
        self.run = run
        self.path = path


def explore(
    protocol: str | type[Actor] | type[Protocol],
    *,
    graphs: Any = None,
    max_nodes: int = 8,
    attrs: Mapping[str, Any] | None = None,
    faults: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    knows: Iterable[str] = (),
    reliable: bool = False,
    max_rounds: int = 10_000,
    tries: int = 200,
    seed: int = 0,
    out: str | os.PathLike[str] = "counterexample.yaml",
) -> None:
    """Raise `CounterexampleError` if any of many small runs ends badly or fails a check.

    `graphs` is a list or hypothesis strategy of networkx graphs; by default, connected ones of up
    to `max_nodes`. Each of `attrs` is a list or strategy of values. `faults` gives the worst to
    try of `loss`, `duplicate`, `delay`, `reorder`, `asynchronous` and `crashes`.
    """
    try:
        from netsim.testing import cases
    except ModuleNotFoundError as error:
        remedy = "Install it with: pip install hypothesis"
        raise InputError(f"explore needs the package {error.name}", remedy=remedy) from None

    fixed: dict[str, Any] = {"knows": list(knows), "reliable": reliable, "max_rounds": max_rounds}

    def attempt(case: "Case") -> Run:
        options = {"params": params, "seed": case.seed, "faults": case.faults, **fixed}
        return simulate(case.network, protocol, strict=False, **options)

    def search(nodes: int) -> "Case | None":
        strategy = cases.cases(graphs, nodes, attrs or {}, faults or {})
        return cases.smallest(strategy, lambda case: not attempt(case).ok, tries, seed)

    smallest = found = search(max_nodes)
    # Dropping a node changes which messages are lost, so shrinking alone often gets stuck.
    while found and graphs is None and len(found.network) > 1:
        found = search(len(found.network) - 1)
        smallest = found or smallest
    if smallest is None:
        return
    scenario = {
        "seed": smallest.seed,
        "topology": _inline(smallest.network),
        "protocol": {"name": _name(protocol, Path(out).parent), **(params or {})},
        "faults": smallest.faults,
        **fixed,
    }
    run = attempt(smallest)
    raise CounterexampleError(run, _save(scenario, run, Path(out)))


def _inline(network: Network) -> dict[str, Any]:
    ids = network.ids
    links = zip(*(column.tolist() for column in network.links()), strict=True)
    edges = [[ids[a], ids[b]] + ([] if weight == 1 else [weight]) for a, b, weight in links]
    nodes = {id: network.attrs_at(position) for position, id in enumerate(ids)}
    return {"nodes": nodes if network.attrs else ids, "edges": edges}


def _name(protocol: str | type, folder: Path) -> str:
    if isinstance(protocol, str):
        file, _, name = protocol.rpartition(":")
    else:
        file, name = "your_file.py", protocol.__name__
        with suppress(OSError, TypeError):  # A class typed at a prompt has no file.
            file = inspect.getfile(protocol)
    return f"{Path(os.path.relpath(file, folder)).as_posix()}:{name}" if file else name


def _save(scenario: dict[str, Any], run: Run, out: Path) -> Path:
    from ruamel.yaml import YAML

    yaml = YAML(typ="safe", pure=True)
    yaml.representer.sort_base_mapping_type_on_output = False
    numbered = (out.with_stem(f"{out.stem}-{number}") for number in count(2))
    path = out if not out.exists() else next(path for path in numbered if not path.exists())
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(f"# {run.describe().splitlines()[0]}\n")
        yaml.dump({key: value for key, value in scenario.items() if value or key == "seed"}, file)
    return path
