"""Start a team's MLflow server, which asks for a login and serves the artifacts itself."""

import argparse
import os
import secrets
import shlex
import socket
import sys
from importlib.util import find_spec
from ipaddress import ip_address
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote

# Every account may read and record. Only an experiment's maker and the admin may delete.
# Checking a password takes a good part of a second, hence the cache.
_LOGINS = """\
[mlflow]
default_permission = EDIT
database_uri = {database}
admin_username = admin
auth_cache_ttl_seconds = 60
"""


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="where the runs, the accounts and the admin's password are kept")
    add("--host", default="127.0.0.1", help="the name or address to listen on (%(default)s)")
    add("--port", type=int, default=5000, help="(%(default)s)")
    add("--name", action="append", default=[], help="another name that clients call the server by")
    add("--tls", nargs=2, type=Path, metavar=("CERTIFICATE", "KEY"), help="PEM files, for HTTPS")
    add("--artifacts", metavar="s3://BUCKET/PREFIX", help="in place of FOLDER/artifacts")
    options = parser.parse_args()
    try:
        address = socket.gethostbyname(options.host)
        if not (ip_address(address).is_loopback or options.tls):
            parser.error("beyond loopback, passwords need --tls. Or keep to loopback and tunnel.")
        socket.create_server((address, options.port)).close()
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on {options.host}, port {options.port}: {error}")
    for path in options.tls or ():
        if not path.is_file():
            parser.error(f"--tls: there is no file {path}")
    if options.artifacts and not options.artifacts.startswith("s3://"):
        parser.error("--artifacts must start with s3://")
    if not find_spec("flask_wtf") or (options.artifacts and not find_spec("boto3")):
        parser.error("packages are missing. In Glassward's folder: pip install '.[server]'")
    return options


def kept_secret(path: Path) -> str:
    if not path.is_file():
        path.write_text(secrets.token_hex(16), encoding="utf-8")
    return path.read_text(encoding="utf-8").strip()


def sqlite(path: Path) -> str:
    return f"sqlite:///{quote(path.as_posix(), safe='/: ')}"


def serve(options: argparse.Namespace) -> NoReturn:
    os.umask(0o077)  # else the machine's other users could read round the login
    folder = options.folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    logins = _LOGINS.format(database=sqlite(folder / "accounts.db").replace("%", "%%"))
    (folder / "logins.ini").write_text(logins, encoding="utf-8")
    scheme = "https" if options.tls else "http"
    # Any port, since a tunnel or a proxy may change it.
    names = dict.fromkeys([options.host, *options.name, "localhost", "127.0.0.1"])
    hosts = [name + port for name in names for port in ("", ":*")]
    gunicorn = ["--threads", "8", "--no-control-socket"]
    if options.tls:
        gunicorn += ["--certfile", str(options.tls[0]), "--keyfile", str(options.tls[1])]
    words = {
        "--app-name": "basic-auth",
        "--backend-store-uri": sqlite(folder / "mlflow.db"),
        "--artifacts-destination": options.artifacts or (folder / "artifacts").as_uri(),
        "--host": options.host,
        "--port": str(options.port),
        "--workers": "1",
        # Under its default server, MLflow has an assistant that runs commands on this machine
        # for every account that seems local, as all do through a tunnel.
        "--gunicorn-opts": shlex.join(gunicorn),
    }
    environment = os.environ | {
        "MLFLOW_AUTH_CONFIG_PATH": str(folder / "logins.ini"),
        "MLFLOW_AUTH_ADMIN_PASSWORD": kept_secret(folder / "admin-password"),
        "MLFLOW_FLASK_SERVER_SECRET_KEY": kept_secret(folder / "form-key"),
        "MLFLOW_SERVER_ALLOWED_HOSTS": ",".join(hosts),
        "MLFLOW_SERVER_CORS_ALLOWED_ORIGINS": ",".join(f"{scheme}://{host}" for host in hosts),
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    print(f"MLflow is starting at {scheme}://{options.host}:{options.port}. Ctrl-C stops it.")
    print(f"The first password of `admin` is in {folder / 'admin-password'}.", flush=True)
    command = [sys.executable, "-m", "mlflow", "server", *(f"{k}={v}" for k, v in words.items())]
    os.execve(sys.executable, command, environment)


if __name__ == "__main__":
    serve(read_options())
