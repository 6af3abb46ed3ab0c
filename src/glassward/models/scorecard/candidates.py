"""The conditions that a scorecard may choose from."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray

from glassward.features.spec import FeatureSpec
from glassward.models.scorecard.card import Condition
from glassward.models.student.binning import Binned
from glassward.rounding import coarseness, shown
from glassward.sources.vocabulary import describe

_BY_HAND = (None, "last", "min", "max", "mean", "recent", "first")
"""The summaries that a person can read off a chart."""
_STEPS_IN_RANGE = 20
_MOST_SHARE = 0.8
_BINS = 256


@dataclass(frozen=True)
class Candidate:
    """A condition, which holds for the bins from `first` to `last`."""

    condition: Condition
    first: int
    last: int
    system: str
    either_sign: bool = False
    """Else it may only add points, so that a value that nobody measured counts as a safe one."""


@dataclass(frozen=True, eq=False)
class Candidates:
    binned: Binned
    all: list[Candidate]

    @classmethod
    def of(cls, binned: Binned, spec: FeatureSpec, variables: Collection[str]) -> Candidates:
        """Round thresholds, in both directions, on the features of `variables`."""
        features = (at for at, name in enumerate(spec.feature_variables) if name in variables)
        return cls(binned, [each for at in features for each in _on(at, spec, binned)])

    def column(self, index: int) -> NDArray[np.bool_]:
        """The rows that meet one condition."""
        candidate = self.all[index]
        bins = self.binned.bins[candidate.condition.feature]
        return (bins >= candidate.first) & (bins <= candidate.last)

    def sums(self, values: NDArray[np.floating], among: int | None = None) -> NDArray[np.float64]:
        """`(condition, k)`: the sums of `(row, k)` values over the rows that meet each.

        With `among`, over the rows that meet that condition too.
        """
        rows = np.arange(len(values)) if among is None else np.flatnonzero(self.column(among))
        chosen = np.ascontiguousarray(values[rows], np.float32)
        return _sum_spans(self._bins, rows, chosen, self._spans)

    @cached_property
    def _bins(self) -> NDArray[np.uint8]:
        # Numba would compile again for the read-only arrays that Ray hands out.
        return np.require(self.binned.bins, requirements=["C", "W"])

    @cached_property
    def _spans(self) -> NDArray[np.int64]:
        """Each condition's feature, first bin, and the bin after its last."""
        return np.array([(c.condition.feature, c.first, c.last + 1) for c in self.all])


@njit(cache=True, nogil=True)
def _sum_spans(bins: NDArray, rows: NDArray, values: NDArray, spans: NDArray) -> NDArray:
    # Spans come in the order of their features, so one feature's histogram stays in the cache.
    width = values.shape[1]
    sums, feature, filled = np.empty((len(spans), width)), -1, 0
    histogram, running = np.zeros((_BINS, width), np.float32), np.zeros((_BINS + 1, width))
    for at in range(len(spans)):
        if spans[at, 0] != feature:
            feature = spans[at, 0]
            for k in range(width):
                running[0, k] = running[filled, k]
            filled = 0
            for i in range(len(rows)):
                cell = bins[feature, rows[i]]
                filled = max(filled, cell + 1)
                for k in range(width):
                    histogram[cell, k] += values[i, k]
            for cell in range(filled):
                for k in range(width):
                    running[cell + 1, k] = running[cell, k] + histogram[cell, k]
                    histogram[cell, k] = 0
        start, stop = min(spans[at, 1], filled), min(spans[at, 2], filled)
        for k in range(width):
            sums[at, k] = running[stop, k] - running[start, k]
    return sums


def _on(feature: int, spec: FeatureSpec, binned: Binned) -> Iterator[Candidate]:
    (channel, summary), known = spec.columns[feature], describe(spec.feature_variables[feature])
    yes_or_no = known.kind == "flag" or bool(channel and channel.code is not None)
    if summary not in ((None, "last", "max") if yes_or_no else _BY_HAND):
        return
    if summary in ("last", "recent"):
        yield Candidate(Condition(feature, "recorded"), 1, _BINS - 1, known.system)
        yield Candidate(Condition(feature, "not recorded"), 0, 0, known.system)
    high, low = (known.harm in (way, "both", None) for way in ("high", "low"))
    edges, counts = binned.cuts.edges[feature], np.bincount(binned.bins[feature], minlength=_BINS)
    for at in _round_edges(edges):
        # A threshold that nearly all values meet would only say, in disguise, that there is one.
        below = counts[1:at].sum() / (counts[1:].sum() or 1)
        edge = float(shown(edges[at]))
        above = Condition(feature, "at least", edge, high)
        if yes_or_no or 1 - below < _MOST_SHARE:
            yield Candidate(above, at, _BINS - 1, known.system, either_sign=yes_or_no)
        if not yes_or_no and below < _MOST_SHARE:
            yield Candidate(Condition(feature, "under", edge, low), 1, at - 1, known.system)


def _round_edges(edges: NDArray[np.float32]) -> list[int]:
    """The bins that begin at a number that is round for the feature's usual range."""
    at = np.flatnonzero(np.isfinite(edges))
    if not len(at):
        return []
    usual = np.ptp(np.quantile(edges[at], [0.1, 0.9]))
    return at[coarseness(edges[at]) >= usual / _STEPS_IN_RANGE].tolist()
