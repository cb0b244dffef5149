"""The top-level keys of a scenario file."""

from pydantic import ConfigDict, Field

from netsim.facts import Fact
from netsim.faults import Faults
from netsim.log import LogSetting, LogSettings
from netsim.settings import Settings
from netsim.simulation import MAX_ROUNDS
from netsim.sites import Sites
from netsim.sweep.settings import Sweep
from netsim.topology import Topology


class ProtocolChoice(Settings):
    """The protocol's name. Every other key is one of its parameters."""

    model_config = ConfigDict(extra="allow")

    name: str = Field(description="A registered name, or my_file.py:MyActor")


class ScenarioSettings(Settings):
    """A netsim scenario."""

    seed: int = Field(0, ge=0, lt=2**63, description="Fixes every random choice")
    topology: Topology | None = Field(None, description="The network that the actors run on")
    sites: Sites | None = Field(None, description="The tables of a protocol that runs on sites")
    protocol: ProtocolChoice = Field(description="What the actors do")
    knows: list[Fact] = Field([], description="Global facts that every actor is given")
    faults: Faults | None = Field(None, description="What goes wrong with links and actors")
    reliable: bool = Field(False, description="Resend each round's messages until acknowledged")
    max_rounds: int = Field(MAX_ROUNDS, ge=0, description="A run that needs more rounds fails")
    log: LogSetting = Field(default_factory=LogSettings, description="The message log")
    check: bool = Field(True, description="Compare the result with a central reference")
    sweep: Sweep | None = Field(None, exclude=True, description="What `netsim sweep` varies")
