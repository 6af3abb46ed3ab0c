"""Exact Shapley values of trees, with an absent feature averaged out along their splits."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from glassward.explaining.paths import Paths


def expected_log_odds(paths: Paths) -> float:
    """What the trees add to their base margin when no feature is known."""
    return float(paths.log_odds @ paths.steps["share"].prod(1))


def tree_shapley(
    paths: Paths, x: NDArray[np.float32], trees: int
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Each `(row, feature)` contribution, and the path that each row takes in each tree."""
    values, taken = np.zeros(x.shape), np.empty((len(x), trees), np.int64)
    nodes, weights = np.polynomial.legendre.leggauss((paths.steps.shape[1] + 1) // 2)
    x = np.require(x, np.float32, ["C", "W"])
    _add(paths.steps, paths.log_odds, (nodes + 1) / 2, weights / 2, x, values, taken)
    return values, taken


@njit(cache=True, nogil=True, error_model="numpy")
def _add(
    steps: Any, log_odds: Any, nodes: Any, weights: Any, x: Any, values: Any, taken: Any
) -> None:
    # A leaf is a product of one factor a feature: 1 or 0 if the feature is known, and its share if
    # not. A factor's Shapley value is its step times the other factors' product, integrated as all
    # go from unknown to known. That is a polynomial, so Gauss-Legendre quadrature is exact.
    gaps = np.empty(steps.shape[1])
    for row in range(len(x)):
        count = 0
        for leaf in range(len(steps)):
            path, length, fires = steps[leaf], 0, True
            while length < len(path) and path[length].feature >= 0:
                step = path[length]
                value = x[row, step.feature]
                holds = (step.low <= value) & (value < step.high) | (value != value) & step.missing
                gaps[length], fires = holds - step.share, fires & holds
                length += 1
            if fires:
                taken[row, count] = leaf
                count += 1
            for node in range(len(nodes)):
                product = log_odds[leaf] * weights[node]
                for k in range(length):
                    product *= path[k].share + nodes[node] * gaps[k]
                for k in range(length):
                    factor = path[k].share + nodes[node] * gaps[k]
                    values[row, path[k].feature] += product * gaps[k] / factor
