"""Reading a sweep's folder, finished or not. Only `rerun` runs any of the user's code."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from netsim.errors import InputError
from netsim.paths import typed_path
from netsim.sweep.journal import Outcome, read_journal
from netsim.sweep.manifest import COLUMNS, COUNTS, FORMAT, MANIFEST, OWN_COLUMNS, Manifest
from netsim.sweep.rows import Rows

if TYPE_CHECKING:
    import pyarrow as pa

    from netsim.engine.observer import Observer
    from netsim.runs import RunFolder

FIGURES = "figures.json"


def is_sweep(path: str | PathLike[str]) -> bool:
    return (typed_path(path) / MANIFEST).is_file()


def open_sweep(path: str | PathLike[str]) -> SweepFolder:
    folder = typed_path(path)
    if not is_sweep(folder):
        problem = "this is not a sweep's folder" if folder.exists() else "there is no such folder"
        raise InputError(problem, path=folder, remedy="Give the folder that `netsim sweep` names.")
    return SweepFolder(folder, read_manifest(folder), read_journal(folder))


def read_manifest(folder: Path) -> Manifest:
    try:
        values = json.loads((folder / MANIFEST).read_bytes())
        if values["format"] == FORMAT:
            return msgspec.convert(values, Manifest)
    except (ValueError, LookupError, TypeError, RecursionError, OSError) as error:
        remedy = "Restore the file, or run the sweep into another folder."
        raise InputError(f"can't be read: {error}", path=folder / MANIFEST, remedy=remedy) from None
    problem = f"the sweep has format {values['format']!r}, and this netsim reads format {FORMAT}"
    raise InputError(problem, path=folder, remedy="Upgrade netsim.")


class SweepFolder:
    """A sweep on disk, as it stood when it was opened."""

    def __init__(self, path: Path, manifest: Manifest, outcomes: Mapping[str, Outcome]) -> None:
        self.path = path
        self.manifest = manifest
        self._outcomes = outcomes

    def __repr__(self) -> str:
        return f"<SweepFolder {self.path}: {len(self.rows()):,} of {len(self.manifest):,} runs>"

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def complete(self) -> bool:
        """Whether every run has its row, good or bad."""
        return all(slot.key in self._outcomes for slot in self.manifest.slots())

    @property
    def ok(self) -> bool:
        """Whether every run ended well and its checks hold."""
        return self.complete and all(self._outcomes[s.key]["ok"] for s in self.manifest.slots())

    @property
    def passes(self) -> bool:
        """Whether it is `ok`, or complete with failures that its `may_fail` allows."""
        return self.complete if self.manifest.may_fail else self.ok

    def rows(self) -> Rows:
        """The runs that have ended. Unlike the table, these keep measures that are lists."""
        rows = Rows((), self.manifest.axes)
        taken = OWN_COLUMNS.union(self.manifest.varied)
        for slot in self.manifest.slots():
            if outcome := self._outcomes.get(slot.key):
                row: dict[str, Any] = dict(zip(COLUMNS, slot, strict=False)) | slot.setting.values
                row |= {name: outcome.get(name) for name in ("status", "ok", *COUNTS)}
                for name, value in outcome.get("measures", {}).items():
                    row[f"measures.{name}" if name in taken else name] = value
                rows.append(row | {"failure": outcome.get("failure")})
        return rows

    def table(self) -> pa.Table:
        """The rows of runs.csv and runs.parquet."""
        from netsim.sweep.tables import runs_table

        return runs_table(self.rows(), self.manifest)

    def figures(self) -> list[dict[str, Any]]:
        """What the protocols made of the rows when the sweep was complete, as it was stored."""
        try:
            return list(json.loads((self.path / FIGURES).read_bytes()))
        except FileNotFoundError:
            return []
        except (ValueError, TypeError) as error:
            problem, remedy = f"can't be read: {error}", "Run the sweep again, to write it anew."
            raise InputError(problem, path=self.path / FIGURES, remedy=remedy) from None

    def report(self, out: str | PathLike[str] | None = None) -> Path:
        """Write the page of means and intervals, by default to report.html in the folder."""
        from netsim.sweep.exports import write_report

        return write_report(self, out)

    def rerun(
        self,
        row: int,
        *,
        out: str | PathLike[str] | None = None,
        overrides: Mapping[str, object] | None = None,
        observers: Iterable[Observer] = (),
    ) -> RunFolder:
        """Make one row's run alone, into a run folder with its whole message log."""
        from netsim.sweep.rerun import rerun

        return rerun(self, row, out, overrides or {}, observers)
