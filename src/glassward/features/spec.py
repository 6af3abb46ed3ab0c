"""Everything that was fitted about the inputs. A saved model carries it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

Summary = Literal[
    "last", "min", "max", "mean", "slope", "missing", "first", "spread", "recent", "since", "change"
]
SUMMARIES: tuple[Summary, ...] = get_args(Summary)
HOURS_IN_ICU = "hours_in_icu"
NORMAL_SCORES = tuple(step / 4 for step in range(-10, 11))


@dataclass(frozen=True)
class Channel:
    """One column of the grid: a numeric variable, or one code of a categorical one."""

    variable: str
    code: str | None
    adds_up: bool
    low: float
    high: float
    quantiles: tuple[float, ...]
    """The training values that a normal distribution would put at `NORMAL_SCORES`."""
    stays: int

    @property
    def name(self) -> str:
        return self.variable if self.code is None else f"{self.variable}={self.code}"

    def normal_scores(self, values: NDArray[np.float32]) -> NDArray[Any]:
        """Each value's place among the training values, which tames skewed laboratory results."""
        levels, scores = self._levels
        if len(levels) > 1:
            return np.interp(values, levels, scores)
        return np.sign(values - np.float32(levels[0])) if len(levels) else values

    @cached_property
    def _levels(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        levels, level = np.unique(self.quantiles, return_inverse=True)
        return levels, np.bincount(level, NORMAL_SCORES[: len(level)]) / np.bincount(level)


@dataclass(frozen=True)
class FeatureSpec:
    series: tuple[Channel, ...]
    statics: tuple[Channel, ...]
    window_hours: int
    summaries: tuple[Summary, ...]
    hourly: bool

    @cached_property
    def columns(self) -> list[tuple[Channel | None, Summary | None]]:
        """The trees' columns, in order. A static one has no summary, and the hour no channel."""
        summaries = [(c, summary) for c in self.series for summary in self.summaries]
        return [*summaries, *((c, None) for c in self.statics), *[(None, None)] * self.hourly]

    @cached_property
    def feature_names(self) -> list[str]:
        return [
            (f"{c.name}:{summary}" if summary else c.name) if c else HOURS_IN_ICU
            for c, summary in self.columns
        ]

    @cached_property
    def feature_variables(self) -> list[str]:
        """The variable behind each of the trees' columns."""
        return [channel.variable if channel else HOURS_IN_ICU for channel, _ in self.columns]

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(c.variable for c in self.series + self.statics))
