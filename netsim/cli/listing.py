"""`netsim list` and `netsim schema`: what can be run, and with which keys."""

import inspect
import json
import re
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer

from netsim.cli.output import say, show_rows

_WORDS = {int: "whole number", float: "number", str: "text", bool: "true or false", Path: "file"}


def list_(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="A protocol, my_file.py:MyActor, or a scenario."),
    ] = None,
) -> None:
    """List the protocols and ready scenarios, or describe one."""
    from netsim.registry import registered
    from netsim.scenario.ready import opening_comment, ready_scenarios

    ready = ready_scenarios()
    if name is None:
        say("Protocols (netsim list NAME shows the parameters)", "bold")
        show_rows([(known, _purpose(known)) for known in registered()], "cyan")
        rows = [(known, _first_sentence(opening_comment(path))) for known, path in ready.items()]
        say("\nReady scenarios (netsim run NAME)", "bold")
        show_rows([row for row in rows if not row[0].startswith("sweep-")], "cyan")
        say("\nReady sweeps (netsim sweep NAME)", "bold")
        show_rows([row for row in rows if row[0].startswith("sweep-")], "cyan")
        return
    if name in registered() or name not in ready:
        _describe(name)
    if name in ready:
        say("\n" * (name in registered()) + f"The scenario {ready[name]}", "bold")
        say(ready[name].read_text("utf-8").rstrip())


def schema() -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from netsim.scenario.schema import scenario_schema

    print(json.dumps(scenario_schema(), indent=2))


def _purpose(name: str) -> str:
    from netsim.registry import find_protocol

    try:
        return _first_sentence(find_protocol(name).__doc__ or "")
    except Exception as error:  # One broken package must not hide the others.
        return f"can't be loaded: {error}"


def _first_sentence(text: str) -> str:
    paragraph = " ".join(text.strip().partition("\n\n")[0].split())
    return re.split(r"(?<=\.) (?=[A-Z])", paragraph)[0]


def _describe(name: str) -> None:
    from netsim.registry import find_protocol

    protocol = find_protocol(name)
    say(f"{name}, which runs on `{protocol.takes}`", "bold")
    if protocol.__doc__:
        say(inspect.cleandoc(protocol.__doc__))
    rows = []
    for key, field in protocol.Params.model_fields.items():
        default = "required"
        if not field.is_required():
            value = field.get_default(call_default_factory=True, validated_data={})
            shown = value if isinstance(value, str) else json.dumps(value, default=str)
            default = "optional" if value is None else f"default {shown}"
        text = f"{_kind(field.annotation)}; {default}"
        rows.append((field.alias or key, "\n".join(filter(None, [text, field.description]))))
    say("\nParameters" if rows else "\nIt has no parameters.", "bold")
    show_rows(rows, "cyan")


def _kind(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _kind(arguments[0])
    if origin is Literal:
        return " | ".join(map(str, arguments))
    if origin in (Union, UnionType):
        return " | ".join(_kind(member) for member in arguments if member is not NoneType)
    if origin in (list, tuple, set, frozenset):
        return f"list of {_kind(arguments[0])}" if arguments else "list"
    if keys := getattr(annotation, "model_fields", None):
        return f"{{{', '.join(keys)}}}"
    return _WORDS.get(annotation) or str(getattr(annotation, "__name__", annotation))
