"""`netsim new`: a folder to start from."""

import keyword
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from netsim.errors import InputError

_TEMPLATES = Path(__file__).with_name("templates")


def new(
    name: Annotated[
        Path | None, typer.Argument(metavar="NAME", help="The folder to make.", show_default=False)
    ] = None,
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="SCENARIO", help="Copy this ready scenario and its data."),
    ] = None,
) -> None:
    """Write an actor, a scenario and a test, or copy a ready scenario."""
    if source is not None:
        folder = name or Path(Path(source).stem)
        files = _copy_of(source)
    elif name is not None:
        folder, files = name, _fresh(name.resolve().name)
    else:
        raise InputError("nothing to make", remedy="Give a name, or --from and a ready scenario.")

    if folder.is_file():
        raise InputError("this is a file", path=folder, remedy="Name a folder to make.")
    for file in files:
        if (folder / file).exists():
            remedy = "Nothing was written. Choose another name."
            raise InputError("this file exists already", path=folder / file, remedy=remedy)
    for file, content in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(content)
        print(f"wrote {folder / file}")
    print(f"\nRun it:   netsim run {folder / next(iter(files))}")
    if source is None:
        print(f"Test it:  pytest {folder}")
        if not find_spec("pytest_asyncio"):
            print("The test needs: pip install pytest pytest-asyncio")


def _fresh(name: str) -> dict[str, bytes]:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    module, title = "_".join(words).lower(), "".join(map(str.capitalize, words))
    taken = {*sys.stdlib_module_names, "netsim", "algorithms", "networkx", "numpy", "pytest"}
    taken |= {"actor", "check", "solo", "none", "true", "false"}  # Names in the files written.
    if not module.isidentifier() or keyword.iskeyword(module) or module in taken:
        raise InputError(
            f"{name!r} can't name the protocol's Python module",
            remedy=f"Begin with a letter and avoid Python's own names, as in my_{module}.",
        )
    templates = {
        f"{module}.yaml": "scenario.yaml",
        f"{module}.py": "actor.py",
        f"test_{module}.py": "test.py",
    }
    return {
        file: Template((_TEMPLATES / f"{template}.txt").read_text("utf-8"))
        .substitute(module=module, Class=title)
        .encode()
        for file, template in templates.items()
    }


def _copy_of(source: str) -> dict[str, bytes]:
    from netsim.scenario import load_scenario

    scenario = load_scenario(source)
    path = scenario.path.resolve()
    files = {}
    for file in [path, *scenario.code_files.values(), *scenario.data_files]:
        if not file.is_relative_to(path.parent):
            remedy = "Copy this scenario by hand, and correct its paths."
            raise InputError(f"it reads {file}, outside its folder", path=path, remedy=remedy)
        files[str(file.relative_to(path.parent))] = file.read_bytes()
    return files
