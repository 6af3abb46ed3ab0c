"""What a fit is told about the workers that it runs on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray

Allreduce = Callable[[NDArray[Any], Literal["sum", "max"]], NDArray[Any]]
"""Combines an array with the same array of every other worker, and gives all the result."""


@dataclass(frozen=True)
class Team:
    """One of the workers that train a network together. By default alone, and saving nothing."""

    rank: int = 0
    size: int = 1
    add_up: Callable[[Any], Any] = lambda tensor: None
    """Replaces a tensor by its sum over the team."""
    save: Callable[[bytes], None] | None = None
    """Keeps a checkpoint."""
    saved: bytes | None = None
    """The last checkpoint of an attempt that was lost."""


ALONE = Team()
