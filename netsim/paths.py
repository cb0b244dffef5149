"""Paths as users type them."""

import os
from pathlib import Path


def typed_path(given: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. `Path.expanduser` would raise on a name such as `~data.csv`."""
    return Path(os.path.expanduser(given))  # noqa: PTH111
