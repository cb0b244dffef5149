"""A simulator of message-passing networks in synchronous rounds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Names load on first use, so that `netsim --help` need not wait for numpy and pydantic.
_HOMES = {
    "audit": ["Auditor", "audit_run"],
    "diagram": ["transitions"],
    "engine.actor": ["Actor"],
    "engine.inbox": ["Envelope", "Inbox"],
    "engine.iteration": ["Outcome", "Row"],
    "engine.network": ["Id", "Network", "Timeline"],
    "engine.observer": ["Event", "Observer", "RoundTraffic"],
    "engine.payload": ["Message", "Term"],
    "engine.states": ["Next", "StateMachine", "state"],
    "engine.world": ["World"],
    "errors": ["InputError"],
    "log": ["IncompleteLog", "MessageLog", "diff", "open_log", "replay"],
    "protocol": ["Breach", "Protocol"],
    "run": ["Check", "Run", "RunFailed"],
    "runs": ["RunFolder", "open_run", "run_scenario"],
    "scenario": ["load_scenario"],
    "settings": ["InputPath", "Settings"],
    "simulation": ["Simulation", "simulate", "simulate_async"],
    "sweep": ["Estimate", "Rows", "SweepFolder", "open_sweep", "run_sweep"],
}

if TYPE_CHECKING:
    from netsim.audit import Auditor as Auditor
    from netsim.audit import audit_run as audit_run
    from netsim.diagram import transitions as transitions
    from netsim.engine.actor import Actor as Actor
    from netsim.engine.inbox import Envelope as Envelope
    from netsim.engine.inbox import Inbox as Inbox
    from netsim.engine.iteration import Outcome as Outcome
    from netsim.engine.iteration import Row as Row
    from netsim.engine.network import Id as Id
    from netsim.engine.network import Network as Network
    from netsim.engine.network import Timeline as Timeline
    from netsim.engine.observer import Event as Event
    from netsim.engine.observer import Observer as Observer
    from netsim.engine.observer import RoundTraffic as RoundTraffic
    from netsim.engine.payload import Message as Message
    from netsim.engine.payload import Term as Term
    from netsim.engine.states import Next as Next
    from netsim.engine.states import StateMachine as StateMachine
    from netsim.engine.states import state as state
    from netsim.engine.world import World as World
    from netsim.errors import InputError as InputError
    from netsim.log import IncompleteLog as IncompleteLog
    from netsim.log import MessageLog as MessageLog
    from netsim.log import diff as diff
    from netsim.log import open_log as open_log
    from netsim.log import replay as replay
    from netsim.protocol import Breach as Breach
    from netsim.protocol import Protocol as Protocol
    from netsim.run import Check as Check
    from netsim.run import Run as Run
    from netsim.run import RunFailed as RunFailed
    from netsim.runs import RunFolder as RunFolder
    from netsim.runs import open_run as open_run
    from netsim.runs import run_scenario as run_scenario
    from netsim.scenario import load_scenario as load_scenario
    from netsim.settings import InputPath as InputPath
    from netsim.settings import Settings as Settings
    from netsim.simulation import Simulation as Simulation
    from netsim.simulation import simulate as simulate
    from netsim.simulation import simulate_async as simulate_async
    from netsim.sweep import Estimate as Estimate
    from netsim.sweep import Rows as Rows
    from netsim.sweep import SweepFolder as SweepFolder
    from netsim.sweep import open_sweep as open_sweep
    from netsim.sweep import run_sweep as run_sweep
else:
    __all__ = [name for names in _HOMES.values() for name in names]

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"netsim.{home}"), name)
        raise AttributeError(f"module 'netsim' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
