"""Finding protocols and other plug-ins: by entry point, or in a user's file."""

import importlib.util
import os
import sys
from difflib import get_close_matches
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from netsim.engine.actor import Actor
from netsim.engine.failure import user_frames
from netsim.engine.streams import key_of
from netsim.errors import InputError
from netsim.protocol import Protocol, protocol_of

PROTOCOLS = "netsim.protocols"
loaded_files: list[Path] = []
"""The users' files that this process has run. Another must load them to unpickle their classes."""


@cache
def registered(group: str = PROTOCOLS) -> dict[str, EntryPoint]:
    """The installed plug-ins of a group by name, not yet imported."""
    return {entry.name: entry for entry in sorted(entry_points(group=group))}


def actor_file(name: str, folder: Path) -> Path | None:
    """The file that a name like `my_file.py:MyActor` points at."""
    file, _, _ = name.rpartition(":")
    return (folder / file).resolve() if file.endswith(".py") and "\0" not in file else None


def find_protocol(name: str, folder: Path | None = None) -> type[Protocol]:
    """`name` is a registered name, or `my_file.py:MyActor` with the path relative to `folder`."""
    if path := actor_file(name, folder or Path()):
        return protocol_of(_class_in(path, name.rpartition(":")[2]))
    known = registered()
    if name.lower() not in known and name not in known:
        near = get_close_matches(name, known, 1)
        hint = f"Did you mean {near[0]}? " if near else ""
        raise InputError(
            f"there is no protocol named {name!r}",
            remedy=f"{hint}Give one of {', '.join(known)}, or your own as my_file.py:MyActor.",
        )
    return protocol_of((known.get(name) or known[name.lower()]).load())


def _class_in(path: Path, name: str) -> type:
    members = vars(load_file(path))
    found = members.get(name)
    if not isinstance(found, type):
        offered = [
            key
            for key, member in members.items()
            if isinstance(member, type)
            and issubclass(member, Actor | Protocol)
            and not member.__module__.startswith("netsim.")
        ]
        remedy = (
            f"It has {', '.join(offered)}." if offered else "Define a subclass of netsim.Actor."
        )
        raise InputError(f"there is no class {name}", path=path, remedy=remedy)
    return found


def load_file(path: Path) -> ModuleType:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name.)
        raise InputError(
            "no such file", path=path, remedy="Paths are relative to the scenario file."
        )
    source = path.read_bytes()
    # Keyed by content, so that one file gives one set of classes and an edited file new ones.
    name = f"{path.stem}_{key_of(0, path, source):x}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))  # It may import the files beside it.
    try:
        exec(compile(source, path, "exec"), vars(module))
    except SyntaxError as error:
        del sys.modules[name]
        raise InputError(
            error.msg,
            path=error.filename or path,
            line=error.lineno,
            remedy=(error.text or "").strip(),
        ) from None
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        problem = f"loading it raised {type(error).__name__}: {error}"
        raise InputError(problem, path=path, remedy=user_frames(error).strip()) from None
    finally:
        sys.path.remove(str(path.parent))
    loaded_files.append(path)
    return module
