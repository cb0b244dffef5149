"""The scenarios that come with netsim, which can be run by name."""

from difflib import get_close_matches
from itertools import takewhile
from os import PathLike
from pathlib import Path

from netsim.errors import InputError
from netsim.paths import typed_path

_PACKAGE = Path(__file__).parents[1]


def ready_scenarios() -> dict[str, Path]:
    folder = _PACKAGE / "ready"  # Where a wheel has them.
    if not folder.is_dir():
        folder = _PACKAGE.parent / "scenarios"
    return dict(sorted((path.stem, path) for path in folder.glob("*.yaml")))


def find_scenario(name: str | PathLike[str]) -> Path:
    """A file, with or without its ending, or else the ready scenario of that name."""
    given = typed_path(name)
    inside = [given / "scenario.yaml", given / f"{given.name}.yaml"]
    for path in [given, Path(f"{given}.yaml"), Path(f"{given}.yml"), *inside]:
        if path.is_file():
            return path
    ready = ready_scenarios()
    if str(name) in ready:
        return ready[str(name)]
    beside = [str(path) for path in given.parent.glob("*.y*ml")]
    near = (
        get_close_matches(str(given), beside, 1, 0.75)
        or [known for known in ready if known.startswith(f"{given.stem}-")]
        or get_close_matches(given.stem, ready, 1)
    )
    hint = f"Did you mean {' or '.join(near)}? " if near else ""
    remedy = f"{hint}`netsim list` shows the ready scenarios."
    raise InputError("there is no such scenario file", path=given, remedy=remedy)


def opening_comment(path: Path) -> str:
    """What a ready scenario says of itself."""
    lines = path.read_text("utf-8").splitlines()
    comment = takewhile(lambda line: line.startswith("#"), lines)
    return " ".join(line.lstrip("# ") for line in comment if "yaml-language-server" not in line)
