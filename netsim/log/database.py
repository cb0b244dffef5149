"""A duckdb connection that can read some given files, and nothing else."""

from __future__ import annotations

import glob
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import msgspec

from netsim.errors import InputError
from netsim.log.format import METADATA_KEY, VERSION, Coverage

_EVENT_COLUMNS = (
    "{round: 'BIGINT', actor: 'VARCHAR', state: 'VARCHAR', kind: 'VARCHAR', name: 'VARCHAR', "
    "fields: 'JSON'}"
)
_DAMAGED = "Restore the file, or run the scenario again."


def literal(text: object) -> str:
    """Any text as an SQL expression."""
    valid = str(text).encode(errors="backslashreplace").decode()
    return "('" + valid.replace("'", "''").replace("\0", "' || chr(0) || '") + "')"


def one_of(column: str, values: Iterable[object]) -> str:
    listed = ", ".join(map(literal, values))
    return f"{column} IN ({listed})" if listed else "false"


def source(path: Path) -> str:
    """What stands after FROM to read a file. duckdb would read `*` or `x=1` in a path as syntax."""
    pattern = f"{literal(glob.escape(str(path.absolute())))}, hive_partitioning = false"
    if path.suffix == ".jsonl":
        return f"read_ndjson({pattern}, columns = {_EVENT_COLUMNS})"
    return f"read_parquet({pattern})"


class Database:
    def __init__(self, files: list[Path]) -> None:
        self._files = files
        spill = tempfile.mkdtemp(prefix="netsim-")
        weakref.finalize(self, shutil.rmtree, spill, ignore_errors=True)
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": spill,
            }
        )
        paths = [str(file.absolute()) for file in files]
        allowed = ", ".join(map(literal, {*paths, *map(glob.escape, paths)}))
        self.connection.execute(
            f"SET allowed_paths = [{allowed}]; SET enable_progress_bar = false; "
            "SET enable_external_access = false; SET lock_configuration = true"
        )

    def rows(self, query: str) -> list[Any]:
        with self.explaining():
            return self.connection.sql(query).fetchall()

    def records(self, query: str) -> list[dict[str, Any]]:
        with self.explaining():
            relation = self.connection.sql(query)
            return [dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()]

    def coverage(self, path: Path) -> Coverage:
        pattern = literal(glob.escape(str(path.absolute())))
        found = self.rows(
            f"SELECT value FROM parquet_kv_metadata({pattern}) WHERE key = '{METADATA_KEY}'"
        )
        if not found:
            raise InputError("this Parquet file is not a netsim message log", path=path)
        try:
            version = msgspec.json.decode(found[0][0], type=dict).get("format")
            if version == VERSION:
                return msgspec.json.decode(found[0][0], type=Coverage)
        except (ValueError, RecursionError) as error:
            raise InputError(f"can't be read: {error}", path=path, remedy=_DAMAGED) from None
        problem = f"the log has format {version!r}, and this netsim reads format {VERSION}"
        raise InputError(problem, path=path, remedy="Upgrade netsim.")

    @contextmanager
    def explaining(self, remedy: str | None = None) -> Iterator[None]:
        """With a `remedy`, the query is the user's. Otherwise only a damaged file can fail it."""
        try:
            yield
        except BrokenPipeError:
            raise
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except (duckdb.Error, OSError) as error:
            problem = re.sub(r'\s*(LINE \d+:|Did you mean "pg_).*', "", str(error), flags=re.DOTALL)
            if remedy:
                raise InputError(f"the query failed: {problem}", remedy=remedy) from None
            if isinstance(error, OSError) and error.errno:
                raise
            named = (file for file in self._files if str(file.absolute()) in problem)
            path = next(named, self._files[0])
            raise InputError(f"can't be read: {problem}", path=path, remedy=_DAMAGED) from None
