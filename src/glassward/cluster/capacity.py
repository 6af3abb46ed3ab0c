"""What a cluster could hold if its autoscaler started every node that it may."""

import math
from collections.abc import Iterator, Mapping

import ray
from ray._private.state import state

from glassward.errors import InputError

Resources = Mapping[str, float]
_UNLIMITED = 10_000


def _running() -> list[tuple[Resources, int]]:
    return [(node["Resources"], 1) for node in ray.nodes() if node["Alive"]]


def _allowed() -> Iterator[tuple[Resources, int]]:
    for group in config.node_group_configs if (config := state.get_cluster_config()) else ():
        yield group.resources, _UNLIMITED if group.max_count < 0 else group.max_count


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


def require(request: Resources, count: int, remedy: str) -> int:
    """The `room` for a request. Ray would wait for ever where there is too little."""
    if (found := room(request)) < count:
        size = " and ".join(f"{need:g} {name}" for name, need in request.items())
        raise InputError(
            f"This needs {count} worker{'s' * (count > 1)} with {size}, and the cluster can hold "
            f"{found} at most. {remedy}"
        )
    return found
