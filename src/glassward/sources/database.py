"""DuckDB connections that stay on this machine, and the project's SQL files."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from threading import get_ident
from typing import Any

import duckdb

from glassward.resources import SQL

Database = duckdb.DuckDBPyConnection

_OPEN: dict[Database, int] = {}


@contextmanager
def connect(threads: int = 1, memory_mb: int = 1024) -> Iterator[Database]:
    """An in-memory database that spills to a private folder and never downloads extensions."""
    with TemporaryDirectory(prefix="glassward-sql-") as spill:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "threads": threads,
            "memory_limit": f"{memory_mb}MB",
            "temp_directory": spill,
        }
        with duckdb.connect(config=config) as db:
            db.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
            _OPEN[db] = get_ident()
            try:
                yield db
            finally:
                del _OPEN[db]


def interrupt(threads: Collection[int]) -> None:
    """Make the queries that these threads are running fail."""
    for db, thread in _OPEN.copy().items():
        if thread in threads:
            with suppress(duckdb.ConnectionException):  # it has just been closed
                db.interrupt()


def run_sql(db: Database, name: str, **values: Any) -> Database:
    """Run `sql/<name>.sql`, binding each statement's `$parameters` from `values`."""
    for statement in db.extract_statements((SQL / f"{name}.sql").read_text(encoding="utf-8")):
        db.execute(statement, {key: values[key] for key in statement.named_parameters})
    return db


def quoted(identifier: str) -> str:
    """A column name from a user's file, made safe to stand in SQL."""
    return '"' + identifier.replace('"', '""') + '"'
