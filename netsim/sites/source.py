"""The scenario keys that say where a table is, and which of its columns count."""

import os
import re
from typing import Any, Self

from pydantic import (
    ConfigDict,
    Field,
    SecretStr,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from netsim import InputPath
from netsim.sites.passwords import split_password
from netsim.tables import ColumnKey, Reading

POSTGRESQL = re.compile(r"postgres(ql)?(\+\w+)?://")


def _input_path(path: str, info: ValidationInfo) -> str:
    return str(TypeAdapter(InputPath).validate_python(path, context=info.context))


class Source(Reading):
    """What a listed site and a split table have in common."""

    model_config = ConfigDict(hide_input_in_errors=True)

    database: str | None = None
    """A SQLite file, or an address such as postgresql://reader@localhost/lab."""
    query: str | None = None
    """A SELECT statement to run in the database, in place of a table."""
    password_env: str | None = None
    """The environment variable that holds the database's password."""
    password: SecretStr | None = Field(None, exclude=True)
    """The password itself. It is left out of the run folder."""
    rename: dict[str, str] = Field(default_factory=dict)
    """New names for columns, by their old names."""
    ignore: list[ColumnKey] = Field(default_factory=list)
    """Columns to leave out, by their old names."""

    @model_validator(mode="before")
    @classmethod
    def _set_password_apart(cls, keys: Any) -> Any:
        if not isinstance(keys, dict):
            return keys
        keys = {
            key: os.fspath(value) if isinstance(value, os.PathLike) else value
            for key, value in keys.items()
        }
        if isinstance(keys.get("database"), str):
            keys["database"], password = split_password(keys["database"])
            if password is not None:
                keys["password"] = password
        if keys.get("password") is not None:
            keys["password"] = SecretStr(str(keys["password"]))
        return keys

    @field_validator("database")
    @classmethod
    def _locate_database(cls, database: str | None, info: ValidationInfo) -> str | None:
        if database is None or POSTGRESQL.match(database):
            return database
        path = database.removeprefix("sqlite:///")
        if "://" in path or re.search(r"\b(dbname|host|password|user)\s*=", path):
            raise ValueError("must be a SQLite file, or like postgresql://user@host:port/name")
        return _input_path(path, info)

    @field_validator("table", "split", check_fields=False)
    @classmethod
    def _locate_file(cls, table: str | None, info: ValidationInfo) -> str | None:
        if table is None or info.data.get("database", "refused") is not None:
            return table
        if "://" in table:
            raise ValueError("must be a file or a table's name; an address goes under `database`")
        return _input_path(table, info)

    @model_validator(mode="after")
    def _query_needs_database(self) -> Self:
        if self.query is not None and self.database is None:
            raise ValueError("a `query` needs a `database`; filter a file's rows with `where`")
        return self

    @model_validator(mode="after")
    def _password_env_is_set(self) -> Self:
        # Refused this early, a password that was typed here by mistake reaches no run folder.
        if self.password_env is not None and self.password_env not in os.environ:
            raise ValueError(
                "the environment variable that `password_env` names is not set. "
                "Set it to the database's password."
            )
        return self

    def find_password(self) -> str | None:
        if self.password_env is None:
            return (self.password and self.password.get_secret_value()) or None
        return os.environ[self.password_env]


class Listed(Source):
    """One site of a scenario's list."""

    name: str = Field(min_length=1)
    """The id of the site's actor."""
    table: str | None = None
    """A CSV, TSV, Parquet or Excel file; with `database`, the name of a table or view."""

    @model_validator(mode="after")
    def _one_table(self) -> Self:
        if (self.table is None) == (self.query is None):
            raise ValueError("a site needs either `table` or `query`")
        return self
