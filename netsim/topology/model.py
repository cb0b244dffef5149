"""The `topology` key: one source of links, then nodes, weights and attributes."""

from dataclasses import replace
from importlib.metadata import EntryPoint
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    JsonValue,
    Tag,
    ValidationError,
    create_model,
    model_validator,
)

from netsim import InputError, Network, Settings
from netsim.registry import registered
from netsim.tables import Number
from netsim.topology.distributions import Distribution, stream
from netsim.topology.generators import generate, generator_name
from netsim.topology.graph_files import GraphFile
from netsim.topology.links import EdgeTable, InlineId, InlineLink, wire_inline
from netsim.topology.nodes import AttributeRule, Nodes, NodeTable, as_ids
from netsim.topology.wiring import Source, Wiring

_SOURCES = registered("netsim.topologies")
_RULES = registered("netsim.attributes")


def _form(value: object) -> str:
    """Which member of a union a value is meant for, so that only that one's errors are shown."""
    if isinstance(value, list | tuple):
        return "<list>"
    if not isinstance(value, dict):
        return "<file>"
    # A node may be called like a key, such as `id`, but then its value is a mapping.
    options = (item for key, item in value.items() if key in NodeTable.model_fields)
    return "<mapping>" if all(isinstance(item, dict) for item in options) else "<file>"


def _drawn(value: object) -> str:
    return "<drawn>" if isinstance(value, dict | Distribution) else "<constant>"


Edges = Annotated[
    Annotated[EdgeTable, Tag("<file>")] | Annotated[list[InlineLink], Tag("<list>")],
    Discriminator(lambda value: "<list>" if isinstance(value, list | tuple) else "<file>"),
]
NodeList = Annotated[
    Annotated[NodeTable, Tag("<file>")]
    | Annotated[list[InlineId], Tag("<list>")]
    | Annotated[dict[InlineId, dict[str, JsonValue] | None], Tag("<mapping>")],
    Discriminator(_form),
]
Weight = Annotated[
    Annotated[Distribution, Tag("<drawn>")] | Annotated[Number, Field(gt=0), Tag("<constant>")],
    Discriminator(_drawn),
]
Attribute = Annotated[
    Annotated[Distribution, Tag("<drawn>")] | Annotated[JsonValue, Tag("<constant>")],
    Discriminator(_drawn),
]


class _BuiltIn(Settings):
    generator: Annotated[str, AfterValidator(generator_name)] | None = None
    """The name of one of networkx's generators."""
    args: dict[str, JsonValue] | list[JsonValue] | None = None
    """The generator's arguments, by name or in order."""
    edges: Edges | None = None
    """An edge table, or a list of [a, b] and [a, b, weight]."""
    graph: GraphFile | None = None
    """A GraphML, GEXF or GML file."""
    nodes: NodeList | None = None
    """A node table, a list of ids, or a mapping from ids to their attributes."""
    weight: Weight | None = None
    """A constant or a distribution for every link, in place of the source's weights."""
    attributes: dict[str, Attribute] = {}  # noqa: RUF012
    """A constant or a distribution for each attribute, for the nodes that lack it."""

    @model_validator(mode="before")
    @classmethod
    def _column_as_weight(cls, keys: Any) -> Any:
        """`weight: minutes` beside a file is short for the same key under it."""
        name = keys.get("weight") if isinstance(keys, dict) else None
        if not isinstance(name, str) or name[:1].isdecimal():
            return keys
        for source in ("edges", "graph"):
            if (file := keys.get(source)) and not isinstance(file, list | tuple):
                options = file if isinstance(file, dict) else {"file": file}
                return keys | {source: options | {"weight": name}, "weight": None}
        raise ValueError(f"`weight: {name}` can name a column only beside an edges or graph file")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        sources = ["generator", "edges", "graph", *_SOURCES]
        given = [name for name in sources if getattr(self, name) is not None]
        if len(given) != 1:
            found = f", not {' and '.join(given)}" if given else ""
            remedy = "To replace a scenario's source, set the whole section: "
            remedy += "--set 'topology={edges: links.csv}'"
            problem = f"give one of {', '.join(sources)}{found}"
            raise InputError(problem, remedy=remedy if given else None)
        if self.args is not None and self.generator is None:
            raise ValueError("`args` goes with `generator`")
        return self

    def build(self, seed: int) -> Network:
        wiring = self._wire(seed)
        nodes = wiring.nodes
        if isinstance(self.nodes, NodeTable):
            self.nodes.add_to(nodes)
        elif self.nodes:
            linked = len(nodes)
            positions = nodes.include(as_ids(self.nodes))
            nodes.notes["nodes_without_links"] = len(nodes) - linked
            if isinstance(self.nodes, dict):
                nodes.assign_records(positions, [row or {} for row in self.nodes.values()])
        if not nodes:
            raise InputError("the topology has no nodes", remedy="Give it a link or a node.")
        for name, given in self.attributes.items():
            _fill(nodes, name, given, seed)
        for name in _RULES:
            if isinstance(rule := getattr(self, name), AttributeRule):
                rule.apply(nodes)
        network = wiring.to_network()
        return network if self.weight is None else _reweigh(network, self.weight, seed)

    def _wire(self, seed: int) -> Wiring:
        if self.generator:
            return generate(self.generator, self.args or {}, seed)
        if isinstance(self.edges, list):
            return wire_inline(self.edges)
        source = next(value for _, value in self if isinstance(value, Source))
        return source.wire(seed)


def _fill(nodes: Nodes, name: str, given: Distribution | JsonValue, seed: int) -> None:
    if isinstance(given, Distribution):
        values = given.draw(len(nodes), stream(seed, f"attribute {name}"))
    else:
        values = [given] * len(nodes)
    column = nodes.attrs.setdefault(name, [None] * len(nodes))
    # In order of id, so that the order of a file's rows changes no draw.
    in_order = sorted(range(len(nodes)), key=nodes.ids.__getitem__)
    for position, value in zip(in_order, values, strict=True):
        if column[position] is None:
            column[position] = value


def _reweigh(network: Network, weight: Distribution | float, seed: int) -> Network:
    """New weights for the links, which a pair keeps in every period."""
    first, second, _ = network.links()
    if isinstance(weight, Distribution):
        drawn = weight.draw(len(first), stream(seed, "weight"))
        for value in drawn:
            if isinstance(value, str) or not 0 < value < np.inf:
                raise InputError(
                    f"the distribution under `weight` gave {value!r}",
                    remedy="Use one whose values are all above 0, such as lognormal.",
                )
        weights = np.array(drawn, float)
    else:
        weights = np.full(len(first), weight)
    pairs = first * len(network) + second

    def weighed(part: Network) -> Network:
        sources = np.repeat(np.arange(len(part)), np.diff(part.starts))
        low, high = np.minimum(sources, part.targets), np.maximum(sources, part.targets)
        return replace(part, weights=weights[np.searchsorted(pairs, low * len(part) + high)])

    return replace(weighed(network), periods=[weighed(part) for part in network.periods])


def _plug_in(entry: EntryPoint, base: type[Settings]) -> tuple[Any, Any]:
    """The field for a plug-in. One that is broken stops only the scenarios that use it."""
    try:
        model = entry.load()
        if not issubclass(model, base):
            raise TypeError(f"it must derive from netsim.topology.{base.__name__}")
    except Exception as error:
        problem = f"the plug-in {entry.value} can't be loaded: {error}"

        def refuse(value: object) -> None:
            if value is not None:
                raise ValueError(problem)

        return Annotated[None, BeforeValidator(refuse)], None
    described = (model.__doc__ or "").partition("\n")[0]
    if base is AttributeRule:
        return model, Field(default_factory=model, description=described)
    return model | None, Field(None, description=described)


if TYPE_CHECKING:

    class Topology(_BuiltIn): ...

else:
    Topology = create_model(
        "Topology",
        __base__=_BuiltIn,
        __module__=__name__,
        __doc__="The network: one source of links, and what is added to it.",
        **{name: _plug_in(entry, Source) for name, entry in _SOURCES.items()},
        **{name: _plug_in(entry, AttributeRule) for name, entry in _RULES.items()},
    )


def load_network(seed: int = 0, **keys: Any) -> Network:
    """The network that a scenario with this seed and these `topology` keys would run on."""
    try:
        topology = Topology.model_validate(keys)
    except ValidationError as errors:
        error = errors.errors()[0]
        key = ".".join(str(part) for part in error["loc"] if not str(part).startswith("<"))
        problem = error["msg"].removeprefix("Value error, ")
        raise InputError(f"{key}: {problem}" if key else problem) from None
    return topology.build(seed)
