"""What messages.parquet says about itself. docs/log-format.md describes the whole file."""

from typing import Any, Literal

import msgspec

from netsim.log.rounds import Rounds, describe_rounds, overlaps

VERSION = 1
FILE_NAME = "messages.parquet"
METADATA_KEY = "netsim.log"
FATES = ("delivered", "duplicate", "lost", "partitioned", "crashed")
"""In the order of the engine's `Fate`."""


class Coverage(msgspec.Struct, frozen=True, kw_only=True):
    format: int = VERSION
    rows: int
    messages: int
    """In the stored rows, with a broadcast to d neighbours as d."""
    last_round: int
    """The last round that ran."""
    missing: list[tuple[int, int]]
    """Ranges of rounds whose messages were only counted."""
    actors: list[str] | None
    """The only actors whose messages were stored, or None for all."""
    payloads: Literal["summary", "full", "none"]
    secrets: bool
    resends: bool
    """Whether a reliable link layer counted attempts and acknowledgements."""
    key: str
    """Equal in two logs exactly if their digests can be compared."""
    fingerprints: list[tuple[int, str]]
    """For some rounds, a digest of all traffic up to that round, stored or not."""

    @property
    def complete(self) -> bool:
        return not self.missing and self.actors is None

    def note(self, rounds: Rounds | None = None, actors: list[str] | None = None) -> str | None:
        """What the log lacks of these rounds and of these actors' messages, if anything."""
        gaps = overlaps(self.missing, rounds)
        lacks = [f"has only counts for {describe_rounds(gaps)}"] if gaps else []
        if self.actors is not None and not (actors and set(actors) <= set(self.actors)):
            lacks.append(f"holds only the messages of {', '.join(self.actors)}")
        if not lacks:
            return None
        return (
            f"The log {', and '.join(lacks)}. "
            "`netsim replay RUN --rounds FIRST-LAST` records any slice in full."
        )

    def summary(self) -> dict[str, Any]:
        shown = ("format", "rows", "messages", "missing", "actors", "payloads")
        return {name: getattr(self, name) for name in shown} | {"note": self.note()}
