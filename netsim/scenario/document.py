"""YAML text to plain values, with the line of each, and back.

The tree is built from the parser's events rather than by a loader. That way the limits apply
before anything large exists, no tag can construct an object, and this module decides which
scalars are numbers.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.representer import SafeRepresenter

from netsim.errors import InputError

MAX_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_VALUES = 100_000  # An alias counts as all that it stands for.

Place: TypeAlias = tuple[str | int, ...]

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_UNSIGNED = r"(?:(?:0|[1-9][0-9]{0,99})(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,99}|[1-9][0-9]{0,2}(?:_[0-9]{3}){1,30})")
_DECIMAL = re.compile(rf"[-+]?{_UNSIGNED}")
_FRACTION = re.compile(rf"([-+]?{_UNSIGNED}) */ *({_UNSIGNED})")
_NOT_FINITE = re.compile(r"[-+]?\.inf|\.nan", re.IGNORECASE)
_PASTED = re.compile(r"^```|^[ -]*(\w+:)?\xa0", re.MULTILINE)


def scalar(text: str) -> object:
    """What an unquoted value means. `1e-6` and `1/16` are numbers; `no` and `007` are text."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text):
        return float(text)
    if _NOT_FINITE.fullmatch(text):
        return float(text.replace(".", ""))
    if (fraction := _FRACTION.fullmatch(text)) and float(fraction[2]):
        return float(fraction[1]) / float(fraction[2])
    return text


@dataclass
class Document:
    value: Any
    lines: dict[Place, int] = field(default_factory=dict)

    def line(self, place: Place) -> int | None:
        """The line of the value at `place`, or of the nearest thing that holds it."""
        while place and place not in self.lines:
            place = place[:-1]
        return self.lines.get(place)


def parse(text: str, path: Path | None = None) -> Document:
    if pasted := _PASTED.search(text):
        what = "Markdown fence" if pasted[0].endswith("`") else "no-break space"
        line = text.count("\n", 0, pasted.start()) + 1
        remedy = "It came along when the text was copied. Delete the fence, or retype the space."
        raise InputError(f"this line has a {what}", path=path, line=line, remedy=remedy)
    try:
        return _Builder(YAML(typ="safe", pure=True).parse(text), path).document()
    except MarkedYAMLError as error:
        raise _syntax_error(error, text, path) from None
    except ReaderError as error:
        raise InputError(
            f"the character U+{error.character:04X} is not allowed in YAML",
            path=path,
            line=text.count("\n", 0, error.position) + 1,
            remedy="Is this a scenario file? It must be plain text.",
        ) from None
    except AssertionError:  # ruamel's answer to a directive such as `%YAML 1.3`.
        raise InputError("this YAML version is not supported", path=path, line=1) from None


def _syntax_error(error: MarkedYAMLError, text: str, path: Path | None) -> InputError:
    # The parser's own text quotes the line, which may hold a password.
    line = error.problem_mark.line + 1
    problem = f"not valid YAML: {error.problem}"
    remedy = "Check the indentation, and put a space after each colon and dash."
    context = error.context or ""
    if re.match(r" *\t", "".join(text.splitlines()[line - 1 : line])) or "'\\t'" in problem:
        problem, remedy = "YAML does not allow a tab here", "Use spaces."
    elif "escape" in problem:
        remedy = "Put a Windows path in single quotes, or write it with forward slashes."
    elif error.context_mark and ("flow" in context or "quoted" in context):
        line = error.context_mark.line + 1
        remedy = "Check the commas, and close the bracket or quote that opens on this line."
    elif error.context_mark and "simple key" in context:
        line = error.context_mark.line + 1
    return InputError(problem, path=path, line=line, remedy=remedy)


class _Builder:
    def __init__(self, stream: Iterator[Any], path: Path | None) -> None:
        self.stream = stream
        self.path = path
        self.lines: dict[Place, int] = {}
        self.anchors: dict[str, object] = {}
        self.values = 0

    def document(self) -> Document:
        value = None
        for event in self.stream:
            if isinstance(event, events.NodeEvent):
                found = self.node(event, ())
                if value is not None and found is not None:
                    raise self.error(event, "a second YAML document starts here", "Remove `---`.")
                value = found if value is None else value
        return Document(value, self.lines)

    def node(self, event: Any, place: Place) -> object:
        if place:
            self.lines.setdefault(place, event.start_mark.line + 1)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                problem = f"*{event.anchor} refers to no finished &{event.anchor} above it"
                raise self.error(event, problem, "Quote text that starts with *.")
            return self.copy(self.anchors[event.anchor], len(place), event)
        self.count(event, len(place))
        is_text = event.tag == "tag:yaml.org,2002:str"
        if event.tag and not is_text:
            raise self.error(event, "YAML tags are not supported", "Quote text that starts with !.")
        value: object
        if isinstance(event, events.ScalarEvent):
            value = event.value if event.style or is_text else scalar(event.value)
        elif isinstance(event, events.SequenceStartEvent):
            value = [self.node(item, (*place, i)) for i, item in enumerate(self.children())]
        else:
            value = self.mapping(place)
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.stream), events.CollectionEndEvent):
            yield event

    def mapping(self, place: Place) -> dict[str, object]:
        own: dict[str, Any] = {}
        merged: dict[str, object] = {}
        for event in self.children():
            if not isinstance(event, events.ScalarEvent):
                raise self.error(event, "a key must be plain text", "Check the brackets.")
            key, here = event.value, (*place, event.value)
            if key in own:
                problem = f"`{key}` is given twice, first on line {self.lines[here]}"
                raise self.error(event, problem, "Keep one.")
            self.lines[here] = event.start_mark.line + 1
            own[key] = value = self.node(next(self.stream), here)
            if key == "<<":
                for base in value if isinstance(value, list) else [value]:
                    if not isinstance(base, dict):
                        raise self.error(event, "`<<` merges mappings only", "Write `<<: *name`.")
                    merged = base | merged
        own.pop("<<", None)
        return merged | own

    def copy(self, value: object, depth: int, alias: Any) -> object:
        """An alias becomes a copy, so that overriding one place leaves the other alone."""
        self.count(alias, depth)
        if isinstance(value, dict):
            return {key: self.copy(item, depth + 1, alias) for key, item in value.items()}
        if isinstance(value, list):
            return [self.copy(item, depth + 1, alias) for item in value]
        if isinstance(value, str):
            self.values += len(value) // 100  # Or one long text could be repeated without bound.
        return value

    def count(self, event: Any, depth: int) -> None:
        self.values += 1
        if depth > MAX_DEPTH:
            raise self.error(event, f"nested more than {MAX_DEPTH} deep", "Check the brackets.")
        if self.values > MAX_VALUES:
            problem = f"more than {MAX_VALUES:,} values, counting what aliases repeat"
            raise self.error(event, problem, "Move the data to a table file.")

    def error(self, event: Any, problem: str, remedy: str) -> InputError:
        return InputError(problem, path=self.path, line=event.start_mark.line + 1, remedy=remedy)


class _Representer(SafeRepresenter):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, data: str) -> Any:
        style = None if scalar(data) is data and data.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=style)

    def mapping(self, data: dict[str, Any]) -> Any:
        return self.represent_mapping("tag:yaml.org,2002:map", data.items(), flow_style=False)


_Representer.add_representer(str, _Representer.text)
_Representer.add_representer(dict, _Representer.mapping)


def dump(value: object) -> str:
    """YAML that `parse` reads back as the same value."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Representer = _Representer
    yaml.width = MAX_BYTES
    text = io.StringIO()
    yaml.dump(value, text)
    return text.getvalue()
