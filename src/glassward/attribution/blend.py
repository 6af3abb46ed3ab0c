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
BINS, LEAST_LEAF = 16, 10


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
        for cut in cuts[feature]:
            for row in range(len(x)):
                bins[feature, row] += x[row, feature] >= cut
    return bins


@njit(cache=True, nogil=True, error_model="numpy")
def _grow(bins: Any, target: Any, weight: Any) -> Any:
    features, rows = bins.shape
    width = 2**FOREST_DEPTH
    split_on = np.zeros((BOOSTED + FOREST, width), np.uint32)
    split_above = np.full((BOOSTED + FOREST, width), BINS, np.uint8)  # BINS sends every row left
    leaves = np.zeros((BOOSTED + FOREST, 2 * width))
    sums = np.empty((width, features, BINS, 3))  # of weight × target, of weight, of rows
    left, times, node = target.copy(), np.ones(rows), np.empty(rows, np.uint32)
    np.random.seed(0)
    for tree in range(BOOSTED + FOREST):
        boosted = tree < BOOSTED
        for row in range(rows):
            node[row] = 1
            if not boosted:
                left[row], times[row] = target[row], np.random.poisson(1.0)
        for depth in range(BOOSTED_DEPTH if boosted else FOREST_DEPTH):
            sums[2**depth : 2 ** (depth + 1)] = 0
            for row in range(rows):
                at, count = node[row], times[row]
                mass = weight[row] * count
                pull = mass * left[row]
                for feature in range(features):
                    level = bins[feature, row]
                    sums[at, feature, level, 0] += pull
                    sums[at, feature, level, 1] += mass
                    sums[at, feature, level, 2] += count
            for at in range(2**depth, 2 ** (depth + 1)):
                split_on[tree, at], split_above[tree, at], low, high = _best_split(sums[at])
                leaves[tree, 2 * at], leaves[tree, 2 * at + 1] = low, high
            for row in range(rows):
                at = node[row]
                node[row] = 2 * at + (bins[split_on[tree, at], row] > split_above[tree, at])
        if boosted:
            for row in range(rows):
                left[row] -= RATE * leaves[tree, node[row]]
    return split_on, split_above, leaves


@njit(cache=True, nogil=True, error_model="numpy")
def _best_split(sums: Any) -> Any:
    """The feature, its last bin on the left, and the mean on each side."""
    pull = mass = count = 0.0
    for level in range(BINS):
        pull, mass, count = (
            pull + sums[0, level, 0],
            mass + sums[0, level, 1],
            count + sums[0, level, 2],
        )
    mean = pull / (mass + 1e-12)
    best, found = pull * mean, (0, BINS, mean, mean)
    for feature in range(len(sums)):
        p = m = c = 0.0
        for level in range(BINS - 1):
            p, m, c = (
                p + sums[feature, level, 0],
                m + sums[feature, level, 1],
                c + sums[feature, level, 2],
            )
            if c >= LEAST_LEAF and count - c >= LEAST_LEAF:
                low, high = p / m, (pull - p) / (mass - m)
                gain = p * low + (pull - p) * high
                if gain > best * (1 + 1e-9):  # of two equal splits the first wins, however rounded
                    best, found = gain, (feature, level, low, high)
    return found


@njit(cache=True, nogil=True)
def _walk(bins: Any, split_on: Any, split_above: Any, leaves: Any) -> Any:
    rows = bins.shape[1]
    total, node = np.zeros(rows), np.empty(rows, np.uint32)
    for tree in range(BOOSTED + FOREST):
        boosted = tree < BOOSTED
        node[:] = 1
        for _ in range(BOOSTED_DEPTH if boosted else FOREST_DEPTH):
            for row in range(rows):
                at = node[row]
                node[row] = 2 * at + (bins[split_on[tree, at], row] > split_above[tree, at])
        share = BOOSTED_SHARE * RATE if boosted else (1 - BOOSTED_SHARE) / FOREST
        for row in range(rows):
            total[row] += share * leaves[tree, node[row]]
    return total
