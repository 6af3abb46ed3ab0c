"""What a cluster could hold if its autoscaler started every node that it may."""

import math
import os
from collections.abc import Mapping
from pathlib import Path

import ray
import yaml

from glassward.cluster.crew import Crew
from glassward.errors import InputError

Resources = Mapping[str, float]

_MOST_XGBOOST_THREADS = 8


def _running() -> list[tuple[Resources, int]]:
    return [(node["Resources"], 1) for node in ray.nodes() if node["Alive"]]


def _allowed() -> list[tuple[Resources, int]]:
    """Ray does not tell drivers its node types, so they come from the file that `ray up` leaves."""
    path = Path(
        os.environ.get("GLASSWARD_CLUSTER_FILE", "~/ray_bootstrap_config.yaml")
    ).expanduser()
    started_here = ray._private.worker.global_worker.node.is_head()
    if started_here or not path.is_file():
        return []
    config = yaml.safe_load(path.read_bytes()) or {}
    most = config.get("max_workers", 0)
    return [
        (kind.get("resources", {}), min(kind.get("max_workers", most), most))
        for kind in config.get("available_node_types", {}).values()
    ]


def room(request: Resources) -> int:
    """How many workers of this size fit at once."""
    return max(
        sum(
            count * min(math.floor(has.get(name, 0) / need) for name, need in request.items())
            for has, count in nodes
        )
        for nodes in (_running(), _allowed())
    )


def has_other_nodes() -> bool:
    return len(_running()) > 1 or any(count for _, count in _allowed())


def most_cpus() -> int:
    """On any one node."""
    return int(max(has.get("CPU", 0) for has, count in (*_running(), *_allowed()) if count))


def xgboost_threads() -> int:
    return min(max(most_cpus(), 1), _MOST_XGBOOST_THREADS)


def takes_gpus(crew: Crew) -> bool:
    return crew.device == "gpu" or (crew.device == "auto" and room({"GPU": 1}) >= crew.size)


def require(request: Resources, count: int, remedy: str) -> int:
    """The `room` for a request. Ray would wait for ever where there is too little."""
    if (found := room(request)) < count:
        size = " and ".join(f"{need:g} {name}" for name, need in request.items())
        raise InputError(
            f"This needs {count} worker{'s' * (count > 1)} with {size}, and the cluster can hold "
            f"{found} at most. {remedy}"
        )
    return found
