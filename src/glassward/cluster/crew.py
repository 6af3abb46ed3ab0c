"""What a stage asks for when it trains networks. Importing this does not load Ray."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from glassward.models.team import Team
from glassward.parquet import Columns

RETRIES = 5
"""How often a fit or a trial starts again after losing a worker."""

type Lesson[Result] = Callable[[Columns, int, Any, Callable[[float], None], Team], Result]
"""Trains one member: takes all the rows, in any order, its number, a torch device, a function
that is told of progress, and its team."""


@dataclass(frozen=True)
class Crew:
    members: int
    threads: int
    size: int = 1
    """The workers that share each member's batches."""
    device: Literal["auto", "cpu", "gpu"] = "cpu"
    resumes: bool = False
    """Whether the lesson saves checkpoints, and goes on from them."""
