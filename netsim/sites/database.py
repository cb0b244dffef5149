"""Reading one table or query from SQLite or PostgreSQL, over a connection that can't write."""

import sqlite3
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import sqlalchemy as sql

from netsim import InputError
from netsim.sites.source import POSTGRESQL, Source
from netsim.tables import Table, fold, spell, strings

MAX_ROWS = 5_000_000
CONNECT_SECONDS = 10


def read_database(source: Source, table: str | None) -> Table:
    database = str(source.database)
    password = source.find_password()
    engine = _postgresql(database, password) if POSTGRESQL.match(database) else _sqlite(database)
    remedy = "Check `database`, and give a password with `password_env` if it needs one."
    try:
        with engine.connect() as connection:
            remedy = "Check the table or query: a site can only read, with one statement."
            # A streamed result is a cursor on the server, which takes nothing but one query.
            options = {"stream_results": True, "no_parameters": True}
            if source.query is None:
                select = _select(connection, str(table), database)
                result = connection.execute(select, execution_options={"stream_results": True})
            else:
                result = connection.exec_driver_sql(source.query, execution_options=options)
            with result:
                names, rows = list(result.keys()), result.fetchmany(MAX_ROWS + 1)
    except sql.exc.SQLAlchemyError as error:
        reason = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        raise InputError(
            reason.replace(password, "***") if password else reason, path=database, remedy=remedy
        ) from None
    label = f"{database}, {'query' if table is None else f'table {table}'}"
    if len(rows) > MAX_ROWS:
        raise InputError(
            f"there are more than the limit of {MAX_ROWS:,} rows",
            path=label,
            remedy="Select fewer with `query`.",
        )
    columns = [_arrow([row[index] for row in rows]) for index in range(len(names))]
    return Table.from_arrow(pa.Table.from_arrays(columns, names), label, source)


def _sqlite(path: str) -> sql.Engine:
    if not Path(path).is_file():
        raise InputError("there is no such database file", path=path, remedy="Check the path.")

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)
        # Read-only mode alone lets ATTACH and VACUUM INTO create other files.
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        return connection

    return sql.create_engine("sqlite://", creator=connect, poolclass=sql.NullPool)


def _postgresql(url: str, password: str | None) -> sql.Engine:
    try:
        import psycopg
    except ImportError:
        raise InputError(
            "reading from PostgreSQL needs the psycopg package",
            path=url,
            remedy='Install it: pip install "psycopg[binary]"',
        ) from None

    def connect() -> psycopg.Connection[Any]:
        address = POSTGRESQL.sub("postgresql://", url, count=1)
        connection = psycopg.connect(address, password=password, connect_timeout=CONNECT_SECONDS)
        # A time that serves as a key must not depend on the server's zone.
        connection.execute("SET TIME ZONE 'UTC'")
        connection.commit()
        return connection

    return sql.create_engine(
        "postgresql+psycopg://",
        creator=connect,
        poolclass=sql.NullPool,
        execution_options={"postgresql_readonly": True},
    )


def _select(connection: sql.Connection, table: str, database: str) -> sql.Select[Any]:
    """All of a table, in the order of its primary key so that row numbers mean something."""
    inspector = sql.inspect(connection)
    prefix, _, rest = table.partition(".")
    schema, name = (
        (prefix, rest) if prefix in inspector.get_schema_names() and rest else (None, table)
    )
    known = [*inspector.get_table_names(schema), *inspector.get_view_names(schema)]
    alike = [other for other in known if fold(other) == fold(name)]
    if name not in known and len(alike) == 1:
        (name,) = alike
    elif not inspector.has_table(name, schema):
        raise InputError(
            f"there is no table {table}",
            path=database,
            remedy=f"The tables are: {', '.join(known) or 'none'}.",
        )
    key = inspector.get_pk_constraint(name, schema)["constrained_columns"]
    whole = sql.select(sql.text("*")).select_from(sql.table(name, schema=schema))
    return whole.order_by(*map(sql.column, key))


def _arrow(cells: Sequence[Any]) -> Any:
    """Numbers as they are, and all else as text: SQLite lets one column mix the two."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds in ({int}, {float}, {str}):
        return pa.array(cells)
    return strings(map(_text, cells))


def _text(cell: object) -> str:
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    if isinstance(cell, bool):
        return str(cell).lower()
    return cell.hex() if isinstance(cell, bytes) else spell(cell)
