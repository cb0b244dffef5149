"""A sweep with every one of its settings checked, before anything runs."""

import json
import pickle
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from pydantic import ValidationError

from netsim.errors import InputError
from netsim.protocol import Protocol
from netsim.runs.plain import plain
from netsim.runs.runner import versions
from netsim.scenario import Scenario, find_scenario
from netsim.scenario.mistakes import explain
from netsim.sites import hide_passwords
from netsim.sweep.grid import Choice, expand
from netsim.sweep.identity import Inputs
from netsim.sweep.manifest import FORMAT, OWN_COLUMNS, Manifest, Setting, Slot
from netsim.sweep.settings import MAX_RUNS, Sweep
from netsim.sweep.source import SweepSource
from netsim.sweep.trial import Task

SEED_STRIDE = 1_000_000
"""Far apart, so that sweeps with the seeds 1 and 2 have no repetition in common."""

_EXAMPLE = """Add, for example:
    sweep:
      repetitions: 10
      vary: {faults.loss: [0, 0.1, 0.2]}
  or give --vary faults.loss=0,0.1,0.2 or --repetitions 10."""


class Plan:
    def __init__(
        self,
        scenario: str | PathLike[str],
        *,
        vary: Mapping[str, object] | None = None,
        repetitions: int | None = None,
        seed: int | None = None,
        overrides: Mapping[str, object] | None = None,
    ) -> None:
        self._fixed = {**(overrides or {}), **({} if seed is None else {"seed": seed})}
        if repetitions is not None:
            self._fixed["sweep.repetitions"] = repetitions
        self._source = SweepSource(find_scenario(scenario), self._fixed, vary or {})
        self._inputs = Inputs()
        self._versions = versions()
        self._sources: list[bytes] = []
        """Each setting's values, pickled for the workers. They may hold passwords."""
        self.protocols: dict[str, type[Protocol]] = {}
        self.manifest = self._planned(self._sweep())

    def task(self, slot: Slot) -> Task:
        named = [*slot.setting.data, *slot.setting.code]
        files = {path: self.manifest.inputs[path] for path in named}
        return Task(slot.key, self._sources[slot.number - 1], slot.seed, files)

    def _sweep(self) -> Sweep:
        source = self._source
        if source.values.get("sweep") is None:
            raise InputError("this scenario has no `sweep`", path=source.path, remedy=_EXAMPLE)
        try:
            return Sweep.model_validate(source.values["sweep"])
        except ValidationError as error:
            raise explain(error, source, ("sweep",), {("sweep",): Sweep}) from None

    def _planned(self, sweep: Sweep) -> Manifest:
        grid = expand(
            {key: axis for key, axis in sweep.vary.items() if key != "seed"}, self._source
        )
        seeds = self._listed_seeds(sweep)
        if len(grid) * (len(seeds) or sweep.repetitions) > MAX_RUNS:
            problem = f"the sweep has more than the limit of {MAX_RUNS:,} runs"
            raise self._source.error(("sweep",), problem, "Cut it into several.")
        settings = []
        for choices in grid:
            scenario = self._scenario(choices)
            settings.append(self._setting(choices, scenario))
        first = scenario.settings.seed
        return Manifest(
            format=FORMAT,
            name=plain(scenario.name),
            seeds=seeds or [(first + SEED_STRIDE * n) % 2**63 for n in range(sweep.repetitions)],
            show=sweep.show,
            timeout=sweep.timeout,
            may_fail=sweep.may_fail,
            inputs=self._inputs.digests,
            versions=self._versions,
            settings=settings,
        )

    def _listed_seeds(self, sweep: Sweep) -> list[int]:
        if "seed" not in sweep.vary:
            return []
        listed = [choices[0] for choices in expand({"seed": sweep.vary["seed"]}, self._source)]
        if sweep.repetitions not in (1, len(listed)):
            problem = "the listed seeds are the repetitions, and `repetitions` differs from them"
            raise self._source.error(("sweep", "repetitions"), problem, "Keep one of the two.")
        for _, seed, origin, *_ in listed:
            if type(seed) is not int or not 0 <= seed < 2**63:
                raise self._source.error(origin, f"a seed is a whole number from 0, not {seed!r}")
        return [choice.value for choice in listed]

    def _scenario(self, choices: Sequence[Choice]) -> Scenario:
        for choice in choices:
            self._check_column(choice)
        # What replaces a whole section comes before the keys inside it.
        keys = sorted((c for c in choices if c.is_key), key=lambda c: c.column.count("."))
        try:
            source = self._source.varied((c.column, c.value, c.origin) for c in keys)
            self._sources.append(pickle.dumps(source))
            return Scenario(source)
        except InputError as error:
            if axes := [f"{c.column} = {_cell(c.column, c.value)}" for c in choices if c.is_axis]:
                where = f"This is in the sweep's setting {', '.join(axes)}."
                error.remedy = "\n  ".join(filter(None, [error.remedy, where]))
            raise

    def _check_column(self, choice: Choice) -> None:
        name, problem, remedy = choice.column, None, None
        if not choice.is_key:
            if name in OWN_COLUMNS:
                problem, remedy = f"the table has its own column `{name}`", "Rename these cases."
        elif name == "seed" or name.split(".")[0] == "sweep":
            problem = f"`{name}` must be the same in every setting"
        elif not all(name.split(".")):
            problem, remedy = f"`{name}` is not a key", "Write it like protocol.depth."
        elif fixed := [key for key in self._fixed if f"{key}.".startswith(f"{name}.")]:
            problem = f"the sweep sets `{name}` here, which would undo --set {fixed[0]}"
        if problem:
            raise self._source.error(choice.origin, problem, remedy)

    def _setting(self, choices: Sequence[Choice], scenario: Scenario) -> Setting:
        resolved = scenario.resolved()
        self.protocols[scenario.protocol_name] = scenario.protocol
        return Setting(
            digest=self._inputs.identify(scenario, resolved, self._versions),
            values={choice.column: _cell(choice.column, choice.value) for choice in choices},
            axes=[choice.column for choice in choices if choice.is_axis],
            scenario=resolved,
            data=list(map(str, scenario.data_files)),
            code=list(map(str, scenario.code_files.values())),
        )


def _cell(column: str, value: Any) -> Any:
    """A value as the table shows it: a scalar, with no password."""
    if column.endswith(".password"):
        return "***"
    value = plain(value)
    if isinstance(value, dict):
        keys = (f"{key}: {_nested(f'.{key}', item)}" for key, item in value.items())
        return f"{{{', '.join(keys)}}}"
    if isinstance(value, list):
        return f"[{', '.join(_nested('', item) for item in value)}]"
    return hide_passwords(value) if isinstance(value, str) else value


def _nested(column: str, value: Any) -> str:
    cell = _cell(column, value)
    return cell if isinstance(cell, str) else json.dumps(cell)
