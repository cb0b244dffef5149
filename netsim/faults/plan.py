"""From a scenario's `faults` and `reliable` to the parts that the scheduler runs."""

from typing import NamedTuple

from netsim.engine.actor import Actor
from netsim.engine.network import Id, Network
from netsim.engine.transport import Transport
from netsim.engine.world import World
from netsim.errors import InputError
from netsim.faults.cast import Cast
from netsim.faults.conditions import Conditions
from netsim.faults.contacts import ContactReplayer
from netsim.faults.links import FaultyLinks
from netsim.faults.reliable import ReliableLinks
from netsim.faults.schedule import Schedule, Stagehand
from netsim.faults.settings import Faults
from netsim.protocol import protocol_of
from netsim.registry import find_protocol


class Plan(NamedTuple):
    transport: Transport
    worlds: list[World]
    byzantine: dict[Id, type[Actor]]


def plan(faults: Faults, reliable: bool, network: Network, seed: int) -> Plan:
    cast = Cast(network, seed)
    schedule = Schedule(faults.schedule, cast)
    conditions = Conditions(faults, schedule.partitions, cast)
    transport = Transport()
    if schedule.stops_actors or not conditions.perfect:
        transport = (ReliableLinks if reliable else FaultyLinks)(conditions, schedule, cast)

    worlds: list[World] = [Stagehand(schedule)] if schedule.actions else []
    if faults.replay_contacts:
        if any(step.verb in ("link", "unlink", "leave", "join") for step in faults.schedule):
            raise InputError(
                "faults.replay_contacts: the contact file and the schedule both change links",
                remedy="Remove the steps that link, unlink, leave or join.",
            )
        worlds.insert(0, ContactReplayer(network, faults.replay_contacts.seconds_per_round))

    byzantine: dict[Id, type[Actor]] = {}
    for number, impostors in enumerate(faults.byzantine):
        key, runs = f"faults.byzantine.{number}", impostors.runs
        role = (find_protocol(runs) if isinstance(runs, str) else protocol_of(runs)).actor
        byzantine |= {network.ids[p]: role for p in cast.choose(impostors.actors, f"{key}.actors")}
    return Plan(transport, worlds, byzantine)
