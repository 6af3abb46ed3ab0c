"""A store that cannot be written: found out in seconds, and told in one message."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from glassward.errors import ServiceError

# MLflow's own settings wait four minutes for a server that is off, and far longer for a hung one.
PATIENCE = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "15",
}
LAST_TRY = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0", "MLFLOW_HTTP_REQUEST_TIMEOUT": "3"}
_REFUSALS = {
    401: "it refused the login; set MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD",
    403: "it refused this account, or the host name that it was called by",
}


def without_secrets(uri: str) -> str:
    """A store's address as it may be shown.

    >>> without_secrets("https://user:p@ss/w?rd@mlflow.example:5000/team?token=abc")
    'https://mlflow.example:5000/team'
    >>> without_secrets("sqlite:////home/a@b/mlflow.db")
    'sqlite:////home/a@b/mlflow.db'
    """
    scheme, mark, rest = uri.partition("://") if "://" in uri else ("", "", uri)
    if not rest.startswith("/"):
        rest = rest.rpartition("@")[2]
    return scheme + mark + rest.partition("?")[0]


@contextmanager
def environment(settings: Mapping[str, str]) -> Iterator[None]:
    """MLflow reads its settings from here. A caller's own use of it must not inherit them."""
    before = {name: os.environ.get(name) for name in settings}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


@contextmanager
def plain_failure(uri: str) -> Iterator[None]:
    """Stores fail with their drivers' errors, which share no base class and quote the whole URI."""
    try:
        yield
    except ServiceError:
        raise
    except Exception as error:
        raise ServiceError(
            f"The results are written, but MLflow at {without_secrets(uri)} did not record them: "
            f"{_reason(error)}. Once it works, run the same command again to record them."
        ) from None


def _reason(error: BaseException) -> str:
    """Built from codes and fixed phrases, never from a text that could hold the URI."""
    chain = [error]
    while (earlier := chain[-1].__cause__ or chain[-1].__context__) and earlier not in chain:
        chain.append(earlier)
    for each in reversed(chain):
        if isinstance(each, TimeoutError):
            return "it did not answer in time"
        if isinstance(each, ImportError) and each.name:
            return f"the package {each.name} is not installed"
        if isinstance(each, OSError) and each.strerror:
            return each.strerror
        if isinstance(each, ConnectionError):
            return "the connection broke"
        if type(each).__module__ == "sqlite3":
            return str(each)
        if status := getattr(getattr(each, "response", None), "status_code", None):
            return _REFUSALS.get(status, f"it answered with HTTP status {status}")
    if code := getattr(error, "error_code", None):
        return _REFUSALS.get(error.get_http_status_code(), f"it failed with {code}")  # type: ignore[attr-defined]
    return f"it failed with {type(error).__name__}"
