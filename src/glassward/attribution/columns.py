"""One column of a table: its type, the values at which it is probed, and its regression terms."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassward.limits import SMALLEST_COUNT

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

_FEW_LEVELS = 10
_PROBED = (0.05, 0.1, 0.175, 0.25, 0.375, 0.5, 0.625, 0.75, 0.825, 0.9, 0.95)


@dataclass(frozen=True, eq=False)
class Column:
    """
    >>> Column("age", np.arange(1.0, 101)).contrast
    (25.0, 75.0)
    """

    name: str
    values: Floats
    """NaN where missing. A category is its position in `labels`."""
    labels: tuple[str, ...] = ()

    def take(self, rows: Any) -> Column:
        return replace(self, values=self.values[rows])

    @cached_property
    def measured(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.values)

    @cached_property
    def seen(self) -> Floats:
        """The measured values, sorted."""
        return np.sort(self.values[self.measured])

    @cached_property
    def levels(self) -> Floats:
        return np.unique(self.seen)

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.unique_counts(self.seen).counts

    @cached_property
    def common(self) -> Floats:
        """The levels that enough rows have for them to be estimated, and to be shown."""
        return self.levels[self.counts >= SMALLEST_COUNT]

    @property
    def nominal(self) -> bool:
        """Whether it has more than two categories, which then have no order."""
        return bool(self.labels) and len(self.levels) > 2

    @property
    def varies(self) -> bool:
        """Whether enough rows differ from the commonest value for an effect to be estimated."""
        enough = len(self.seen) - self.counts.max() >= SMALLEST_COUNT
        return bool(enough) and not (self.labels and len(self.common) < 2)

    @cached_property
    def discrete(self) -> bool:
        return bool(self.labels) or (len(self.levels) <= _FEW_LEVELS and len(self.common) > 1)

    @cached_property
    def skewed(self) -> bool:
        """Positive with a long tail, as concentrations are."""
        if self.discrete or self.seen[0] <= 0:
            return False
        return bool(np.mean(self._standard(self.seen) ** 3) > 3)

    @cached_property
    def usual(self) -> float:
        return float(self.levels[self.counts.argmax()] if self.labels else self.quantile(0.5))

    @cached_property
    def filled(self) -> Floats:
        return np.where(self.measured, self.values, self.usual)

    def quantile(self, share: Any) -> Floats:
        """Always a value that occurs, since a tree may treat 0.99 as it treats 0."""
        return np.asarray(np.quantile(self.seen, share, method="inverted_cdf"))

    @cached_property
    def contrast(self) -> tuple[float, float]:
        """The quartiles. If they are equal, that value and the middle of its larger side."""
        if self.labels:
            return float(self.common[0]), float(self.common[-1])
        low, high = self.quantile([0.25, 0.75]).tolist()
        if low < high:
            return low, high
        side = max(self.seen[self.seen > low], self.seen[self.seen < low], key=len)
        other = float(side[len(side) // 2])
        return min(low, other), max(low, other)

    @cached_property
    def probes(self) -> Floats:
        """The values of its curve. The extremes would be single patients' values."""
        inner = self.common if self.discrete else self.quantile(_PROBED)
        return np.union1d(inner, self.contrast)

    def show(self, value: float) -> str:
        if self.labels:
            return self.labels[int(value)]
        return np.format_float_positional(value, 7, fractional=False, trim="-")

    def straight(self, values: Floats) -> Floats:
        """`(..., term)`: the standardised value, or indicators of all but the usual category."""
        if self.nominal:
            return (values[..., None] == self.common[self.common != self.usual]).astype(float)
        return self._standard(values)[..., None]

    def tamed(self, values: Floats) -> Floats:
        """As `straight`, on a log scale if a few large values would otherwise decide a fit."""
        if not self.skewed:
            return self.straight(values)
        centre, scale = self._log_moments
        return ((np.log(values.clip(self.seen[0])) - centre) / scale)[..., None]

    def bent(self, values: Floats, knots: int) -> Floats:
        """The terms that turn `straight` into a natural cubic spline, or free each level."""
        if self.discrete:
            inner = self.common[:0] if self.labels else self.common[1:-1]
            return (values[..., None] == inner).astype(float)
        edge = 0.2 / knots
        at = self.seen[(np.linspace(edge, 1 - edge, knots) * len(self.seen)).astype(int)]
        at = np.unique(at)
        terms = np.empty((*values.shape, 0))
        if len(at) > 2:
            span = at[-1] - at[0]
            past = np.maximum(values[..., None] - at, 0) / span
            cubes = past * past * past
            rises = (cubes[..., :-1] - cubes[..., -1:]) * (span / (at[-1] - at[:-1]))
            terms = 4 * (rises[..., :-1] - rises[..., -1:])
        return np.concatenate([terms, self.tamed(values)], -1) if self.skewed else terms

    def curved(self, values: Floats) -> Floats:
        """As many terms as the column's rows can bear."""
        knots = 3 if len(self.seen) < 300 else 4 if len(self.seen) < 1000 else 7
        return np.concatenate([self.straight(values), self.bent(values, knots)], -1)

    def _standard(self, values: Floats) -> Floats:
        centre, scale = self._moments
        return (values - centre) / scale

    @cached_property
    def _moments(self) -> tuple[float, float]:
        return float(self.seen.mean()), float(self.seen.std()) or 1.0

    @cached_property
    def _log_moments(self) -> tuple[float, float]:
        return float(np.log(self.seen).mean()), float(np.log(self.seen).std())


def side_by_side(blocks: Any, rows: int) -> Floats:
    """Blocks of terms as one matrix, also when there are none."""
    return np.hstack([np.empty((rows, 0)), *blocks])
