"""Where runs are recorded: the user's tracking server, or SQLite under the current folder."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote
from uuid import uuid4

from glassward.storage.places import is_a_jobs_copy
from glassward.tracking.faults import plain_failure, without_secrets

if TYPE_CHECKING:
    from mlflow import MlflowClient

OFFLINE = {"MLFLOW_DISABLE_TELEMETRY": "true"}
_FOLDER = "mlruns"
_SQLITE = "sqlite:///"


def tracking_uri() -> str:
    # A record in a job's working folder would be deleted with it.
    home = Path.home() if is_a_jobs_copy(Path.cwd()) else Path.cwd()
    database = quote((home / _FOLDER / "mlflow.db").as_posix(), safe="/: ")
    return os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE}{database}"


def local_database(uri: str) -> Path | None:
    return Path(unquote(uri.removeprefix(_SQLITE))).absolute() if uri.startswith(_SQLITE) else None


def connect(uri: str) -> MlflowClient:
    os.environ.update(OFFLINE)
    from mlflow import MlflowClient
    from mlflow.store.db import utils

    for name in ("mlflow", "alembic"):
        logging.getLogger(name).setLevel(logging.WARNING)
    # It would try a database for 100 seconds, printing each failure, and has no setting for that.
    utils.MAX_RETRY_COUNT = 1
    return MlflowClient(uri)


def store_identity(uri: str) -> str:
    """Changes when the store does, also when a local one is deleted and made anew."""
    if (database := local_database(uri)) is None:
        return without_secrets(uri)
    mark = database.with_name(f"{database.name}.id")
    with plain_failure(uri):
        if not (database.is_file() and mark.is_file()):
            database.parent.mkdir(parents=True, exist_ok=True)
            mark.write_text(uuid4().hex, encoding="utf-8")
        return mark.read_text(encoding="utf-8")
