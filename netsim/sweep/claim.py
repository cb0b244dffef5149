"""Finding a sweep's folder: the one to resume, or else a new one."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from netsim.errors import InputError
from netsim.runs.storage import RUNS, write_whole
from netsim.sweep.folder import read_manifest
from netsim.sweep.journal import JOURNAL, is_result, read_journal
from netsim.sweep.manifest import CODE, MANIFEST, Manifest

_LOCK = ".lock"


@contextmanager
def claimed(manifest: Manifest, out: Path | None, note: Callable[[str], None]) -> Iterator[Path]:
    """A folder that is this sweep's alone for now, and where it has a use for every finished run.

    So a sweep may grow in place, but never replaces another's results or mixes with them.
    """
    passed_over = None
    for path in [out] if out else _default_folders(manifest.name):
        with ExitStack() as held:
            try:
                obstacle = _obstacle(path, manifest, held)
                if obstacle is None:
                    _furnish(path, manifest)
            except OSError as error:
                problem = f"the sweep's folder can't be made: {error.strerror}"
                raise InputError(problem, path=path, remedy="Choose another with --out.") from None
            if obstacle is None:
                if passed_over and not (path / JOURNAL).exists():
                    note(f"Starting afresh, since {passed_over}")
                yield path
                return
        passed_over = f"{path} {obstacle}"
    remedy = "A sweep never overwrites results. Give a new or empty folder."
    raise InputError(f"this {obstacle}", path=out, remedy=remedy)


def _default_folders(name: str) -> Iterator[Path]:
    """Those that exist come first, as the one to resume may lie beyond a deleted one."""
    stem = f"{name.removeprefix('sweep-')}-sweep"
    numbers = [path.name.removeprefix(f"{stem}-") for path in RUNS.glob("*-sweep-*")]
    taken = [1] * (RUNS / stem).exists() + sorted(int(n) for n in numbers if n.isdecimal())
    for number in taken:
        yield RUNS / (stem if number == 1 else f"{stem}-{number}")
    for number in count(max(taken, default=0) + 1):
        yield RUNS / (stem if number == 1 else f"{stem}-{number}")


def _obstacle(path: Path, manifest: Manifest, held: ExitStack) -> str | None:
    if path.exists() and not (path / MANIFEST).is_file() and not _is_empty(path):
        return "is in use, and holds no sweep"
    path.mkdir(parents=True, exist_ok=True)
    try:
        held.enter_context(FileLock(path / _LOCK, timeout=0))
    except Timeout:
        if (path / MANIFEST).is_file() and _keys(read_manifest(path)) == _keys(manifest):
            problem = "this sweep is running already"
            raise InputError(problem, path=path, remedy="Wait for it, or stop it first.") from None
        return "is in use by a sweep that is running"
    if not (path / MANIFEST).is_file():
        return None
    older = read_manifest(path)
    finished = {key for key, outcome in read_journal(path).items() if is_result(outcome)}
    if finished <= _keys(manifest):
        return None
    return f"holds other results: {'; '.join(older.differences(manifest))}"


def _is_empty(path: Path) -> bool:
    """But for what a sweep leaves that is killed as it starts."""
    return path.is_dir() and all(
        entry.name == _LOCK or entry.match(f"{MANIFEST}.*.part") for entry in path.iterdir()
    )


def _keys(manifest: Manifest) -> set[str]:
    return {slot.key for slot in manifest.slots()}


def _furnish(path: Path, manifest: Manifest) -> None:
    write_whole(path / MANIFEST, json.dumps(msgspec.to_builtins(manifest)).encode())
    for file in {file for setting in manifest.settings for file in setting.code}:
        (path / CODE).mkdir(exist_ok=True)
        write_whole(path / manifest.code_copy(file), Path(file).read_bytes())
