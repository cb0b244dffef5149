"""Writes docs/api.md from the code. A test fails when the page is out of date."""

import inspect
import re
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
MODULES = [
    "",
    ".parts",
    ".testing",
    ".figures",
    ".sites",
    ".tables",
    ".topology",
    ".ranks",
    ".audit",
]
OPENING = """# Python API

The public names. `python tools/reference.py` writes this page, and `help(name)` says more.
"""


def call(name, member):
    """The name, with the parameters if it is a function."""
    if not inspect.isroutine(member):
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


def summary(member):
    is_own = getattr(member, "__module__", "netsim").startswith("netsim")
    text = (member.__doc__ or "") if is_own and not isinstance(member, int | float | str) else ""
    first = " ".join(inspect.cleandoc(text).split("\n\n")[0].split())
    return "" if re.match(r"\w+\(.*\)$", first) else first.replace("|", "\\|")


def members(owner):
    fields = [*vars(owner).get("__annotations__", ()), *vars(owner)]
    hidden = ("_", "model_")
    return [name for name in dict.fromkeys(fields) if not name.startswith(hidden)]


def row(name, member):
    described = summary(member)
    if inspect.isclass(member) and member.__module__.startswith("netsim") and members(member):
        described += " Has " + ", ".join(f"`{each}`" for each in members(member)) + "."
    return f"| `{call(name, member)}` | {described.strip()} |\n"


def page():
    text = OPENING
    for suffix in MODULES:
        module = import_module(f"netsim{suffix}")
        text += f"\n## {module.__name__}\n\n| Name | |\n|---|---|\n"
        text += "".join(row(name, getattr(module, name)) for name in sorted(module.__all__))
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
