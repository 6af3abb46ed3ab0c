"""Features as bytes: bin 0 for a missing value, and bins from 1 up for quantiles of the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glassward.errors import InputError
from glassward.models.student.arrays import feature_matrix, for_each, frozen
from glassward.models.student.kernels import quantiles
from glassward.rounding import roundest

_FEATURES_AT_ONCE = 16  # one cache line of each row
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Cuts:
    """Where each feature's bins begin."""

    edges: NDArray[np.float32]
    """(feature, 256): each bin's lowest value. NaN for bin 0 and unused bins, -inf for bin 1."""

    @property
    def n_features(self) -> int:
        return len(self.edges)

    @property
    def n_bins(self) -> NDArray[np.int64]:
        """How many bins each feature uses, counting the one for missing values."""
        return 1 + np.count_nonzero(~np.isnan(self.edges), axis=1)

    def rounded(self, lowest: NDArray[np.float32]) -> Cuts:
        """Each edge moved down to the roundest number above the edge before it.

        `lowest` is each feature's least value.

        >>> cuts = fit_cuts([[0.93], [1.27], [1.2700001], [4.16]]).rounded(np.float32([0.93]))
        >>> cuts.edges[0, 2:5].tolist()
        [1.0, 4.0, nan]
        """
        edges = self.edges.copy()
        own = edges[:, 2:]
        before = np.fmax(edges[:, 1:-1], lowest[:, None])
        # Changes of 0.2 and 0.2000002 differ by float32's rounding alone, and share a bin.
        span = np.fmax.reduce(own, axis=1, keepdims=True) - lowest[:, None]
        before += np.minimum(1e-4 * np.abs(before), span / 1000)
        used = before < own
        own[used], own[~used] = roundest(before[used], own[used]), np.nan
        own.sort(axis=1)
        return Cuts(edges)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cuts) and np.array_equal(self.edges, other.edges, equal_nan=True)


@dataclass(frozen=True, eq=False)
class Binned:
    """Rows of binned features."""

    bins: NDArray[np.uint8]
    """(feature, row), so that a tree reads only the features it sampled."""
    cuts: Cuts

    @property
    def n_rows(self) -> int:
        return self.bins.shape[1]

    @property
    def n_features(self) -> int:
        return self.bins.shape[0]

    def take(self, rows: ArrayLike | slice) -> Binned:
        """Some rows, chosen by their numbers, a mask or a slice."""
        chosen = np.arange(self.n_rows)[rows if isinstance(rows, slice) else np.asarray(rows)]
        return Binned(self.bins.take(chosen, axis=1), self.cuts)

    @staticmethod
    def concat(parts: Sequence[Binned]) -> Binned:
        """The rows of all the parts, in order."""
        if not parts or any(part.cuts != parts[0].cuts for part in parts):
            raise InputError("Expected one or more parts, all binned with the same cuts.")
        return Binned(np.concatenate([part.bins for part in parts], axis=1), parts[0].cuts)

    def lowest_values(self) -> NDArray[np.float32]:
        """(row, feature) values that fall on the same side of every cut as the original ones."""
        values = np.empty(self.bins.shape, np.float32)
        for edges, bins, column in zip(self.cuts.edges, self.bins, values, strict=True):
            edges.take(bins, out=column, mode="wrap")
        return np.ascontiguousarray(values.T)


def fit_cuts(x: ArrayLike, max_bin: int = 256, threads: int = 1) -> Cuts:
    """Exact quantiles of each feature: `max_bin` bins of values at most, and never over 255.

    >>> fit_cuts([[3.0], [1.0], [np.nan], [2.0]]).edges[0, :5].tolist()
    [nan, -inf, 2.0, 3.0, nan]
    """
    if not isinstance(max_bin, int | np.integer) or not 2 <= max_bin <= 256:
        raise InputError(f"max_bin must be a whole number from 2 to 256, got {max_bin!r}.")
    matrix = feature_matrix(x)
    edges = np.full((matrix.shape[1], 256), np.nan, np.float32)
    edges[:, 1] = -np.inf

    def cut(first: int) -> None:
        own = edges[first : first + _FEATURES_AT_ONCE]
        columns = np.empty((len(own), len(matrix)), np.float32)
        quantiles.copy_columns(matrix, first, columns)
        columns.sort(axis=1)
        quantiles.find_edges(columns, min(int(max_bin), 255), own)

    for_each(cut, range(0, len(edges), _FEATURES_AT_ONCE), threads)
    return Cuts(edges)


def bin_rows(x: ArrayLike, cuts: Cuts, threads: int = 1) -> Binned:
    """The bin of every value. A value on an edge belongs to the bin above it, as in XGBoost.

    >>> bin_rows([[np.nan], [0.0], [2.0]], fit_cuts([[1.0], [2.0]])).bins.tolist()
    [[0, 1, 2]]
    """
    matrix, edges = feature_matrix(x, cuts.n_features), frozen(cuts.edges, np.float32)
    bins = np.empty(matrix.shape[::-1], np.uint8)

    def assign(start: int) -> None:
        rows = matrix[start : start + _ROWS_AT_ONCE]
        columns = np.empty(rows.shape[::-1], np.float32)
        quantiles.copy_columns(rows, 0, columns)
        quantiles.assign_bins(columns, edges, bins, start)

    for_each(assign, range(0, len(matrix), _ROWS_AT_ONCE), threads)
    return Binned(bins, cuts)
