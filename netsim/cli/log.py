"""`netsim log`."""

from __future__ import annotations

import shutil
import sys
import warnings
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from netsim.cli.output import printable
from netsim.errors import InputError

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

    from netsim.log import MessageLog

ROWS_ON_SCREEN = 100

RunPath = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")]
RoundsOption = Annotated[
    str | None, typer.Option("--rounds", "--round", "-r", metavar="A-B", help="7, 10-20 or 10-.")
]


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


Several = list[str] | None


def log(
    run: RunPath,
    rounds: RoundsOption = None,
    actor: Annotated[
        Several, typer.Option("--actor", "-a", metavar="ID", help="Sender or receiver.")
    ] = None,
    sender: Annotated[Several, typer.Option(metavar="ID", help="Who sent it.")] = None,
    receiver: Annotated[Several, typer.Option(metavar="ID", help="Whom it was sent to.")] = None,
    state: Annotated[Several, typer.Option(metavar="NAME", help="The sender's state.")] = None,
    type: Annotated[Several, typer.Option(metavar="NAME", help="The payload's type.")] = None,
    fate: Annotated[
        Several,
        typer.Option(metavar="NAME", help="delivered, duplicate, lost, partitioned or crashed."),
    ] = None,
    payload: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Text that the payload's JSON contains.")
    ] = None,
    where: Annotated[
        str | None, typer.Option(metavar="SQL", help="A condition, such as 'value > 0.5'.")
    ] = None,
    by: Annotated[
        Several,
        typer.Option(
            "--totals",
            "--by",
            metavar="KEY",
            help="Totals by round, state, type, fate, actor or link.",
        ),
    ] = None,
    story: Annotated[
        str | None, typer.Option(metavar="ID", help="What this actor received, sent and logged.")
    ] = None,
    influence: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="FROM TO",
            help="The first chain of messages between two actors; with --rounds 20, by round 20.",
        ),
    ] = None,
    sql: Annotated[
        str | None,
        typer.Option(
            metavar="QUERY", help="Over messages, sends, events, traffic, actors, results."
        ),
    ] = None,
    format: Annotated[Format, typer.Option("--format", "-f", help="How to print.")] = Format.TABLE,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit",
            "-n",
            min=0,
            metavar="N",
            help="Rows to print [all; 100 in a table on screen].",
        ),
    ] = None,
) -> None:
    """Show a run's messages, or answer a question about them.

    A filter can be repeated, and then passes any of its values.
    """
    from netsim.log import IncompleteLog, open_log

    filters: Any = {"rounds": rounds, "actor": actor, "sender": sender, "receiver": receiver}
    filters |= {"state": state, "type": type, "fate": fate, "payload": payload, "where": where}
    filters = {key: value for key, value in filters.items() if value not in (None, [])}
    questions = {"totals": by or None, "story": story, "influence": influence, "sql": sql}
    questions = {key: value for key, value in questions.items() if value is not None}
    _refuse_mixtures(list(questions), list(filters))

    opened = open_log(run)
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", IncompleteLog)
        relation = _answer(opened, filters, format, **questions)
    with opened.database.explaining(opened.remedy({"where": where or sql})):
        try:
            _print(relation, format, limit)
            if filters and not questions and (hint := opened.why_none(**filters)):
                _note(hint)
        finally:
            for note in notes:
                _note(str(note.message))


def _refuse_mixtures(questions: list[str], filters: list[str]) -> None:
    narrowing = {"story": ["rounds"], "influence": ["rounds"], "sql": []}
    for question in questions[:1]:
        unusable = [key for key in filters if key not in narrowing.get(question, filters)]
        for other in questions[1:] + unusable:
            raise InputError(f"--{other} does not go with --{question}", remedy="Leave one out.")


def _answer(
    log: MessageLog,
    filters: Any,
    format: Format,
    totals: Any = None,
    story: Any = None,
    influence: Any = None,
    sql: Any = None,
) -> DuckDBPyRelation:
    from netsim.log.rounds import parse_rounds

    if sql is not None:
        return log.relation(sql)
    rounds = filters.get("rounds")
    if totals:
        table = log.totals(totals, **filters)
    elif story is not None:
        table = log.story(story, rounds)
    elif influence:
        since, by = parse_rounds(rounds or "0-")
        table = log.influence(influence[0], influence[1], by, 0 if since == by else since)
        if not len(table):
            deadline = "" if by is None else f" by round {by}"
            _note("No chain of stored messages leads from {} to {}{}.".format(*influence, deadline))
    else:
        table = None
    relation = log.select(**filters) if table is None else log.database.connection.from_arrow(table)
    if format is Format.TABLE:
        # Columns that could tell nothing about this run are left out.
        hidden = [] if log.coverage.resends else ["attempts", "acks"]
        hidden += [] if log.faulty or totals else ["delivered", "fate"]
        relation = relation.select(*(name for name in relation.columns if name not in hidden))
    return relation


def _print(relation: DuckDBPyRelation, format: Format, limit: int | None) -> None:
    from netsim.log.printing import print_csv, print_jsonl, print_table

    if format is Format.TABLE:
        on_screen = sys.stdout.isatty()
        width = shutil.get_terminal_size().columns if on_screen else None
        most = ROWS_ON_SCREEN if on_screen and limit is None else limit
        if print_table(relation, printable, width, most) and limit is None:
            _note(f"These are the first {most} rows. Use --limit N, or a pipe for all.")
    else:
        printer = print_csv if format is Format.CSV else print_jsonl
        printer(relation if limit is None else relation.limit(limit))


def _note(text: str) -> None:
    print(printable(text), file=sys.stderr)
