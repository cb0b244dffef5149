"""The message log: writing it, asking it questions, comparing runs and replaying them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Names load on first use: writing needs no duckdb, and reading needs no engine.
_HOMES = {
    "comparison": ["Comparison", "diff"],
    "format": ["Coverage"],
    "reader": ["IncompleteLog", "MessageLog", "open_log"],
    "recorder": ["Recorder"],
    "replaying": ["Replay", "replay"],
    "settings": ["LogSetting", "LogSettings"],
    "writer": ["LogWriter"],
}

if TYPE_CHECKING:
    from netsim.log.comparison import Comparison as Comparison
    from netsim.log.comparison import diff as diff
    from netsim.log.format import Coverage as Coverage
    from netsim.log.reader import IncompleteLog as IncompleteLog
    from netsim.log.reader import MessageLog as MessageLog
    from netsim.log.reader import open_log as open_log
    from netsim.log.recorder import Recorder as Recorder
    from netsim.log.replaying import Replay as Replay
    from netsim.log.replaying import replay as replay
    from netsim.log.settings import LogSetting as LogSetting
    from netsim.log.settings import LogSettings as LogSettings
    from netsim.log.writer import LogWriter as LogWriter
else:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"netsim.log.{home}"), name)
        raise AttributeError(f"module 'netsim.log' has no attribute {name!r}")
