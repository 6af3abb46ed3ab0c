"""A further analysis: one table in the report, and a CSV beside it."""

from dataclasses import dataclass
from typing import Any

Row = dict[str, Any]
"""Text, numbers and yes or no."""


@dataclass(frozen=True)
class Analysis:
    name: str
    """The CSV's name."""
    title: str
    note: str
    """How to read the table or, if it has no rows, why the analysis does not apply."""
    rows: list[Row]
    """Columns `x_low` and `x_high` are the interval of `x`."""
    section: str = "analyses"
    """Where the report shows it."""
    shown: int | None = None
    """How many rows the report shows, if not all."""


@dataclass(frozen=True)
class Analyses:
    tables: list[Analysis]
