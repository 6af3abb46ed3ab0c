"""The conditions that a scorecard may choose from."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from glassward.features.spec import HOURS_IN_ICU, FeatureSpec
from glassward.models.scorecard.card import Test
from glassward.models.student.binning import Binned
from glassward.rounding import coarseness
from glassward.sources.vocabulary import describe

_BY_HAND = ("last", "min", "max", "mean", "recent", "first")
"""The summaries that a person can read off a chart."""
_STEPS_IN_RANGE = 20


@dataclass(frozen=True)
class Condition:
    """Holds for the bins from `start` up to, and without, `stop`."""

    feature: int
    start: int
    stop: int
    test: Test
    threshold: float
    expected: bool
    either_sign: bool
    """Else it may only add points, so that a value nobody measured counts as a safe one."""


@dataclass(frozen=True, eq=False)
class Candidates:
    binned: Binned
    conditions: list[Condition]

    @classmethod
    def of(cls, binned: Binned, spec: FeatureSpec, variables: Collection[str]) -> Candidates:
        """Round thresholds, in both directions, on the features of `variables`."""
        conditions = []
        for feature, (channel, summary) in enumerate(spec.columns):
            variable = channel.variable if channel else HOURS_IN_ICU
            if variable not in variables or summary not in (None, *_BY_HAND):
                continue
            known, edges = describe(variable), binned.cuts.edges[feature]
            yes_or_no = known.kind == "flag" or bool(channel and channel.code is not None)
            if yes_or_no and summary not in (None, "last", "max"):
                continue
            if summary == "last":
                conditions.append(Condition(feature, 1, 256, "recorded", 0, True, True))
            for at in _round_edges(edges):
                threshold = float(str(edges[at]))
                high, low = (known.harm in (way, "both", None) for way in ("high", "low"))
                conditions.append(
                    Condition(feature, at, 256, "at least", threshold, high, yes_or_no)
                )
                if not yes_or_no:
                    conditions.append(Condition(feature, 1, at, "under", threshold, low, False))
        return cls(binned, conditions)

    def column(self, index: int) -> NDArray[np.bool_]:
        """The rows that meet one condition."""
        condition = self.conditions[index]
        bins = self.binned.bins[condition.feature]
        return (bins >= condition.start) & (bins <= condition.stop - 1)

    def sums(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """`(condition, k)`: the sums of `(row, k)` values over the rows that meet each."""
        members, first, last = self._layout
        running = np.zeros((members.shape[0] + 1, values.shape[1]))
        np.cumsum(members @ values.astype(np.float32), 0, np.float64, running[1:])
        return running[last] - running[first]

    @cached_property
    def _layout(self) -> tuple[sparse.csc_array, NDArray[np.int64], NDArray[np.int64]]:
        """Which row is in which bin of which feature, and each condition's span of those bins."""
        feature, start, stop = np.array([(c.feature, c.start, c.stop) for c in self.conditions]).T
        used, place = np.unique(feature, return_inverse=True)
        width = int(self.binned.cuts.n_bins.max())
        bins = self.binned.bins[used].T
        present = bins > 0
        cells = (bins + width * np.arange(len(used), dtype=np.int32))[present]
        starts = np.concatenate([[0], present.sum(1).cumsum()]).astype(np.int32)
        members = sparse.csc_array(
            (np.ones(len(cells), np.float32), cells, starts), (width * len(used), len(bins))
        )
        return members, place * width + start, place * width + np.minimum(stop, width)


def _round_edges(edges: NDArray[np.float32]) -> list[int]:
    """The bins that begin at a number that is round for the feature's usual range."""
    at = np.flatnonzero(np.isfinite(edges))
    if not len(at):
        return []
    usual = np.ptp(np.quantile(edges[at], [0.1, 0.9]))
    return at[coarseness(edges[at]) >= usual / _STEPS_IN_RANGE].tolist()
