"""Claiming a folder for a run, and writing files that are either whole or absent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from netsim.errors import InputError
from netsim.runs.folder import RUNS as RUNS
from netsim.runs.folder import SCENARIO


class Claim:
    """An empty folder that is now this run's alone: `out`, or else runs/NAME, runs/NAME-2, ..."""

    def __init__(self, out: Path | None, name: str) -> None:
        numbered = (RUNS / (name if n == 1 else f"{name}-{n}") for n in count(1))
        for self.path in [out] if out else numbered:
            self._made = [p for p in (self.path, *self.path.parents) if not os.path.lexists(p)]
            if (out or self._made) and self._take():
                return
        remedy = "A run never overwrites anything. Give a new or empty folder."
        raise InputError("this is already in use", path=out, remedy=remedy)

    def _take(self) -> bool:
        try:
            if self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
                return False
            self.path.mkdir(parents=True, exist_ok=True)
            try:  # Of two runs that start together, only one can create this file.
                (self.path / SCENARIO).touch(exist_ok=False)
            except FileExistsError:
                return False
        except OSError as error:
            problem = f"the run folder can't be made: {error.strerror}"
            raise InputError(problem, path=self.path, remedy="Choose another with --out.") from None
        return True

    def release(self, names: list[str]) -> None:
        """Leave no trace of a run that never started. `names` are the files that it wrote."""
        with suppress(OSError):
            for name in {*names, SCENARIO}:
                (self.path / name).unlink(missing_ok=True)
            for folder in self._made:
                folder.rmdir()


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes its name only once all of it is on the disk."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        partial.unlink(missing_ok=True)  # If a link has this name, it is not written through.
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes) -> None:
    with whole_file(path) as file:
        file.write(data)
