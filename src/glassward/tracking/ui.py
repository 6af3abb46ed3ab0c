"""The MLflow UI, for this machine's browser alone."""

import os
import socket
import sys
from typing import NoReturn

from glassward.errors import InputError
from glassward.progress import console
from glassward.tracking.store import OFFLINE, local_database, tracking_uri

_HOST = "127.0.0.1"


def ui(port: int = 5000) -> NoReturn:
    """Become an MLflow server for the runs recorded from the current folder."""
    uri = tracking_uri()
    if uri.startswith(("http://", "https://")):
        raise InputError("MLFLOW_TRACKING_URI names a server: open that address in a browser.")
    if (database := local_database(uri)) and not database.is_file():
        raise InputError(
            f"No study has been recorded in {database}. "
            "Start `glassward ui` in the folder where you ran `glassward run`."
        )
    try:
        socket.create_server((_HOST, port)).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {port} cannot be used ({error}). Choose another with --port."
        ) from None
    console.print(f"The MLflow UI is starting at http://{_HOST}:{port}. Ctrl-C stops it.")
    console.print("There, choose Model training at the top left, and then the study's name.")
    options = ["--host", _HOST, "--port", str(port), "--workers", "1"]
    # Under its default server, MLflow has an assistant that runs commands for any local user.
    options += ["--gunicorn-opts", "--threads 8 --no-control-socket"]
    environment = os.environ | OFFLINE | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    # Not an option, which would show a database's password to every user of the machine.
    environment["MLFLOW_BACKEND_STORE_URI"] = uri
    os.execve(sys.executable, [sys.executable, "-m", "mlflow", "ui", *options], environment)
