"""A protocol: its roles and world, and the experimenter's view of its results."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import msgspec

from netsim.engine.actor import Actor
from netsim.engine.network import Id, Network
from netsim.errors import InputError
from netsim.run import Check, Run
from netsim.settings import Settings

if TYPE_CHECKING:
    from netsim.audit import Probe
    from netsim.engine.world import World
    from netsim.simulation import Simulation
    from netsim.sweep import Rows


class Breach(NamedTuple):
    """An invariant that does not hold, with the value of each actor concerned."""

    name: str
    values: Mapping[Id, Any]


class Protocol:
    """One instance serves one run. Set `actor`, and override the hooks that you need."""

    actor: ClassVar[type[Actor]]
    Params: ClassVar[type[Settings]] = Actor.Params
    """By default the actor's own."""
    takes: ClassVar[Literal["topology", "sites"]] = "topology"
    private: ClassVar[Sequence[str]] = ()
    """The node attributes that `netsim audit` looks for in payloads. By default the actor's."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if (
            "actor" in vars(cls)
            and "Params" not in vars(cls)
            and cls.actor.Params is not Actor.Params
        ):
            cls.Params = cls.actor.Params
        if "actor" in vars(cls) and "private" not in vars(cls):
            declared = getattr(cls.actor, "private", None)
            if isinstance(declared, str | tuple | list | set):
                cls.private = declared  # type: ignore[assignment]

    def __init__(self, params: Any) -> None:
        self.params = params

    def prepare(self, source: Any, seed: int) -> Network:
        """The network to run on, from the topology or the sites. Refuse bad input here."""
        assert isinstance(source, Network)
        return source

    def preview(self, network: Network) -> dict[str, Any]:
        """Facts for `netsim validate` to print."""
        return {}

    def role(self, id: Id) -> type[Actor]:
        """The class that a node runs. By default `actor`."""
        return self.actor

    def world(self) -> World | None:
        """The environment that acts between rounds, if there is one."""
        return None

    def invariant(self, simulation: Simulation) -> Iterable[Breach]:
        """Called after every round. The first breach ends the run."""
        return ()

    def check(self, run: Run) -> Iterable[Check]:
        """Compare a run that ended well with a central reference."""
        return ()

    def table(self, run: Run) -> dict[str, Sequence[Any]]:
        """The columns of results.csv: `id`, then `result` or one column per field."""
        ids = run.network.ids
        rows = [_fields(run.results[id]) if id in run.results else {} for id in ids]
        names = dict.fromkeys(name for row in rows for name in row) or {"result": None}
        columns = {"result_id" if n == "id" else n: [row.get(n) for row in rows] for n in names}
        return {"id": ids, **columns}

    def measures(self, run: Run) -> dict[str, Any]:
        """Facts for the summary, as JSON can hold them."""
        return {}

    def figures(self, run: Run) -> Iterable[Any]:
        """Pictures for the report, from `netsim.figures`."""
        return ()

    @classmethod
    def sweep_figures(cls, rows: Rows) -> Iterable[Any]:
        """Pictures and tables for the report of a sweep, from this protocol's rows in it."""
        return ()

    @classmethod
    def audit(cls) -> Iterable[Probe]:
        """The estimators of `netsim audit`. No instance is at hand, since it holds the truth."""
        return ()


def _fields(result: Any) -> Mapping[str, Any]:
    if result is None:
        return {}
    if isinstance(result, msgspec.Struct):
        return msgspec.structs.asdict(result)
    if isinstance(result, tuple) and hasattr(result, "_asdict"):
        return dict(result._asdict())
    if dataclasses.is_dataclass(result):
        return {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    if isinstance(result, dict) and all(isinstance(key, str) for key in result):
        return result
    return {"result": result}


_HOOKS = "invariant", "check", "table", "measures", "figures", "sweep_figures", "audit"


def protocol_of(given: Any) -> type[Protocol]:
    """A lone actor class is a protocol too, and its class methods serve as the hooks."""
    if isinstance(given, type) and issubclass(given, Protocol):
        return given
    if not (isinstance(given, type) and issubclass(given, Actor)):
        raise InputError(
            f"{given!r} is not a protocol",
            remedy="Give a subclass of netsim.Actor or netsim.Protocol, not an instance.",
        )
    members: dict[str, Any] = {"actor": given, "__doc__": given.__doc__}
    members["__module__"] = given.__module__
    for name in _HOOKS:
        hook = getattr(given, name, None)
        if inspect.ismethod(hook):
            members[name] = staticmethod(hook)
        elif callable(hook) and {"run", "simulation"} & inspect.signature(hook).parameters.keys():
            raise InputError(
                f"{given.__name__}.{name} would never be called",
                remedy="Mark it @classmethod, since it looks at all actors from outside.",
            )
    if inspect.ismethod(check_input := getattr(given, "check_input", None)):

        def prepare(self: Protocol, source: Network, seed: int) -> Network:
            check_input(source, self.params)
            return source

        members["prepare"] = prepare
    return type(given.__name__, (Protocol,), members)
