"""Starting an embedded Ray that talks to nothing beyond loopback, or joining a cluster."""

import logging
import os
import secrets
import shutil
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import current_thread, main_thread
from typing import Any
from unittest.mock import patch

import psutil

from glassward.cluster.choosing import is_embedded, is_running
from glassward.cluster.threads import own_cores
from glassward.cluster.watchdog import watching
from glassward.errors import InputError
from glassward.output import workshop
from glassward.storage.mirror import cache_of, mirror_of, sessions

_QUIET_AND_QUICK = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.1",
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",
    "RAY_TRAIN_METRICS_ENABLED": "0",
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",  # it would swallow a Ctrl-C, even after the search
    "RAY_AIR_NEW_OUTPUT": "0",  # the newer output prints its tables whatever the verbosity
    "TUNE_WARN_INSUFFICENT_RESOURCE_THRESHOLD_S": "600",
}
_CLEARING_SECONDS = 20
_LOGGERS = ("ray", "ray.data", "ray.train", "ray.tune")

# Ray reads its token once in a process, so every embedded Ray of this process shares one.
_TOKEN = secrets.token_hex(32)


@contextmanager
def session(shared: Path) -> Iterator[str]:
    """A running Ray, and a path or URL for its files. A Ray that the caller started stays up."""
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, _QUIET_AND_QUICK))
        if is_embedded():
            # Spilled objects are patient data, so Ray's files go when it stops.
            scratch = stack.enter_context(
                TemporaryDirectory(prefix="gw", ignore_cleanup_errors=True)
            )
            stack.enter_context(watching(Path(scratch), list(map(cache_of, sessions()))))
            stack.enter_context(_embedded(Path(scratch)))
        else:
            folder = stack.enter_context(workshop(shared))
            scratch = mirror.named(folder) if (mirror := mirror_of(folder)) else str(folder)
            if not is_running():
                stack.enter_context(_joined(os.environ["RAY_ADDRESS"]))
            stack.callback(_clear_caches)
        quieten()
        from glassward.cluster import capacity

        capacity.require(
            {"CPU": 1}, 1, "Add a node, or name the autoscaler's in GLASSWARD_CLUSTER_FILE."
        )
        yield scratch


def _clear_caches() -> None:
    """Remove the nodes' copies of a store's files, which are patient data."""
    import ray

    clear: Any = ray.remote(num_cpus=0)(
        lambda name: shutil.rmtree(cache_of(name), ignore_errors=True)
    )
    here = ray.get_runtime_context().get_node_id()
    others = [node["NodeID"] for node in ray.nodes() if node["Alive"] and node["NodeID"] != here]
    tasks = [
        clear.options(label_selector={"ray.io/node-id": node}).remote(name)
        for name in sessions()
        for node in others
    ]
    ray.wait(tasks, num_returns=len(tasks), timeout=_CLEARING_SECONDS)  # a node may just have left


@contextmanager
def _embedded(scratch: Path) -> Iterator[None]:
    os.environ.update(
        RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=_TOKEN, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"
    )
    import ray
    from ray._private import ray_constants, services

    start_api_server = services.start_api_server
    (scratch / "ray_bootstrap_config.yaml").write_text("{}")

    def start_without_probing(*args: Any, **options: Any) -> Any:
        # Ray's dashboard process asks the cloud metadata addresses where it runs, whatever the
        # settings, unless its home holds that file. No other process may see this home.
        with patch.dict(os.environ, HOME=str(scratch)):
            return start_api_server(*args, **options)

    with (
        patch.object(services, "start_api_server", start_without_probing),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),  # if Ray was imported earlier
    ):
        try:
            with _uninterrupted():
                ray.init(
                    address="local",
                    num_cpus=own_cores(),
                    include_dashboard=False,
                    object_store_memory=max(psutil.virtual_memory().total // 5, 1 << 28),
                    log_to_driver=False,
                    logging_level=logging.ERROR,
                    _temp_dir=str(scratch),
                    # Long enough to outlive a short search, and so keep torch and Numba imported.
                    _system_config={"idle_worker_killing_time_threshold_ms": 6000},
                )
            yield
        finally:
            with _uninterrupted():
                ray.shutdown()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C to the end of the block. Ray crashes if it comes while it starts or stops."""
    if current_thread() is not main_thread():
        yield
        return
    pressed = []
    usual = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        signal.raise_signal(signal.SIGINT)


@contextmanager
def _joined(address: str) -> Iterator[None]:
    import ray

    try:
        ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    except ConnectionError as error:
        raise InputError(
            f"No Ray cluster answers at RAY_ADDRESS={address}. Start it, or unset RAY_ADDRESS."
        ) from error
    try:
        yield
    finally:
        ray.shutdown()


def quieten() -> None:
    """Keep Ray's libraries, which set up their loggers on import, from talking over the bars."""
    for name in _LOGGERS:
        logging.getLogger(name).setLevel(logging.ERROR)
    # It would print a traceback for a trial that it then tries again. A lasting failure is raised.
    logging.getLogger("ray.tune.execution.tune_controller").setLevel(logging.CRITICAL)
