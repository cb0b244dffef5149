"""Writes docs/api.md from the code. A test fails when the page is out of date."""

import ast
import inspect
import re
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "api.md"
PACKAGES = ["parts", "testing", "figures", "audit", "ranks", "sites", "tables", "topology"]
IN_FULL = ["Actor", "Inbox", "Protocol", "World", "Simulation", "Run", "RunFolder", "MessageLog"]
OPENING = """# Python API

The public names. `python tools/reference.py` writes this page, and `help(name)` says more.
"""


@cache
def attribute_docstrings():
    """The text under each assignment, which Python does not keep, by (class or None, name)."""
    found = {}
    for path in sorted((ROOT / "netsim").rglob("*.py")):
        module = ast.parse(path.read_text("utf-8"))
        for scope in module, *(node for node in module.body if isinstance(node, ast.ClassDef)):
            for line, below in pairwise(scope.body):
                target = getattr(line, "target", None) or getattr(line, "targets", [None])[0]
                if isinstance(target, ast.Name) and isinstance(below, ast.Expr):
                    text = getattr(below.value, "value", "")
                    found[getattr(scope, "name", None), target.id] = str(text)
    return found


def call(name, member):
    """The name, with the parameters if it is a function."""
    if not inspect.isroutine(member) or not callable(member):
        return name
    signature = inspect.signature(member)
    kept = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name not in ("self", "cls")
    ]
    text = str(signature.replace(parameters=kept, return_annotation=signature.empty))
    waits = "await " if inspect.iscoroutinefunction(member) else ""
    return waits + name + re.sub(r"<[^>]*>", "...", text)


def summary(owner, name, member):
    text = attribute_docstrings().get((owner, name))
    if text is None:
        defined = getattr(member, "fget", None) or getattr(member, "func", member)
        is_own = getattr(defined, "__module__", "").startswith("netsim")
        text = (defined.__doc__ or "") if is_own and hasattr(defined, "__qualname__") else ""
    first = " ".join(inspect.cleandoc(text).split("\n\n")[0].split())
    is_generated = re.match(r"\w+\(.*\)$", first)
    return "" if is_generated else first.replace("|", "\\|")


def members(owner):
    defined = (name for name in vars(owner) if name not in getattr(owner, "__slots__", ()))
    names = dict.fromkeys([*inspect.get_annotations(owner), *defined])
    return [name for name in names if not name.startswith(("_", "model_"))]


def row(name, member, owner=None):
    described = summary(owner, name, member)
    if not owner and name in IN_FULL:
        described += f" See [below](#{name.lower()})."
    elif inspect.isclass(member) and member.__module__.startswith("netsim") and members(member):
        described += " Has " + ", ".join(f"`{each}`" for each in members(member)) + "."
    return f"| `{call(name, member)}` | {described.strip()} |\n"


def table(heading, holder, names, owner=None):
    rows = (row(name, getattr(holder, name, None), owner) for name in names)
    return f"\n{heading}\n\n| Name | |\n|---|---|\n" + "".join(rows)


def page():
    netsim = import_module("netsim")
    text = OPENING + table("## netsim", netsim, sorted(netsim.__all__))
    for name in IN_FULL:
        owner = getattr(netsim, name)
        text += table(f"### {name}", owner, members(owner), name)
    for package in PACKAGES:
        module = import_module(f"netsim.{package}")
        text += table(f"## {module.__name__}", module, sorted(module.__all__))
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
