"""Reading a run folder. It holds only data, so this never runs the code of its protocol."""

import hashlib
import json
import os
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

import msgspec

from netsim.errors import InputError
from netsim.paths import typed_path

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT = 1
RUNS = Path("runs")
SUMMARY = "summary.json"
SCENARIO = "scenario.yaml"
EVENTS = "events.jsonl"
FIGURES = "figures.json"
UNFINISHED = "unfinished"
_COLUMNS = {
    "actors": {"string": ["id", "role", "status"], "int64": ["sent", "sent_bytes", "received"]},
    "links": {"int32": ["source", "target"], "double": ["weight"]},
    "traffic": {"string": ["state", "type"], "int64": ["round", "messages", "bytes"]},
}


class Count(TypedDict):
    messages: int
    bytes: int


class Input(TypedDict):
    path: str
    sha256: str
    bytes: int


class Outcome(TypedDict):
    name: Any
    holds: bool
    detail: Any


class EventCount(TypedDict):
    dropped: int
    missing_rounds: tuple[int, int] | None


class LogNote(TypedDict):
    note: str | None


class EventLine(TypedDict):
    round: int
    actor: str | None
    state: str | None
    kind: str
    name: Any
    fields: NotRequired[dict[str, Any]]


class Opening(TypedDict):
    """What summary.json holds from the start of a run."""

    format: int
    status: str
    ok: bool
    failure: str | None
    scenario: str
    protocol: str
    seed: int
    started: str
    inputs: list[Input]
    versions: dict[str, str]


class Closing(Opening):
    """What it holds once the run is saved."""

    failed_actor: str | None
    seconds: float
    actors: int
    links: int
    crashed: int
    undecided: int
    byzantine: int
    rounds: int
    messages: int
    bytes: int
    checks: list[Outcome]
    measures: dict[str, Any]
    notes: dict[str, Any]
    faults: dict[str, int]
    by_state: dict[str, Count]
    by_type: dict[str, Count]
    events: EventCount
    log: LogNote | None


def open_run(path: str | PathLike[str]) -> "RunFolder":
    """A run folder, given by its own path or by that of a file in it."""
    folder = typed_path(path)
    if folder.is_file() and folder.with_name(SUMMARY).is_file():
        folder = folder.parent
    if not (folder / SUMMARY).is_file():
        inside = sorted(folder.glob(f"*/{SUMMARY}"), key=lambda file: file.stat().st_mtime)
        remedy = "Give the folder that `netsim run` names in its last line."
        if (folder / "sweep.json").is_file():
            remedy = f"It is a sweep. Rerun one of its rows: netsim sweep {folder} --row N"
        elif (RUNS / folder / SUMMARY).is_file():
            remedy = f"Did you mean {RUNS / folder}?"
        elif inside:
            remedy = f"The newest run inside it is {inside[-1].parent}"
        problem = "this is not a run folder" if folder.exists() else "there is no such folder"
        raise InputError(problem, path=folder, remedy=remedy)
    _refuse_links(folder)
    summary = _json(folder / SUMMARY)
    if not (isinstance(summary, dict) and "format" in summary):
        raise InputError("this is not the summary of a netsim run", path=folder / SUMMARY)
    if summary["format"] != FORMAT:
        problem = f"the run has format {summary['format']!r}, and this netsim reads format {FORMAT}"
        raise InputError(problem, path=folder, remedy="Upgrade netsim.")
    try:
        msgspec.convert(summary, Closing if summary.get("ok") or "rounds" in summary else Opening)
    except msgspec.ValidationError as error:
        raise damaged(folder / SUMMARY, error) from None
    return RunFolder(folder, summary)


def _refuse_links(folder: Path) -> None:
    """A link in somebody else's folder could copy a file of this machine into a report."""
    for entry in folder.iterdir():
        if entry.is_symlink() and Path(os.path.realpath(entry)).parent != folder.resolve():
            remedy = "A run is read from its own folder only. Delete the link, or copy the file."
            raise InputError("this is a link to a file elsewhere", path=entry, remedy=remedy)


class RunFolder:
    """A run on disk. Its tables are pyarrow's, which have `to_pylist` and `to_pandas`."""

    def __init__(self, path: Path, summary: dict[str, Any]) -> None:
        self.path = path
        self.summary = summary

    def __repr__(self) -> str:
        return f"<RunFolder {self.path}: {self.status}>"

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def status(self) -> str:
        """Either "ok", or the reason why the run ended badly."""
        return str(self.summary["status"])

    @property
    def ok(self) -> bool:
        """Whether the run ended well and its checks hold."""
        return self.summary["ok"] is True

    @property
    def has_tables(self) -> bool:
        """False if the run is still going, was killed, or could not be saved."""
        return "rounds" in self.summary

    def require_tables(self) -> None:
        if not self.has_tables:
            problem = f"this run has no results or log ({self.summary['failure']})"
            remedy = f"To start it afresh: netsim run {self.scenario_path}"
            raise InputError(problem, path=self.path, remedy=remedy)

    @property
    def scenario_path(self) -> Path:
        return self.path / SCENARIO

    def results(self) -> "pa.Table":
        """The rows of results.csv, with their types."""
        return self._table("results")

    def actors(self) -> "pa.Table":
        return self._table("actors")

    def links(self) -> "pa.Table":
        """The links at the start. `source` and `target` are row numbers in `actors()`."""
        return self._table("links")

    def traffic(self) -> "pa.Table":
        """Messages and bytes by round, state and type."""
        return self._table("traffic")

    def figures(self) -> dict[str, Any]:
        """The protocol's `figures`, and the state diagrams of its `roles`."""
        path = self._existing(FIGURES)
        if not isinstance(stored := _json(path), dict):
            raise damaged(path, "it holds no figures")
        return stored

    def events(self) -> Iterator[EventLine]:
        path, decode = self._existing(EVENTS), msgspec.json.Decoder(EventLine).decode
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):  # A killed run may stop in the middle of a line.
                    return
                try:
                    yield decode(line)
                except (ValueError, RecursionError) as error:
                    raise damaged(path, error, number) from None

    def changed_inputs(self) -> list[str]:
        """A sentence on each file that is no longer what the run read."""
        changes = []
        for recorded in self.summary["inputs"]:
            path = self.path / recorded["path"]
            if not path.is_file():
                changes.append(f"{path} is gone")
            elif fingerprint(path)["sha256"] != recorded["sha256"]:
                changes.append(f"{path} has changed")
        return changes

    def _table(self, name: str) -> "pa.Table":
        import pyarrow as pa
        from pyarrow.parquet import ParquetFile

        path = self._existing(f"{name}.parquet")
        try:
            with ParquetFile(path) as file:
                table = file.read()
        except (pa.ArrowException, OSError) as error:
            raise damaged(path, error) from None
        kinds = {field.name: str(field.type) for field in table.schema}
        for kind, columns in _COLUMNS.get(name, {}).items():
            for column in columns:
                if kinds.get(column) != kind or table[column].null_count:
                    raise damaged(path, f"it should have a full column {column} of type {kind}")
        if len(table) != (expected := self.summary.get(name, len(table))):
            raise damaged(path, f"it has {len(table):,} rows, and the run had {expected:,} {name}")
        return table

    def _existing(self, name: str) -> Path:
        if not (self.path / name).is_file():
            self.require_tables()
            raise damaged(self.path / name, "it is gone")
        return self.path / name


def fingerprint(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            return {"path": str(path), "sha256": digest, "bytes": file.tell()}
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", path=path) from None


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError, OSError) as error:
        raise damaged(path, error, getattr(error, "lineno", None)) from None


def damaged(path: Path, error: Exception | str, line: int | None = None) -> InputError:
    remedy = "Restore the file, or run the folder's scenario.yaml again."
    return InputError(f"can't be read: {error}", path=path, line=line, remedy=remedy)
