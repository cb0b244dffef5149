"""The seam between the scheduler and the processes that host the actors.

Here there is one, the scheduler's own. `netsim.ranks` overrides both classes for many.
"""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, Concatenate, ParamSpec, TypeVar

from netsim.engine.census import live_actors
from netsim.engine.host import Host, Report, Share
from netsim.engine.transport import Mail

P = ParamSpec("P")
T = TypeVar("T")


class Exchange:
    def swap(self, mail: Mail | None) -> Mail | None:
        """From the arrivals that this host's actors sent, to those that they get."""
        return mail


class Hosts:
    def __init__(self, share: Share) -> None:
        self.local = Host(share, Exchange())

    def run_round(self, round: int, lag: int, with_traffic: bool) -> Report:
        """One report for all. Its traffic may be empty if nobody wants it."""
        return self.local.run_round(round, lag)

    def ask(
        self, query: Callable[Concatenate[Host, P], T], *args: P.args, **_: P.kwargs
    ) -> list[T]:
        """Call a function on every host."""
        return [query(self.local, *args, **_)]

    def order(self, command: Callable[..., None], position: int, *args: Any) -> None:
        """Call a method of the host of one actor, by the time that anything else is asked of it."""
        command(self.local, position, *args)

    def result_at(self, position: int) -> Any:
        return self.local.nodes[position].result

    def actors(self) -> Mapping[int, Any]:
        return live_actors(self.local)

    def close(self) -> None:
        self.local.close()


hosting: ContextVar[Callable[[Share], Hosts]] = ContextVar("hosting", default=Hosts)
"""Makes the hosts of each new simulation."""
