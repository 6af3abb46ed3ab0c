"""Staying within a budget by sampling on keys, so that no draw depends on other patients."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glassward.cohort.flow import Flow
from glassward.cohort.splits import TEST
from glassward.hashing import mix, uniform
from glassward.parquet import Columns


def developing(samples: Columns) -> NDArray[np.bool_]:
    """The training and validation samples."""
    return samples["split"] != TEST


def some_patients(patient_keys: NDArray[np.uint64], share: float) -> NDArray[np.bool_]:
    return uniform(mix(patient_keys, 1)) < share


def one_row_each(samples: Columns, split: int, share: float) -> NDArray[np.int64]:
    """The rows of one random prediction each, of a share of a split's patients."""
    shuffled = np.argsort(mix(samples["key"], 4))
    rows = shuffled[np.unique(samples["patient_key"][shuffled], return_index=True)[1]]
    drawn = uniform(mix(samples["patient_key"][rows], 5)) < share
    return rows[(samples["split"][rows] == split) & drawn]


@dataclass(frozen=True)
class HourSampling:
    """The chance of keeping a row of each class. Weights undo the sampling."""

    negative: float
    positive: float

    @classmethod
    def within(cls, rows: int, flow: Flow) -> HourSampling:
        """Keep every row of a class unless it would fill over half of the budget of `rows`."""
        size = flow.splits["train"] + flow.splits["validation"]
        positives, negatives = size.positive_rows, size.rows - size.positive_rows
        kept = min(positives, max(rows / 2, rows - negatives))
        return cls(
            min(1.0, (rows - kept) / max(negatives, 1)), kept / positives if positives else 1.0
        )

    def weights(self, samples: Columns) -> NDArray[np.float32]:
        """Each sample's weight, 0 if it is not kept."""
        chance = np.where(samples["label"] == 1, self.positive, self.negative)
        return ((uniform(mix(samples["key"], 2)) < chance) / chance).astype(np.float32)
