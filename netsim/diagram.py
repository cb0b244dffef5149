"""A state machine's diagram, read from its code."""

import ast
import inspect
import textwrap
from collections.abc import Iterator

from netsim.engine.states import StateMachine

FINISH = "finish"


def transitions(role: type) -> dict[str, list[str]]:
    """Where each state can lead, the initial state first. "finish" is the end.

    A state leads to those that it names on `self`, itself or through the methods that it calls.
    """
    if not issubclass(role, StateMachine):
        return {}
    ends = [*role.states, FINISH]
    diagram = {}
    for state in role.states:
        named: set[str] = set()
        unread = [state]
        while unread:
            new = set(_names_on_self(role, unread.pop())) - named
            named |= new
            unread += new.difference(ends)
        diagram[state] = [end for end in ends if end in named]
    return diagram


def _names_on_self(role: type, method: str) -> Iterator[str]:
    for base in role.__mro__[: role.__mro__.index(StateMachine)]:
        function = vars(base).get(method)
        if not inspect.isfunction(function):
            continue
        try:
            tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
        except (OSError, SyntaxError):  # Typed at a prompt: any name in it may be a state.
            yield from function.__code__.co_names
            return
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "self":
                yield node.attr
        if "super" not in function.__code__.co_names:
            return
