"""Prediction times together with their grid: what every model scores."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from glassward.features.grid import Grid, Index, build_grid, spans
from glassward.features.spec import FeatureSpec
from glassward.features.summaries import summarise

_CELLS = 1 << 24


@dataclass(frozen=True)
class Batch:
    grid: Grid
    stay: Index
    hour: Index
    spec: FeatureSpec
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)
    """Where models keep work on these rows that another model will need."""

    @classmethod
    def of(cls, events: pa.Table, stay_ids: NDArray[Any], hours: Index, spec: FeatureSpec) -> Batch:
        """From canonical events, and all the samples of some stays, sorted by stay and hour."""
        stays, first, last, stay = spans(stay_ids, hours)
        return cls(build_grid(events, stays, first, last, spec), stay, hours, spec)

    @classmethod
    def of_histories(
        cls, values: NDArray[np.floating], statics: NDArray[np.floating], spec: FeatureSpec
    ) -> Batch:
        """A prediction at the last hour of each `(stay, hour, series)` history."""
        stays, hours, _ = values.shape
        flat, fixed = values.reshape(stays * hours, -1), statics.astype(np.float32)
        stay = np.arange(stays)
        grid = Grid(stay, np.arange(stays + 1) * hours, flat.astype(np.float32, copy=False), fixed)
        return cls(grid, stay, np.full(stays, hours), spec)

    def history(self, row: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The `(hour, series)` values up to one row's prediction, and its stay's statics."""
        stay, start = self.stay[row], self.grid.offsets[self.stay[row]]
        return self.grid.values[start : start + self.hour[row]], self.grid.statics[stay]

    def __len__(self) -> int:
        return len(self.hour)

    def take(self, rows: Any) -> Batch:
        return Batch(self.grid, self.stay[rows], self.hour[rows], self.spec)

    def pieces(self) -> Iterator[Batch]:
        """The same rows, at least one piece, each small enough to hold its features."""
        step = max(1, _CELLS // len(self.spec.feature_names))
        for start in range(0, max(len(self), 1), step):
            yield self.take(slice(start, start + step))

    @cached_property
    def features(self) -> NDArray[np.float32]:
        return summarise(self.grid, self.stay, self.hour, self.spec)
