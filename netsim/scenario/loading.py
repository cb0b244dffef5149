"""A scenario, checked and ready to run."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from netsim.engine.network import Network
from netsim.engine.observer import Observer
from netsim.errors import InputError
from netsim.faults import Faults
from netsim.faults.plan import plan
from netsim.registry import actor_file, find_protocol
from netsim.scenario.document import Place
from netsim.scenario.mistakes import explain, switches_as_numbers
from netsim.scenario.model import ScenarioSettings
from netsim.scenario.ready import find_scenario
from netsim.scenario.source import Source, dotted
from netsim.simulation import Simulation

Model = TypeVar("Model", bound=BaseModel)


def load_scenario(
    path: str | PathLike[str],
    *,
    seed: int | None = None,
    overrides: Mapping[str, object] | None = None,
) -> "Scenario":
    """Read a scenario file, or a ready one by name. Overrides look like {"protocol.depth": 3}."""
    changes = {**(overrides or {}), **({} if seed is None else {"seed": seed})}
    return Scenario(Source(find_scenario(path), changes))


class Scenario:
    """Valid settings. The data files that they name are read when a simulation is made."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._models: dict[Place, type[BaseModel]] = {}
        self._named: list[Path] = []
        self.path = source.path
        self.settings = self._validated(ScenarioSettings, source.values, ())
        choice = self.settings.protocol
        with self._blaming("protocol", "name"):
            self.protocol = find_protocol(choice.name, self.path.parent)
        self.params = self._validated(self.protocol.Params, choice.model_extra, ("protocol",))
        self._check_source_kind()
        self._check_rounds()
        self._actor_file = actor_file(choice.name, self.path.parent)
        named = list(dict.fromkeys(filter(None, [self._actor_file, *self._named])))
        self.code_files: dict[str, Path] = {}
        """The user's Python files, by the names of their copies in a run folder."""
        for path in _with_imports([path for path in named if path.suffix == ".py"]):
            self.code_files.setdefault(path.name, path)
        self.data_files = [path for path in named if path not in self.code_files.values()]

    @property
    def name(self) -> str:
        path = self.path.absolute()
        return path.parent.name if path.stem == "scenario" else path.stem

    @property
    def protocol_name(self) -> str:
        name = self.settings.protocol.name
        return f"{self._actor_file.name}:{name.rpartition(':')[2]}" if self._actor_file else name

    def simulation(self, observers: Iterable[Observer] = ()) -> Simulation:
        """Read the data and set the actors up. This writes nothing, not even a message log."""
        settings = self.settings
        with self._blaming("protocol"):
            return Simulation(
                self._built(),
                self.protocol,
                params=self.params,
                seed=settings.seed,
                knows=settings.knows,
                faults=settings.faults,
                reliable=settings.reliable,
                max_rounds=settings.max_rounds,
                check=settings.check,
                observers=observers,
            )

    def preview(self) -> tuple[Network, dict[str, Any]]:
        """The network and the protocol's facts about it, with the faults checked against it."""
        settings, protocol = self.settings, self.protocol(self.params)
        with self._blaming("protocol"):
            network = protocol.prepare(self._built(), settings.seed)
            plan(settings.faults or Faults(), settings.reliable, network, settings.seed)
            return network, protocol.preview(network)

    def resolved(self) -> dict[str, Any]:
        """The same scenario for a run folder: absolute data paths, code beside it, no password."""
        values = self.settings.model_dump(mode="json", exclude_unset=True, exclude={"protocol"})
        for impostors in (values.get("faults") or {}).get("byzantine", []):
            file, _, name = impostors["runs"].rpartition(":")
            if Path(file) in self.code_files.values():
                impostors["runs"] = f"{Path(file).name}:{name}"
        protocol = {"name": self.protocol_name, **self._resolved_params()}
        return {"seed": self.settings.seed, "protocol": protocol, **values}

    def _built(self) -> Any:
        with self._blaming(self.protocol.takes):
            return getattr(self.settings, self.protocol.takes).build(self.settings.seed)

    def _resolved_params(self) -> dict[str, Any]:
        """With the defaults spelled out, unless the protocol would read that differently."""
        for unset_left_out in (False, True):
            with suppress(ValueError):
                values = self.params.model_dump(
                    mode="json", by_alias=True, exclude_unset=unset_left_out, warnings=False
                )
                if self.protocol.Params.model_validate(values) == self.params:
                    return values
        return self.settings.protocol.model_extra or {}

    def _validated(self, model: type[Model], values: object, place: Place) -> Model:
        self._models[place] = model
        context = {"folder": self.path.parent, "inputs": self._named}
        try:
            valid = model.model_validate(values, context=context)
        except ValidationError as error:
            with suppress(Exception):  # The protocol is wanted only to place a stray parameter.
                name = str(self._source.values["protocol"]["name"])
                self._models["protocol",] = find_protocol(name, self.path.parent).Params
            raise explain(error, self._source, place, self._models) from None
        for at in switches_as_numbers(values, valid, place):
            raise self._source.error(at, f"{dotted(at)} should be a number, not true or false")
        return valid

    def _check_source_kind(self) -> None:
        name, takes = self.settings.protocol.name, self.protocol.takes
        other = "sites" if takes == "topology" else "topology"
        if getattr(self.settings, other) is not None:
            problem = f"{name} runs on `{takes}`, and has no use for `{other}`"
            raise self._source.error((other,), problem, "Remove it, or choose another protocol.")
        if getattr(self.settings, takes) is None:
            example = "{edges: links.csv}" if takes == "topology" else "[{name: a, table: a.csv}]"
            remedy = f"For example, `{takes}: {example}`."
            raise self._source.error(("protocol",), f"{name} needs the key `{takes}`", remedy)

    def _check_rounds(self) -> None:
        """A run that is set to outlast the default limit would fail only after minutes or hours."""
        rounds, limit = getattr(self.params, "rounds", None), self.settings.max_rounds
        if type(rounds) is int and rounds > limit and "max_rounds" not in self._source.values:
            problem = f"protocol.rounds is {rounds:,}, and the limit is {limit:,}"
            raise self._source.error(("protocol", "rounds"), problem, "Set `max_rounds` higher.")

    @contextmanager
    def _blaming(self, *place: str) -> Iterator[None]:
        """An error that names no file of its own is the scenario's."""
        try:
            yield
        except InputError as error:
            if error.path is not None:
                raise
            if named := re.match(r"(faults|log|protocol|topology|sites)(\.\w+)+", error.problem):
                steps = (int(step) if step.isdecimal() else step for step in named[0].split("."))
                raise self._source.error(tuple(steps), error.problem, error.remedy) from None
            raise self._source.error(place, error.problem, error.remedy) from None


def _with_imports(files: list[Path]) -> list[Path]:
    """These files, and those beside them that have been imported."""
    beside = [path for file in files for path in sorted(file.parent.glob("*.py"))]
    imported = [p for p in beside if getattr(sys.modules.get(p.stem), "__file__", "") == str(p)]
    return list(dict.fromkeys(files + imported))
