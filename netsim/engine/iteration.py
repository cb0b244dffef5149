"""One actor's part in a linear iteration: its row, its request and the outcome."""

from __future__ import annotations

from array import array
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from netsim.engine.network import Id
from netsim.engine.node import Node, Wait
from netsim.errors import RuleError

if TYPE_CHECKING:
    from netsim.engine.wiring import Wiring


class Row:
    """From `Actor.row`. Passing the same one again saves building the matrix again."""

    __slots__ = ("links", "node", "targets", "weights", "wiring")

    def __init__(self, node: Node, own: float, weights: Mapping[Id, float]) -> None:
        self.node = node
        self.links = node.targets
        self.targets = node.targets_for(weights)
        ids = map(node.host.network.ids.__getitem__, self.targets)
        try:
            self.weights = array("d", [*map(weights.__getitem__, ids), own]).tobytes()
        except TypeError:
            raise RuleError("each weight of a row must be a real number") from None
        self.wiring: Wiring | None = None

    def still_linked(self) -> tuple[int, ...]:
        """The targets whose links have not gone since the row was made."""
        if self.links is self.node.targets:
            return self.targets
        return tuple(filter(set(self.node.targets).__contains__, self.targets))


class Outcome(NamedTuple):
    """What `Actor.iterate` returns."""

    value: Any
    previous: Any
    """The value one round earlier."""
    clean: bool
    """False if a term was missing, late, repeated or from outside the row."""


class Call(Wait):
    __slots__ = (
        "coefficients",
        "got_mail",
        "member",
        "node",
        "outcome",
        "rounds",
        "row",
        "shape",
        "source",
    )
    member: int
    """Its place in its cohort."""
    got_mail: set[int]
    """The cohort's members whose mail may hold terms."""

    def __init__(
        self,
        node: Node,
        row: Row,
        value: Any,
        rounds: int,
        coefficients: Any,
        previous: Any,
        source: Any,
    ) -> None:
        if type(row) is not Row or row.node is not node:
            raise RuleError("iterate needs a row made by this actor with self.row(own, weights)")
        self.for_mail = False
        self.node = node
        self.row = row
        self.rounds = rounds
        value = _number_or_vector("value", value)
        self.shape: tuple[int, ...] = () if type(value) is float else value.shape
        self.source = None if source is None else self._like_value("source", source)
        previous = None if previous is None else self._like_value("previous", previous)
        self.outcome = Outcome(value, previous, True)
        self.coefficients = coefficients
        if coefficients is not None:
            shape = getattr(coefficients, "shape", None) or _shape_of_triples(coefficients)
            if shape not in ((3,), (rounds, 3)):
                raise RuleError(f"coefficients must be (a, b, c), or {rounds} such triples")

    def _like_value(self, name: str, given: Any) -> Any:
        value = _number_or_vector(name, given)
        if (() if type(value) is float else value.shape) != self.shape:
            raise RuleError(f"{name} has shape {np.shape(value)}, but the value has {self.shape}")
        return value


def _shape_of_triples(given: Any) -> tuple[int, ...] | None:
    """Looks at the first triple only, since this runs for every actor."""
    if not isinstance(given, tuple | list) or not given:
        return None
    return (len(given), len(given[0])) if hasattr(given[0], "__len__") else (len(given),)


def _number_or_vector(name: str, given: Any) -> Any:
    if type(given) is float:
        return given
    value = np.asarray(given)
    if value.ndim > 1 or value.dtype.kind not in "biuf":
        raise RuleError(f"the {name} of an iteration is a real number or a vector, not {given!r}")
    return value if value.ndim else float(value)
