"""Turning pydantic's findings into one message: the place, the value and the remedy."""

import re
import reprlib
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, PydanticUserError, ValidationError
from pydantic_core import ErrorDetails

from netsim.errors import InputError
from netsim.scenario.document import Place
from netsim.scenario.source import Source, dotted
from netsim.sites import hide_passwords

_EXPECTED = {
    "a set of keys": ["model_type", "dict_type", "model_attributes_type"],
    "a list": ["list_type", "tuple_type", "set_type", "frozen_set_type"],
    "a whole number": ["int_type", "int_parsing", "int_from_float"],
    "a number": ["float_type", "float_parsing"],
    "true or false": ["bool_type", "bool_parsing"],
    "text": ["string_type"],
    "a file's path": ["path_type"],
}
_WRONG_KIND = {kind: words for words, kinds in _EXPECTED.items() for kind in kinds}


def explain(
    error: ValidationError, source: Source, base: Place, models: dict[Place, type[BaseModel]]
) -> InputError:
    """`error` is about the values at `base`. `models` says which keys are valid where."""
    found = [(_place(source.values, (*base, *item["loc"])), item) for item in error.errors()]
    place, first = min(found, key=lambda pair: _rank(*pair))
    if first["type"] == "extra_forbidden":
        return source.error(place, *_unknown_key(place, models))
    if first["type"] == "missing" and isinstance(key := first["loc"][-1], str):
        return source.error(place, f"{dotted(place) or 'the scenario'} needs the key `{key}`")
    if (cause := first.get("ctx", {}).get("error")) is not None:
        if isinstance(cause, InputError) and cause.path is not None:
            return cause
        problem = f"{dotted(place)}: {getattr(cause, 'problem', cause)}"
        return source.error(place, problem, getattr(cause, "remedy", None))
    # Each member of a union has its own complaint about the one value.
    alike = [item for at, item in found if _rank(at, item) == _rank(place, first) and at == place]
    wanted = " or ".join(dict.fromkeys(map(_wanted, alike)))
    problem = f"{dotted(place)} is {_shown(place, first['input'])}, but should be {wanted}"
    return source.error(place, problem, _hint(first))


def switches_as_numbers(given: object, valid: object, place: Place) -> Iterator[Place]:
    """Where pydantic has read true as 1 or false as 0, which nobody means by `loss: true`."""
    if isinstance(given, bool) and type(valid) in (int, float):
        yield place
    elif isinstance(given, dict):
        for key, item in given.items():
            yield from switches_as_numbers(item, getattr(valid, str(key), None), (*place, key))
    elif isinstance(given, list) and isinstance(valid, list | tuple):
        for number, (item, became) in enumerate(zip(given, valid, strict=False)):
            yield from switches_as_numbers(item, became, (*place, number))


def _place(values: Any, location: Place) -> Place:
    """A location without the names that pydantic gives to members of unions."""
    place = []
    for step in location:
        if step in (values if isinstance(values, dict) else ()) or (
            isinstance(values, list) and step in range(len(values))
        ):
            place.append(step)
            values = values[step]
    return tuple(place)


def _rank(place: Place, item: ErrorDetails) -> tuple[bool, int, bool]:
    """A misspelt key explains a missing one, and the union member that got furthest was meant."""
    return item["type"] != "extra_forbidden", -len(place), item["type"] in _WRONG_KIND


def _wanted(item: ErrorDetails) -> str:
    context = item.get("ctx", {})
    if item["type"] in ("too_short", "too_long"):
        bound = "at least {min_length}" if "min_length" in context else "at most {max_length}"
        return f"of length {bound.format(**context)}"
    if item["type"] == "missing":
        return "a longer list"
    words = re.sub(r"^\w+ should (be )?", "", item["msg"])
    words = words.replace("greater than or equal to", "at least")
    return _WRONG_KIND.get(item["type"], words.replace("less than or equal to", "at most"))


def _shown(place: Place, value: object) -> str:
    if "password" in dotted(place).lower():
        return "hidden"
    if isinstance(value, dict):
        return "a set of keys"
    if isinstance(value, list) and not all(isinstance(item, int | float) for item in value):
        return "a list"
    if isinstance(value, bool | None):
        return "empty" if value is None else str(value).lower()
    return repr(hide_passwords(value)[:80]) if isinstance(value, str) else reprlib.repr(value)


def _hint(item: ErrorDetails) -> str | None:
    value = item["input"]
    if item["type"] == "string_type" and isinstance(value, int | float):
        return "Put it in quotes."
    if not isinstance(value, str):
        return None
    choices = re.findall(r"'(.*?)'", item.get("ctx", {}).get("expected", ""))
    if near := get_close_matches(value.lower(), choices, 1):
        return f"Did you mean {near[0]}?"
    if re.fullmatch(r"[0-9]+(,[0-9]+)+", value):
        return "Write a decimal point, and no commas between thousands."
    if re.fullmatch(r"[0-9.]+ ?%", value):
        return "Write a share: 0.05 for 5%."
    return "Put a space after each colon." if re.match(r"\w+:[^\s/\\]", value) else None


def _unknown_key(place: Place, models: dict[Place, type[BaseModel]]) -> tuple[str, str]:
    holder, key = place[:-1], str(place[-1])
    problem = f"{dotted(holder) or 'a scenario'} has no key `{key}`"
    here = _keys(models, holder)
    if ":" in key:
        return problem, "Put a space after each colon."
    if key.isdecimal():
        return problem, "Write numbers with a decimal point, and put lists in [brackets]."
    # Another protocol's `rounds` or `seeds` was never meant for these.
    unlikely = ("log", "sweep") if holder == ("protocol",) else ()
    for section in [(), *((name,) for name in _keys(models, ()) if name not in unlikely)]:
        if key in _keys(models, section):
            where = f"under `{dotted(section)}`" if section else "at the top level"
            return problem, f"It belongs {where}."
    if near := get_close_matches(key.lower(), here, 1):
        return problem, f"Did you mean `{near[0]}`?"
    return problem, f"Its keys are {', '.join(here)}." if here else "Remove it."


def _keys(models: dict[Place, type[BaseModel]], place: Place) -> list[str]:
    """The valid keys at a place. Schemas are asked, as they know the keys that plug-ins add."""
    keys: list[str] = []
    for base, model in models.items():
        if place[: len(base)] == base:
            try:
                schema = model.model_json_schema()
            except PydanticUserError:  # A user's parameter may be of any type.
                schema = {"properties": dict.fromkeys(model.model_fields, True)}
            keys += _keys_in(schema, place[len(base) :], schema.get("$defs", {}))
    return list(dict.fromkeys(keys))


def _keys_in(schema: Any, place: Place, definitions: dict[str, Any]) -> Iterator[str]:
    if not isinstance(schema, dict):
        return
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for member in schema.get("anyOf", []) + schema.get("oneOf", []):
        yield from _keys_in(member, place, definitions)
    properties = schema.get("properties", {})
    if place:
        other = schema.get("items" if isinstance(place[0], int) else "additionalProperties")
        yield from _keys_in(properties.get(place[0], other), place[1:], definitions)
    else:
        yield from properties
