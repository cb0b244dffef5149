"""Questions about its actors that every host can answer. Actors appear as positions."""

from collections import Counter
from typing import Any, NamedTuple

from netsim.engine import failure
from netsim.engine.failure import Waiter
from netsim.engine.host import Host
from netsim.engine.network import Ints
from netsim.engine.node import CRASHED, RETURNED, UNDECIDED


class Closing(NamedTuple):
    results: dict[int, Any]
    crashed: list[int]
    series: dict[tuple[str, str], Ints]
    per_actor: Ints
    transitions: Counter[tuple[type, str, str]]
    faults: dict[str, int]


def closing(host: Host) -> Closing:
    series, per_actor = host.tally.counts()
    counts = host.transitions.copy(), host.transport.counts()
    return Closing(results(host), crashed(host), series, per_actor, *counts)


def results(host: Host) -> dict[int, Any]:
    return {node.position: node.result for node in host.own if node.result is not UNDECIDED}


def crashed(host: Host) -> list[int]:
    return [node.position for node in host.own if node.wait is CRASHED]


def live_actors(host: Host) -> dict[int, Any]:
    return {node.position: node.actor for node in host.own if node.wait is not CRASHED}


def states_at(host: Host, positions: list[int]) -> dict[int, str]:
    return {position: node.state for position in positions if (node := host.nodes[position])}


def working_states(host: Host) -> Counter[str]:
    return Counter(node.state for node in host.own if node.wait not in (RETURNED, CRASHED))


def waiters(host: Host) -> list[Waiter]:
    """Those that the run needs a result from, and that have none."""
    excused = host.share.byzantine
    stuck = (n for n in host.own if n.result is UNDECIDED and n.wait is not CRASHED)
    return failure.waiters([node for node in stuck if node.id not in excused])


def unread(host: Host) -> list[tuple[int, Any, Any]]:
    """The receiver, sender's id and payload of each message in an inbox."""
    return [(node.position, *message) for node in host.own for message in node.mail or ()]


def in_flight(host: Host) -> list[tuple[int, int, Any]]:
    """The sender, receiver and payload of each message that has not arrived."""
    sends = [send for mail in host.transport.in_flight() for send in zip(*mail[:3], strict=True)]
    sends += (send for cohort in host.cohorts for send in cohort.in_flight())
    return [(sender, to, payload) for sender, targets, payload in sends for to in targets]
