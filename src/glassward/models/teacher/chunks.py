"""Stays cut into chunks of fixed length, counted from admission, as the network reads them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from glassward.features.spec import Channel

if TYPE_CHECKING:
    from glassward.features.batch import Batch
    from glassward.features.grid import Index


@dataclass(frozen=True)
class Chunks:
    values: NDArray[np.float32]  # (chunk, hour, variable): normal scores, NaN where not measured
    statics: NDArray[np.float32]  # (chunk, static): normal scores, then whether each is known
    start: NDArray[np.int64]  # the hours of the stay that lie before each chunk

    def __len__(self) -> int:
        return len(self.start)

    def take(self, rows: Index | slice) -> Chunks:
        return Chunks(self.values[rows], self.statics[rows], self.start[rows])


def cut_chunks(batch: Batch, channels: tuple[int, ...], length: int) -> tuple[Chunks, Index, Index]:
    """The chunks that a batch needs, and each of its rows' chunk and position in that chunk.

    Hourly chunks overlap by half, so that every hour has at least half a window of history.
    A chunk's place never depends on how the stay goes on or ends.
    """
    grid, spec = batch.grid, batch.spec
    stride = max(length // 2, 1) if spec.hourly else 1
    starts = -(-np.maximum(batch.hour - length, 0) // stride) * stride
    pairs, chunk = np.unique((batch.stay << 32) + starts, return_inverse=True)
    stay, start = pairs >> 32, pairs & 0xFFFFFFFF
    hours = start[:, None] + np.arange(length)
    inside = hours < grid.hours[stay, None]
    rows = (grid.offsets[stay, None] + hours)[inside]
    values = np.full((len(stay), length, len(channels)), np.nan, np.float32)
    measured = grid.values[rows[:, None], np.array(channels)]
    values[inside] = _normal_scores(measured, [spec.series[index] for index in channels])
    statics = _normal_scores(grid.statics[stay], list(spec.statics))
    known = [np.nan_to_num(statics), ~np.isnan(statics), np.ones((len(stay), 1))]
    chunks = Chunks(values, np.concatenate(known, axis=1, dtype=np.float32), start)
    return chunks, chunk, batch.hour - starts - 1


def _normal_scores(values: NDArray[np.float32], channels: list[Channel]) -> NDArray[np.float32]:
    scores = values.copy()
    for column, channel in enumerate(channels):
        seen = ~np.isnan(values[:, column])
        scores[seen, column] = channel.normal_scores(values[seen, column])
    return scores
