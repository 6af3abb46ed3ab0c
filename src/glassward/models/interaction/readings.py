"""What the interaction model and its comparators read of each prediction time."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassward.features.batch import Batch
from glassward.features.summaries import summarise


@dataclass(frozen=True, eq=False)
class Readings:
    x: NDArray[np.float32]  # (row, feature): the trees' summaries
    course: NDArray[np.float32]  # (row, block, series, 2): the mean, and the share of empty hours

    @classmethod
    def of(cls, batch: Batch, block_hours: int) -> Readings:
        """Blocks count back from the prediction, and stay inside the window."""
        spec = batch.spec
        back = block_hours * np.arange(spec.window_hours // block_hours)[::-1]
        ends = np.maximum(batch.hour[:, None] - back, 0).ravel()
        blocks = replace(spec, window_hours=block_hours, summaries=("mean", "missing"))
        found = summarise(batch.grid, batch.stay.repeat(len(back)), ends, blocks)
        course = found[:, : 2 * len(spec.series)]
        return cls(batch.features, course.reshape(len(batch), len(back), len(spec.series), 2))

    @classmethod
    def of_table(cls, x: NDArray[np.float32]) -> Readings:
        return cls(x, np.empty((len(x), 0, 0, 2), np.float32))

    def __len__(self) -> int:
        return len(self.x)

    def take(self, rows: Any) -> Readings:
        return Readings(self.x[rows], self.course[rows])
