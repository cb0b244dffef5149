"""Holding a run to its protocol: the invariant after each round, and the checks at the end."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from netsim.engine import failure
from netsim.engine.ctrl_c import ctrl_c_undisguised
from netsim.engine.observer import Observer, RoundTraffic
from netsim.run import Check, Run

if TYPE_CHECKING:
    from netsim.simulation import Simulation


class Invariants(Observer):
    reads_traffic = False

    def started(self, simulation: Simulation) -> None:
        self._simulation = simulation

    def round_ended(self, traffic: RoundTraffic) -> None:
        simulation = self._simulation
        scheduler = simulation._scheduler
        if scheduler.failure:
            return
        try:
            breach = next(iter(simulation.protocol.invariant(simulation) or ()), None)
            if breach is not None:
                scheduler.failure = failure.breach(breach.name, breach.values, traffic.round)
        except Exception as error:
            scheduler.stop_for(error)


def apply_checks(run: Run) -> None:
    """A check that raises does not hold."""
    try:
        with ctrl_c_undisguised():
            found: Any = run.protocol.check(run)
            if not isinstance(found, Iterable):
                found = [] if found is None else [Check("check", found)]
            for check in [found] if isinstance(found, Check) else found:
                run.checks.append(check._replace(holds=bool(check.holds)))
    except KeyboardInterrupt as error:
        run.failure = failure.from_error(error, run.rounds)
    except Exception as error:
        problem = failure.from_error(error, run.rounds)
        run.checks.append(Check("check", False, f"{problem.message}\n{problem.frames}".rstrip()))
