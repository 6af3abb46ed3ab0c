"""The scorecard: whole points for a few conditions, and a table from points to risk."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from glassward import records
from glassward.features.batch import Batch
from glassward.features.spec import FeatureSpec
from glassward.models.base import by_variable

Test = Literal["at least", "under", "recorded", "not recorded"]

# A mean that equals its threshold on paper may fall short of it in float32.
_TIE = 3e-7


@dataclass(frozen=True)
class Condition:
    """A value that was not recorded meets no threshold."""

    feature: int
    test: Test
    threshold: float = 0.0
    expected: bool = True
    """False if it is in a direction that the vocabulary does not call harmful."""

    def holds(self, x: NDArray[np.float32]) -> NDArray[np.bool_]:
        values = x[:, self.feature].astype(np.float64)
        if self.test in ("recorded", "not recorded"):
            return np.isnan(values) == (self.test == "not recorded")
        edge = self.threshold - _TIE * abs(self.threshold)
        return values >= edge if self.test == "at least" else values < edge


@dataclass(frozen=True)
class Line:
    """Its points count once if any of its conditions holds."""

    conditions: tuple[Condition, ...]
    points: int
    share: float
    """Of the rows that the card was fitted on, those that get the points."""

    def holds(self, x: NDArray[np.float32]) -> NDArray[np.bool_]:
        return np.any([condition.holds(x) for condition in self.conditions], axis=0)


@dataclass(frozen=True)
class Scorecard:
    lines: tuple[Line, ...]
    risks: tuple[float, ...]
    """For each of `totals`, rounded as the page prints it."""

    @property
    def totals(self) -> range:
        least = sum(min(line.points, 0) for line in self.lines)
        return range(least, least + len(self.risks))

    def points(self, x: NDArray[np.float32]) -> NDArray[np.int64]:
        """`(row, line)`"""
        earned = [line.points * line.holds(x) for line in self.lines]
        return np.array(earned, np.int64).reshape(len(self.lines), len(x)).T

    def risk(self, batch: Batch) -> NDArray[np.float64]:
        return np.array(self.risks)[self.points(batch.features).sum(1) - self.totals.start]

    def importance(self, spec: FeatureSpec) -> dict[str, float]:
        variables, amounts = [], []
        for line in self.lines:
            spread = abs(line.points) * (line.share * (1 - line.share)) ** 0.5
            variables += [spec.feature_variables[each.feature] for each in line.conditions]
            amounts += [spread / len(line.conditions)] * len(line.conditions)
        return by_variable(variables, np.array(amounts))

    def save(self, folder: Path, name: str) -> None:
        records.save(folder / f"{name}.json", self)

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        return records.load(folder / f"{name}.json", cls)
