"""CPU time without that of imports.

Every worker begins with the same setting, and its first run loads the libraries that a protocol
imports late. Counted, they would make that one setting look ten times slower in all its runs.
"""

import builtins
from time import process_time
from typing import Any, Self


class Stopwatch:
    def __enter__(self) -> Self:
        self._import, builtins.__import__ = builtins.__import__, self._untimed_import
        self._began = process_time()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds = process_time() - self._began
        builtins.__import__ = self._import

    def _untimed_import(self, *arguments: Any, **keywords: Any) -> Any:
        builtins.__import__, paused = self._import, process_time()
        try:
            return self._import(*arguments, **keywords)
        finally:
            self._began += process_time() - paused
            builtins.__import__ = self._untimed_import
