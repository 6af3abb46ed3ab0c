"""The paper's outcome model: boosted trees and a random forest, blended 10 to 1.

The refuters refit it many thousands of times on a few hundred rows, where a library's set-up
would take longer than the trees. Each tree is complete: node `i` has children `2i` and `2i + 1`.
"""

from typing import Any, Self

import numpy as np
from numba import njit
from sklearn.base import BaseEstimator, RegressorMixin

from glassward.attribution.columns import Floats
from glassward.attribution.regression import with_intercept

BOOSTED, BOOSTED_DEPTH, RATE = 40, 3, 0.1
FOREST, FOREST_DEPTH = 10, 4
BOOSTED_SHARE = 10 / 11
BINS = 16  # times 2**FOREST_DEPTH, at most 256: a node and a bin share one byte
LEAST_LEAF = 5  # in rows of the mean weight


class Blend(RegressorMixin, BaseEstimator):
    """Both start from a linear fit: trees alone go flat where the other group has no rows."""

    def fit(self, x: Floats, y: Floats, sample_weight: Floats | None = None) -> Self:
        weight = np.ones(len(y)) if sample_weight is None else sample_weight / sample_weight.mean()
        design, self.centre_ = with_intercept(x), np.average(y, weights=weight)
        weighted = design.T * weight
        gram = weighted @ design + 0.01 * np.eye(len(weighted))
        self.line_ = np.linalg.solve(gram, weighted @ (y - self.centre_))
        rest = y - self.centre_ - design @ self.line_
        self.cuts_ = np.sort(x, axis=0)[np.arange(1, BINS) * len(x) // BINS].T.copy()
        self.trees_ = _grow(_binned(np.array(x, float, order="C"), self.cuts_), rest, weight)
        return self

    def predict(self, x: Floats) -> Floats:
        trees = _walk(_binned(np.array(x, float, order="C"), self.cuts_), *self.trees_)
        return self.centre_ + with_intercept(x) @ self.line_ + trees


@njit(cache=True, nogil=True)
def _binned(x: Any, cuts: Any) -> Any:
    """`(feature, row)`: how many cuts each value reaches."""
    bins = np.zeros((x.shape[1], len(x)), np.uint8)
    for feature in range(x.shape[1]):
        values, own = x[:, feature].copy(), bins[feature]
        for cut in cuts[feature]:
            for row in range(len(x)):
                own[row] += values[row] >= cut
    return bins


@njit(cache=True, nogil=True, error_model="numpy")
def _grow(bins: Any, target: Any, weight: Any) -> Any:
    features, rows = bins.shape
    width = 2**FOREST_DEPTH
    split_on = np.zeros((BOOSTED + FOREST, width), np.uint32)
    split_above = np.full((BOOSTED + FOREST, width), BINS, np.uint8)  # BINS sends every row left
    leaves = np.zeros((BOOSTED + FOREST, 2 * width))
    # A row's weighted target and its weight are one complex number, so a cell takes one addition.
    sums = np.empty((features, width * BINS), np.complex128)
    pairs, left = np.empty(rows, np.complex128), target.copy()
    node, spare = np.empty(rows, np.uint8), np.empty(rows, np.uint8)
    chosen, levels, state = np.empty(rows, np.uint32), np.empty_like(bins), np.uint64(0)
    for tree in range(BOOSTED + FOREST):
        boosted = tree < BOOSTED
        # Each tree learns from a random half of the rows, which varies as a bootstrap does.
        count, wanted = 0, left if boosted else target
        for row in range(rows):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            chosen[count], pairs[count] = row, complex(weight[row] * wanted[row], weight[row])
            count += 1 if state >> np.uint64(63) else 0
        for feature in range(features):
            for at in range(count):
                levels[feature, at] = bins[feature, chosen[at]]
        node[:] = 1
        for depth in range(BOOSTED_DEPTH if boosted else FOREST_DEPTH):
            for at in range(count):
                spare[at] = node[chosen[at]] * BINS
            for feature in range(features):
                cells, own = sums[feature], levels[feature]
                cells[BINS << depth : 2 * BINS << depth] = 0
                for at in range(count):
                    cells[np.uint8(spare[at] + own[at])] += pairs[at]
            for at in range(2**depth, 2 ** (depth + 1)):
                split_on[tree, at], split_above[tree, at], low, high = _best_split(sums, at * BINS)
                leaves[tree, 2 * at], leaves[tree, 2 * at + 1] = low, high
            _descend(bins, split_on[tree], split_above[tree], depth, node, spare)
        if boosted:
            for row in range(rows):
                left[row] -= RATE * leaves[tree, node[row]]
    return split_on, split_above, leaves


@njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _best_split(sums: Any, start: int) -> Any:
    """The feature, its last bin on the left, and the mean on each side."""
    whole = 0j
    for level in range(BINS):
        whole += sums[0, start + level]
    mean = whole.real / (whole.imag + 1e-12)
    best, found = whole.real * mean, (0, BINS, mean, mean)
    for feature in range(len(sums)):
        below = 0j
        for level in range(BINS - 1):
            below += sums[feature, start + level]
            above = whole - below
            if min(below.imag, above.imag) > LEAST_LEAF - 1e-6:
                low, high = below.real / below.imag, above.real / above.imag
                gain = below.real * low + above.real * high
                if gain > best * (1 + 1e-9):  # of two equal splits the first wins, however rounded
                    best, found = gain, (feature, level, low, high)
    return found


@njit(cache=True, nogil=True)
def _descend(bins: Any, split_on: Any, split_above: Any, depth: int, node: Any, right: Any) -> None:
    """Move each row to its child. A pass for each node has no look-ups, and so vectorises."""
    right[:] = 0
    for number in range(2**depth, 2 ** (depth + 1)):
        own, at, above = bins[split_on[number]], np.uint8(number), split_above[number]
        for row in range(len(node)):
            right[row] |= (node[row] == at) & (own[row] > above)
    for row in range(len(node)):
        node[row] = 2 * node[row] + right[row]


@njit(cache=True, nogil=True)
def _walk(bins: Any, split_on: Any, split_above: Any, leaves: Any) -> Any:
    rows = bins.shape[1]
    total, node, spare = np.zeros(rows), np.empty(rows, np.uint8), np.empty(rows, np.uint8)
    for tree in range(BOOSTED + FOREST):
        boosted = tree < BOOSTED
        node[:] = 1
        for depth in range(BOOSTED_DEPTH if boosted else FOREST_DEPTH):
            _descend(bins, split_on[tree], split_above[tree], depth, node, spare)
        share = BOOSTED_SHARE * RATE if boosted else (1 - BOOSTED_SHARE) / FOREST
        for row in range(rows):
            total[row] += share * leaves[tree, node[row]]
    return total
