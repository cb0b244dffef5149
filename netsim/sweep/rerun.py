"""One row of a sweep, run alone from what the sweep's folder holds."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from netsim.engine.observer import Observer
from netsim.errors import InputError
from netsim.runs import RunFolder, run_scenario
from netsim.scenario.document import dump
from netsim.sweep.folder import SweepFolder
from netsim.sweep.trial import require_unchanged

_WHOLE_LOG = dict.fromkeys(["limit", "megabytes", "rounds", "actors"])


def rerun(
    sweep: SweepFolder,
    row: int,
    out: str | PathLike[str] | None,
    overrides: Mapping[str, object],
    observers: Iterable[Observer],
) -> RunFolder:
    manifest = sweep.manifest
    if not 1 <= row <= len(manifest):
        remedy = f"Its rows are 1 to {len(manifest):,}, in the first column of runs.csv."
        raise InputError(f"the sweep has no row {row}", path=sweep.path, remedy=remedy)
    slot = manifest.slot(row)
    setting = slot.setting
    copies = {path: sweep.path / manifest.code_copy(path) for path in setting.code}
    require_unchanged({str(copies.get(p, p)): manifest.inputs[p] for p in [*setting.data, *copies]})
    log = (setting.scenario.get("log") or {}) | _WHOLE_LOG
    with TemporaryDirectory() as scratch:
        for path, copy in copies.items():
            Path(scratch, Path(path).name).write_bytes(copy.read_bytes())
        file = Path(scratch, f"{Path(manifest.name).name}-row{row}.yaml")
        file.write_text(dump(setting.scenario | {"seed": slot.seed, "log": log}), "utf-8")
        return run_scenario(file, out=out, overrides=overrides, observers=observers)
