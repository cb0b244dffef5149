"""Everything that an actor can know and do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import cached_property, partial
from random import Random
from types import UnionType
from typing import TYPE_CHECKING, Any, NoReturn

from numpy.typing import ArrayLike

from netsim.engine.failure import GaveUp
from netsim.engine.inbox import Inbox
from netsim.engine.iteration import Call, Outcome, Row
from netsim.engine.loop import PAUSE
from netsim.engine.network import Id
from netsim.engine.node import NEXT_ROUND, Kind, Node, Wait, several
from netsim.engine.payload import ATOMS
from netsim.engine.streams import stream
from netsim.errors import RuleError
from netsim.settings import Settings

if TYPE_CHECKING:
    from structlog.typing import FilteringBoundLogger


class Actor:
    """One node's program. Write `run`; what it returns is the node's result."""

    __slots__ = ("__dict__", "__weakref__", "_node", "id", "neighbors", "params")
    _node: Node
    id: Id
    neighbors: tuple[Id, ...]
    """In sender order. A new tuple replaces it when links change."""
    params: Any
    """An instance of `Params`, which all actors share."""

    class Params(Settings):
        """Subclass this to give the protocol parameters."""

    async def run(self) -> Any:
        """The actor's whole life. It starts in round 0."""
        raise RuleError(f"{type(self).__name__} needs a method `async def run(self)`")

    @property
    def attrs(self) -> dict[str, Any]:
        """This node's own attributes."""
        node = self._node
        if node.attrs is None:
            given = node.host.network.attrs_at(node.position)
            is_flat = ATOMS.issuperset(map(type, given.values()))
            node.attrs = _Attributes(given if is_flat else deepcopy(given))
        return node.attrs

    @cached_property
    def weights(self) -> dict[Id, float]:
        """The weight of the link to each neighbour."""
        return dict(zip(self._node.neighbors, self._node.link_weights(), strict=True))

    @property
    def storage(self) -> dict[Any, Any]:
        """Stable storage: the one thing written by an actor that its restart finds again."""
        return self._node.host.storage.setdefault(self._node.position, {})

    @property
    def known(self) -> Mapping[str, Any]:
        """The global facts that the scenario grants with `knows`."""
        return self._node.host.share.known

    @property
    def round(self) -> int:
        """The current round. The first is 0."""
        return self._node.host.round

    @property
    def state(self) -> str:
        """The name under which this actor's traffic is counted. Setting it records a transition."""
        return self._node.state

    @state.setter
    def state(self, name: str) -> None:
        if not isinstance(name, str):
            raise RuleError(
                f"self.state is the name of the actor's state, so it must be text, not {name!r}. "
                "Keep other values under another name."
            )
        self._node.host.enter_state(self._node, name)

    @property
    def rng(self) -> Random:
        """This actor's own random numbers, fixed by the seed and its id."""
        node = self._node
        if node.rng is None:
            node.rng = self.stream("rng")
        return node.rng

    def stream(self, name: str) -> Random:
        """Another stream of this actor's, from its start. Unlike `rng`, it is not kept."""
        host = self._node.host
        life = host.restarts.get(self._node.position, 0)
        return stream(host.share.seed, "actor", self.id, life, name)

    @cached_property
    def log(self) -> FilteringBoundLogger:
        """A structlog logger whose entries carry the actor, round and state."""
        from netsim.engine.logger import logger_to

        return logger_to(partial(self._node.host.record, self._node))

    def send(self, to: Id, payload: Any) -> None:
        """Put `payload` in a neighbour's inbox for the next round."""
        node = self._node
        try:
            targets = node.routes[to]  # type: ignore[index]
        except (KeyError, TypeError):
            targets = node.route(to)
        if type(payload) is tuple:
            for item in payload:
                if type(item) not in ATOMS:
                    payload = node.host.freezer.snapshot(payload)
                    break
        elif type(payload) not in ATOMS:
            payload = node.host.freezer.snapshot(payload)
        node.post((node.position, node.state, targets, payload))

    def broadcast(self, payload: Any, to: Iterable[Id] | None = None) -> None:
        """Send one payload to every neighbour, or to those in `to`."""
        node = self._node
        targets = node.targets if to is None else node.targets_for(to)
        if type(payload) not in ATOMS:
            payload = node.host.freezer.snapshot(payload)
        if targets:
            node.post((node.position, node.state, targets, payload))

    def publish(self, result: Any) -> None:
        """Set this actor's result and go on. The run can end while it waits for mail."""
        self._node.result = result

    def fail(self, reason: str) -> NoReturn:
        """End the run with the status "gave up"."""
        raise GaveUp(reason)

    async def next_round(self) -> Inbox:
        """Wait one round, and take all mail."""
        node = self._node
        node.wait = NEXT_ROUND
        await PAUSE
        inbox = node.mail
        if inbox is None or node.piled:
            return node.take_mail()
        node.mail = None
        return inbox

    async def sleep(self, rounds: int) -> Inbox:
        """Wait this many rounds whatever arrives, and take all mail."""
        node = self._node
        if whole_rounds(rounds):
            node.wait = Wait(node.host.round + rounds)
            await PAUSE
        return node.take_mail()

    async def receive(
        self,
        kind: Kind | None = None,
        senders: Iterable[Id] | None = None,
        timeout: int | None = None,
    ) -> Inbox:
        """Wait for mail of type `kind`, and take it. Other mail waits.

        With `senders`, wait for one message from each. After `timeout` rounds, take what has come.
        No round passes if the mail is already here.
        """
        node = self._node
        host = node.host
        if kind is not None and not isinstance(kind, (type, tuple, UnionType)):
            raise RuleError(f"receive takes a type, such as a Message class, not {kind!r}")
        missing = None if senders is None else set(several(senders))
        until = None if timeout is None else host.round + whole_rounds(timeout)
        wait = Wait(until, kind != (), kind, missing)
        inbox = node.take_matching(kind, missing)
        piled = False
        while (inbox is None if missing is None else missing) and host.round != until:
            node.wait = wait
            await PAUSE
            more = node.take_matching(kind, missing)
            if inbox is None:
                inbox = more
            elif more is not None:
                inbox._senders = [*inbox._senders, *more._senders]
                inbox.payloads += more.payloads
                piled = True
        if inbox is None:
            return Inbox.of((), [])
        return node.in_sender_order(inbox) if piled else inbox

    def row(self, own: float, weights: Mapping[Id, float]) -> Row:
        """This actor's row of a linear iteration: its own weight and some neighbours'."""
        return Row(self._node, own, weights)

    async def iterate(
        self,
        row: Row,
        value: ArrayLike,
        rounds: int,
        coefficients: ArrayLike | None = None,
        previous: ArrayLike | None = None,
        source: ArrayLike | None = None,
    ) -> Outcome:
        """Each round, send `Term(x)` to the row's neighbours and replace x by
        a (Σ weight × term + own × x + source) + b x + c previous.

        `coefficients` is (a, b, c), or one such triple per round; the default is (1, 0, 0).
        """
        node = self._node
        call = Call(node, row, value, whole_rounds(rounds), coefficients, previous, source)
        if rounds:
            node.wait = call
            await PAUSE
        return call.outcome


class _Attributes(dict[str, Any]):
    __slots__ = ()

    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(
            f"this node has no attribute {name!r}; it has {', '.join(map(str, self)) or 'none'}. "
            "Give it one in the node table or on the graph."
        )


def whole_rounds(rounds: Any) -> int:
    if not hasattr(rounds, "__index__") or rounds < 0:
        raise RuleError(f"a number of rounds is a whole number, 0 or more, not {rounds!r}")
    return int(rounds)
