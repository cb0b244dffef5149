"""What sweep.json holds: every run that a sweep is to make, and all that they depend on."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from msgspec import Struct

from netsim.runs.wording import counted

FORMAT = 1
MANIFEST = "sweep.json"
CODE = "code"

COLUMNS = "row", "setting", "repetition", "seed"
COUNTS = "actors", "links", "rounds", "messages", "bytes", "crashed", "undecided", "seconds"
OWN_COLUMNS = frozenset([*COLUMNS, "status", "ok", *COUNTS, "failure"])


class Setting(Struct):
    """One combination of values."""

    digest: str
    """Of all that decides a run's result, other than its seed."""
    values: dict[str, Any]
    axes: list[str]
    """Those of the values that are varied. The others follow from a case."""
    scenario: dict[str, Any]
    """As a run folder would hold it."""
    data: list[str]
    code: list[str]


class Slot(NamedTuple):
    """A row of the table: its COLUMNS, of which the first three count from 1."""

    row: int
    number: int
    repetition: int
    seed: int
    setting: Setting

    @property
    def key(self) -> str:
        """What the journal knows the run by, wherever it stands in the table."""
        return f"{self.setting.digest}-{self.seed}"


class Manifest(Struct):
    format: int
    name: str
    seeds: list[int]
    show: list[str] | None
    timeout: float | None
    may_fail: bool
    inputs: dict[str, str]
    """The digest of each file, by its path, of each table on a server and of each package."""
    versions: dict[str, str]
    settings: list[Setting]

    def __len__(self) -> int:
        return len(self.settings) * len(self.seeds)

    @property
    def axes(self) -> list[str]:
        return _merged(setting.axes for setting in self.settings)

    @property
    def varied(self) -> list[str]:
        """The axes, and the keys that cases set."""
        return _merged(setting.values for setting in self.settings)

    def describe(self) -> str:
        settings, seeds = counted(len(self.settings), "setting"), len(self.seeds)
        return f"{counted(len(self), 'run')} ({settings} × {counted(seeds, 'repetition')})"

    def slot(self, row: int) -> Slot:
        setting, repetition = divmod(row - 1, len(self.seeds))
        seed = self.seeds[repetition]
        return Slot(row, setting + 1, repetition + 1, seed, self.settings[setting])

    def slots(self) -> Iterator[Slot]:
        return map(self.slot, range(1, len(self) + 1))

    def code_copy(self, path: str) -> str:
        """Where the folder keeps a user's Python file. Two of them may have one name."""
        return f"{CODE}/{self.inputs[path][:16]}.py"

    def differences(self, newer: "Manifest") -> list[str]:
        """Why the newer sweep has no use for some of this one's runs."""
        found = [
            f"{path} has changed"
            for path, digest in self.inputs.items()
            if newer.inputs.get(path, digest) != digest
        ]
        found += [
            f"{name} was {version} and is {newer.versions[name]}"
            for name, version in self.versions.items()
            if newer.versions.get(name, version) != version
        ]
        if not set(self.seeds) <= set(newer.seeds):
            found.append("some of its seeds are no longer asked for")
        return found or ["the scenario's values have changed"]


def _merged(orders: Iterable[Iterable[str]]) -> list[str]:
    """Names that only a later case has still stand before the axes that follow the cases."""
    merged: list[str] = []
    for order in dict.fromkeys(map(tuple, orders)):
        place = len(merged)
        for name in reversed(order):
            if name not in merged:
                merged.insert(place, name)
            place = merged.index(name)
    return merged
