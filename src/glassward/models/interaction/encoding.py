"""Readings as the network's inputs: grouped by node, and as normal scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from glassward.features.spec import HOURS_IN_ICU, FeatureSpec
from glassward.models.interaction.readings import Readings
from glassward.models.student.binning import Cuts, bin_rows, fit_cuts

_BINS = 64
_MISSING_WEIGHT = 3  # gives a flag about the spread of a score


@dataclass(frozen=True)
class Layout:
    """Which readings belong to which node."""

    nodes: tuple[str, ...]
    owners: tuple[int, ...]
    """The node of each channel."""
    columns: tuple[tuple[int, ...], ...]
    """The features of each channel."""
    series: tuple[int, ...] = ()
    """The grid's series behind the first channels."""
    block_hours: int = 0

    @classmethod
    def of(cls, spec: FeatureSpec, ranked: Sequence[str], blocks: int, summaries: bool) -> Layout:
        """A node for each variable in `ranked`."""
        channels = [c.variable for c in spec.series + spec.statics] + [HOURS_IN_ICU] * spec.hourly
        count, each = len(spec.series), len(spec.summaries)
        columns = [tuple(range(at * each, (at + 1) * each)) * summaries for at in range(count)]
        columns += [(at,) for at in range(count * each, len(spec.columns))]
        kept = [at for at, variable in enumerate(channels) if variable in ranked]
        nodes = tuple(dict.fromkeys(channels[at] for at in kept))
        return cls(
            nodes,
            tuple(nodes.index(channels[at]) for at in kept),
            tuple(columns[at] for at in kept),
            tuple(at for at in kept if at < count),
            -(-spec.window_hours // blocks),
        )

    @classmethod
    def of_table(cls, names: Sequence[str]) -> Layout:
        return cls(tuple(names), tuple(range(len(names))), tuple((at,) for at in range(len(names))))

    @cached_property
    def table(self) -> NDArray[np.int64]:
        """`(channel, slot)` features. An unused slot has -1."""
        slots = max(1, *map(len, self.columns))
        return np.array([own + (-1,) * (slots - len(own)) for own in self.columns])

    @property
    def slots(self) -> int:
        """A feature's score takes one, and whether it is missing another."""
        return 2 * self.table.shape[1]


@dataclass(frozen=True, eq=False)
class Scale:
    """Each value's place among the training values, which tames skewed results and counts."""

    edges: NDArray[np.float32]
    scores: NDArray[np.float32]  # (feature, bin)
    missing: NDArray[np.float32]  # each feature's share of missing values

    @classmethod
    def fit(cls, x: NDArray[np.float32]) -> Scale:
        cuts = fit_cuts(x, _BINS)
        counts = np.array([np.bincount(own, minlength=256)[1:] for own in bin_rows(x, cuts).bins])
        shares = (counts.cumsum(1) - counts / 2 + 0.5) / (counts.sum(1, keepdims=True) + 1)
        scores = np.full(cuts.edges.shape, np.nan, np.float32)
        scores[:, 1 : _BINS + 1] = np.vectorize(NormalDist().inv_cdf)(shares[:, :_BINS])
        return cls(cuts.edges, scores, (1 - counts.sum(1) / len(x)).astype(np.float32))

    def __call__(self, x: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.take_along_axis(self.scores, bin_rows(x, Cuts(self.edges)).bins, 1).T


@dataclass(frozen=True, eq=False)
class Encoder:
    layout: Layout
    scales: tuple[Scale, ...]
    """Of the features and, if there are series, of their blocks."""

    @classmethod
    def fit(cls, layout: Layout, training: Readings) -> Encoder:
        means = training.course[:, :, layout.series, 0]
        blocks = [Scale.fit(means.reshape(-1, len(layout.series)))] if layout.series else []
        return cls(layout, (Scale.fit(training.x), *blocks))

    def __call__(self, rows: Readings) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """`(row, channel, slot)` and `(row, block, series, 2)`, with 0 for what is missing."""
        table, scale = self.layout.table, self.scales[0]
        missing = np.isnan(scores := scale(rows.x))
        both = np.where(missing, 0, scores), _MISSING_WEIGHT * (missing - scale.missing)
        slots = np.concatenate([each[:, table] * (table >= 0) for each in both], 2)
        course = rows.course[:, :, list(self.layout.series)]
        if self.layout.series:
            means = course[..., 0]
            means[:] = self.scales[1](means.reshape(-1, means.shape[2])).reshape(means.shape)
            course[..., 1] = 1 - course[..., 1]
        return slots, np.nan_to_num(course, copy=False)
