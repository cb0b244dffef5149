"""What a finished simulation leaves."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from netsim.engine.node import some

if TYPE_CHECKING:
    from collections.abc import Mapping

    from netsim.engine.actor import Actor
    from netsim.engine.failure import Failure
    from netsim.engine.network import Id, Network
    from netsim.engine.observer import Event
    from netsim.engine.traffic import Traffic
    from netsim.protocol import Protocol


class Check(NamedTuple):
    """One comparison of the results with a central reference."""

    name: str
    holds: bool
    detail: str = ""

    @classmethod
    def for_all(cls, name: str, verdicts: Mapping[Id, Any]) -> Check:
        """Holds if every actor's verdict is true, and otherwise names the others."""
        wrong = [id for id, verdict in verdicts.items() if not verdict]
        if wrong:
            return cls(name, False, f"false for {len(wrong):,} of {len(verdicts):,}: {some(wrong)}")
        return cls(name, True, f"true for all {len(verdicts):,}")


@dataclass(eq=False, repr=False)
class Run:
    """What `simulate` returns."""

    network: Network
    protocol: Protocol
    seed: int
    failure: Failure | None
    rounds: int
    """The number of the last round in which an actor was at work. The first is 0."""
    traffic: Traffic
    """Messages and bytes: `total`, `by_round`, `by_actor`, `by_state` and `by_type`."""
    results: dict[Id, Any]
    """Of every actor that returned or published, even if it crashed later."""
    crashed: list[Id]
    undecided: list[Id]
    """The live actors without a result."""
    byzantine: list[Id]
    roles: dict[Id, type[Actor]]
    transitions: Counter[tuple[type, str, str]]
    """How often actors of each class went from one state to another. All begin in "run"."""
    logged: list[Event]
    """The first 100,000 entries that actors logged."""
    faults: dict[str, int]
    """What faulty links and the reliable layer did."""
    checks: list[Check] = field(default_factory=list)
    log: Any = None
    """The message log, if one was asked for."""

    @property
    def params(self) -> Any:
        return self.protocol.params

    @property
    def status(self) -> str:
        """Either "ok", or the reason why the run ended badly."""
        return self.failure.status if self.failure else "ok"

    @property
    def ok(self) -> bool:
        """Whether the run ended well and its checks hold."""
        return self.failure is None and all(check.holds for check in self.checks)

    @property
    def messages(self) -> int:
        return self.traffic.total.messages

    @property
    def bytes(self) -> int:
        return self.traffic.total.bytes

    def describe(self) -> str:
        """The failure, the checks that do not hold, or else the counts."""
        if self.failure:
            return self.failure.describe()
        failed = [f"check failed: {c.name}: {c.detail}" for c in self.checks if not c.holds]
        counts = f"{self.rounds:,} rounds, {self.messages:,} messages, {self.bytes:,} bytes"
        return "\n".join(line.rstrip(": ") for line in failed) or f"ok: {counts}"

    def __repr__(self) -> str:
        return f"<Run {self.describe().splitlines()[0]}>"


class RunFailed(Exception):  # noqa: N818
    """The run ended badly or a check did not hold. `run` has all that it did until then."""

    def __init__(self, run: Run) -> None:
        super().__init__(run.describe())
        self.run = run
