"""The structlog logger of an actor or world, whose entries become events."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn, cast

import structlog
from structlog.typing import EventDict, FilteringBoundLogger

from netsim.engine.payload import Freezer
from netsim.errors import RuleError

if TYPE_CHECKING:
    from netsim.engine.node import Node
    from netsim.engine.scheduler import Scheduler

_Logger = structlog.make_filtering_bound_logger(0)


def logger_for(scheduler: Scheduler, node: Node | None) -> FilteringBoundLogger:
    def record(logger: Any, level: str, entry: EventDict) -> NoReturn:
        text = str(entry.pop("event", ""))
        fields = {name: _snapshot(value) for name, value in entry.items()}
        scheduler.record(node, "log", text, {"level": level, **fields})
        raise structlog.DropEvent

    processors = [structlog.processors.format_exc_info, record]
    return cast(FilteringBoundLogger, cast(Any, _Logger)(None, processors, {}))


def _snapshot(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)  # A set's own order depends on the hash seed.
    try:
        return Freezer().snapshot(value)
    except RuleError:
        return repr(value)
