"""Questions to a message log. Reading one runs none of the run's code."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from inspect import currentframe
from itertools import takewhile
from os import PathLike
from pathlib import Path
from traceback import walk_stack
from typing import TYPE_CHECKING, Any, Unpack

from netsim.errors import InputError
from netsim.log import totals
from netsim.log.database import Database, literal, one_of, source
from netsim.log.format import FILE_NAME
from netsim.log.rounds import Rounds, RoundsLike, parse_rounds
from netsim.log.selection import (
    MESSAGE_COLUMNS,
    Filters,
    Selection,
    messages_query,
    sends_query,
    within,
)
from netsim.log.strangers import refuse_strangers
from netsim.paths import typed_path
from netsim.runs.folder import EVENTS, SUMMARY, open_run

if TYPE_CHECKING:
    import pyarrow as pa
    from duckdb import DuckDBPyRelation

COMPANIONS = EVENTS, "traffic.parquet", "actors.parquet", "results.parquet"
"""Files of a run folder. Each is a view under its stem."""


class IncompleteLog(UserWarning):
    """An answer leaves out messages or events that the run did not store."""


def open_log(path: str | PathLike[str], *, warn: bool = True) -> MessageLog:
    """The log of a run folder, or a log file by itself."""
    path = typed_path(path)
    in_folder = (path.parent / SUMMARY).is_file() and (
        path.name == FILE_NAME or path.suffix != ".parquet"
    )
    if path.is_file() and not in_folder:
        with path.open("rb") as file:
            if file.read(4) != b"PAR1":
                remedy = "Give the folder that `netsim run` names in its last line."
                raise InputError("this is not a message log", path=path, remedy=remedy)
        return MessageLog(path, warn=warn)
    run = open_run(path)
    if not (run.path / FILE_NAME).is_file():
        run.require_tables()
        problem = f"{FILE_NAME} is gone" if run.summary.get("log") else "the log was off"
        remedy = "`netsim replay RUN --rounds FIRST-LAST` records any slice in full."
        raise InputError(problem, path=run.path, remedy=remedy)
    return MessageLog(run.path / FILE_NAME, run.path, run.summary.get("events"), warn=warn)


class MessageLog:
    """Answers are pyarrow tables, which have `to_pylist` and `to_pandas`. Ids in them are text."""

    def __init__(
        self,
        path: Path,
        folder: Path | None = None,
        events: dict[str, Any] | None = None,
        *,
        warn: bool = True,
    ) -> None:
        self.path = path
        self.folder = folder
        self._missing_events = (events or {}).get("missing_rounds")
        self._warn = warn
        beside = [folder / name for name in COMPANIONS] if folder else []
        self._unopened = {file.stem: file for file in beside if file.is_file()}
        self._companions = set(self._unopened)
        self.database = Database([path, *beside])
        self.coverage = self.database.coverage(path)
        file = source(path)
        self.faulty = any(row[0] == "copies" for row in self.database.rows(f"DESCRIBE FROM {file}"))
        copies = "" if self.faulty else ", NULL AS copies"
        self._define("stored", f"SELECT *, file_row_number AS send{copies} FROM {file}")

    def __repr__(self) -> str:
        return f"<MessageLog of {self.coverage.messages:,} messages in {self.path}>"

    def messages(self, limit: int | None = None, **filters: Unpack[Filters]) -> pa.Table:
        """A row for each copy of each message, in order of sending."""
        return self._table(self.select(**filters), limit, filters)

    def select(self, **filters: Unpack[Filters]) -> DuckDBPyRelation:
        """`messages` as a duckdb relation, which can be read in batches or narrowed further."""
        return self._relation(f"SELECT {MESSAGE_COLUMNS} FROM ({self._chosen(filters)})", filters)

    def sends(self, limit: int | None = None, **filters: Unpack[Filters]) -> pa.Table:
        """A row for each send or broadcast of which a message passes, with all its receivers."""
        selection = self._selection(filters)
        condition = selection.on_rows()
        if selection.on_copies() != "true":
            messages = messages_query(self.faulty, condition, selection.on_copies())
            condition += f" AND send IN (SELECT send FROM ({messages}))"
        order = "ORDER BY send" if selection.on_copies() != "true" else ""
        columns = "round, sender, receivers, state, type, bytes, payload"
        query = f"SELECT {columns} FROM ({sends_query(condition)}) {order}"
        return self._table(self._relation(query, filters), limit, filters)

    def count(self, **filters: Unpack[Filters]) -> int:
        """How many rows `messages` would give."""
        relation = self._relation(f"SELECT count(*) FROM ({self._chosen(filters)})", filters)
        with self.database.explaining(self.remedy(filters)):
            return int(relation.fetchall()[0][0])

    def totals(self, by: str | Iterable[str] = "round", **filters: Unpack[Filters]) -> pa.Table:
        """By one or more of round, state, type, fate, actor, sender, receiver and link."""
        keys, selection = totals.grouping(by), Selection(filters)
        query = totals.from_counts(keys, selection) if self._open("traffic", "actors") else None
        if query is None:
            query = totals.from_rows(keys, selection, self._chosen(filters))
        elif note := self.coverage.note(selection.rounds):
            self._say(f"These totals are from the counts, and complete. {note}")
        return self._table(self._relation(query, filters), None, filters)

    def story(self, actor: Any, rounds: RoundsLike | None = None) -> pa.Table:
        """What an actor received, sent and logged, and its changes of state and faults."""
        from netsim.log.story import story_table

        span = None if rounds is None else parse_rounds(rounds)
        self._selection({"actor": [actor], "rounds": span and (max(span[0] - 1, 0), span[1])})
        incoming = Selection({"receiver": [actor], "rounds": span and (0, span[1])})
        received = self.database.rows(
            f"""SELECT delivered, 'received', NULL, [sender], type, fate, payload
            FROM ({self._messages(incoming)}) WHERE {self._arrived(span)} ORDER BY send, extra"""
        )
        outgoing = self._messages(Selection({"sender": [actor], "rounds": span}))
        sent = self.database.rows(
            f"""SELECT round, 'sent', state, list(receiver ORDER BY place), type, fate, payload
            FROM (SELECT *, row_number() OVER () AS place FROM ({outgoing}))
            GROUP BY send, round, state, type, fate, payload ORDER BY min(place)"""
        )
        return story_table(received, sent, self._events_of(str(actor), span))

    def influence(
        self, source: Any, target: Any, by: int | None = None, since: int = 0
    ) -> pa.Table:
        """The chain of messages that first brings `target` news of `source`, if any does.

        The news is of round `since`, and must arrive by round `by`. Each message of the chain is
        sent no earlier than the one before it arrives.
        """
        from netsim.log.influence import Hop, earliest_chain

        if str(source) == str(target):
            raise InputError(f"both ends of the chain are {source}; give two different actors")
        span = parse_rounds((since, by))
        self._check_ids([str(source), str(target)])
        self._say(self.coverage.note(span))
        messages = self._messages(Selection({"rounds": span}))
        query = f"SELECT {', '.join(Hop._fields)} FROM ({messages}) WHERE {self._arrived(span)}"
        # The search may stop early, and duckdb takes no query while a result is open.
        with self.database.explaining(), self._relation(query).to_arrow_reader(200_000) as batches:
            chain = earliest_chain(batches, str(source), str(target))
        hops = [f"{hop.send} {hop.delivered} {hop.receiver}" for hop in chain]
        on_rows = f"send IN ({', '.join(str(hop.send) for hop in chain) or -1})"
        on_copies = one_of("concat_ws(' ', send, delivered, receiver)", hops)
        query = f"""SELECT DISTINCT ON (send) {MESSAGE_COLUMNS}
            FROM ({messages_query(self.faulty, on_rows, on_copies)}) ORDER BY send, extra"""
        return self._table(self._relation(query))

    def sql(self, query: str) -> pa.Table:
        """Over the views `messages`, `sends`, `events`, `traffic`, `actors` and `results`."""
        return self._table(self.relation(query), None, {"where": query})

    def relation(self, query: str) -> DuckDBPyRelation:
        """`sql` as a duckdb relation."""
        self._open(*self._unopened)
        self._define("messages", messages_query(self.faulty))
        self._define("sends", sends_query())
        self._say(self.coverage.note())
        with self.database.explaining(self.remedy({"where": query})):
            relation = self.database.connection.sql(query)
        if relation is None:
            raise InputError("the query gives no rows to show", remedy="End it with a SELECT.")
        return relation

    def why_none(self, **filters: Unpack[Filters]) -> str | None:
        """What the run has in place of a round, state or type that none of its messages has."""
        selection = Selection(filters)
        if selection.rounds and selection.rounds[0] > self.coverage.last_round:
            return f"The last round is {self.coverage.last_round}."
        for key in "state", "type":
            if key in selection.values and self._open("traffic"):
                rows = self.database.rows(f"SELECT DISTINCT {key} FROM traffic ORDER BY 1")
                known = [str(name) for (name,) in rows]
                for name in sorted(set(selection.values[key]).difference(known)):
                    return f"No message has the {key} {name!r}. The run has: {', '.join(known)}."
        return None

    def holds(self, mark: str) -> bool:
        """Whether a payload has a "secret" or "summary" standing in for a part of it."""
        marked = f"""SELECT 1 FROM stored WHERE contains(payload, '{{"{mark}":') LIMIT 1"""
        return bool(self.database.rows(marked))

    def remedy(self, filters: Filters) -> str | None:
        """Advice for when a query with SQL of the user's own fails."""
        views = ", ".join(["messages", "sends", *sorted(self._companions)])
        advice = f"The views are {views}. `messages` has {MESSAGE_COLUMNS}, value and vector."
        return advice if filters.get("where") else None

    def _events_of(self, actor: str, span: Rounds | None) -> list[Any]:
        if not self._open("events"):
            self._say(
                "Changes of state and logged entries are in the run folder, not in this file."
            )
            return []
        if self._missing_events:
            self._say("{} lacks some events of rounds {}-{}.".format(EVENTS, *self._missing_events))
        between = """from_json(fields->'between', '["VARCHAR"]')"""
        return self.database.rows(
            f"""SELECT round, kind, state, NULL, name, NULL, nullif(fields::VARCHAR, '{{}}')
            FROM events WHERE {within(span)} AND CASE WHEN actor IS NOT NULL
                THEN actor = {literal(actor)}
                ELSE kind != 'log' AND coalesce(list_contains({between}, {literal(actor)}), true)
            END"""
        )

    def _arrived(self, span: Rounds | None) -> str:
        """Mail that was due after the run's end reached nobody."""
        return f"{within(span, 'delivered')} AND delivered <= {self.coverage.last_round}"

    def _selection(self, filters: Filters) -> Selection:
        selection = Selection(filters)
        ends = (selection.values.get(key, ()) for key in ("actor", "sender", "receiver"))
        self._check_ids([id for ids in ends for id in ids])
        self._say(self.coverage.note(selection.rounds, selection.actors))
        return selection

    def _chosen(self, filters: Filters) -> str:
        return self._messages(self._selection(filters))

    def _messages(self, selection: Selection) -> str:
        return messages_query(self.faulty, selection.on_rows(), selection.on_copies())

    def _check_ids(self, ids: list[str]) -> None:
        if ids and self._open("actors"):
            known = self.database.rows("SELECT id FROM actors LIMIT 3")
            known += self.database.rows(f"SELECT id FROM actors WHERE {one_of('id', ids)}")
            refuse_strangers(ids, list(dict.fromkeys(str(id) for (id,) in known)))

    def _open(self, *views: str) -> bool:
        """Whether the run has these files. Each is opened when first needed."""
        for view in self._unopened.keys() & views:
            self._define(view, f"FROM {source(self._unopened[view])}")
            del self._unopened[view]
        return self._companions.issuperset(views)

    def _define(self, view: str, query: str) -> None:
        with self.database.explaining():
            self.database.connection.execute(f"CREATE OR REPLACE VIEW {view} AS {query}")

    def _relation(self, query: str, filters: Filters | None = None) -> DuckDBPyRelation:
        with self.database.explaining(self.remedy(filters or {})):
            return self.database.connection.sql(query)

    def _table(
        self, relation: DuckDBPyRelation, limit: int | None = None, filters: Filters | None = None
    ) -> pa.Table:
        if limit is not None and limit < 0:
            raise InputError(f"the limit is a number of rows, 0 or more, not {limit}")
        with self.database.explaining(self.remedy(filters or {})):
            return (relation if limit is None else relation.limit(limit)).to_arrow_table()

    def _say(self, note: str | None) -> None:
        if note and self._warn:
            ours = takewhile(
                lambda entry: entry[0].f_code.co_filename == __file__, walk_stack(currentframe())
            )
            warnings.warn(note, IncompleteLog, stacklevel=len(list(ours)) + 1)
