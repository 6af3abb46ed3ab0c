"""Where a command's work goes: to threads, to a Ray of our own, or to the user's cluster."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from glassward.cluster.loop import Loop
from glassward.cluster.machine import Machine
from glassward.cluster.threads import Threads
from glassward.cluster.workers import Cluster


def is_running() -> bool:
    """Whether this process is already part of a Ray."""
    return "ray" in sys.modules and sys.modules["ray"].is_initialized()


def is_embedded() -> bool:
    """Whether the user has no Ray, so that work stays on this machine."""
    return not is_running() and os.environ.get("RAY_ADDRESS", "local") == "local"


def cluster_for(shared: Path, brief: bool = False) -> Cluster:
    """`brief` says that each fit takes seconds."""
    return Machine(shared, brief) if is_embedded() else Cluster(shared)


def workers_for(here: bool, shared: Path) -> AbstractContextManager[Loop]:
    """For reading and scoring: this process's threads if `here`, and Ray otherwise."""
    return nullcontext(Threads()) if here else cluster_for(shared)
