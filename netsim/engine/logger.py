"""The structlog logger of an actor or world, whose entries become events."""

from collections.abc import Callable
from typing import Any, NoReturn, cast

import structlog
from structlog.typing import EventDict, FilteringBoundLogger

from netsim.engine.payload import Freezer
from netsim.errors import RuleError

_Logger = structlog.make_filtering_bound_logger(0)


def logger_to(record: Callable[[str, str, dict[str, Any]], None]) -> FilteringBoundLogger:
    def emit(logger: Any, level: str, entry: EventDict) -> NoReturn:
        text = str(entry.pop("event", ""))
        fields = {name: _snapshot(value) for name, value in entry.items()}
        record("log", text, {"level": level, **fields})
        raise structlog.DropEvent

    processors = [structlog.processors.format_exc_info, emit]
    return cast(FilteringBoundLogger, cast(Any, _Logger)(None, processors, {}))


def _snapshot(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)  # A set's own order depends on the hash seed.
    try:
        return Freezer().snapshot(value)
    except RuleError:
        return repr(value)
