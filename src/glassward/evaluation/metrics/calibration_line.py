"""The calibration slope, and the intercept with the slope held at 1."""

from functools import partial

import numpy as np
from scipy.special import expit

from glassward.evaluation.recalibration import log_odds_of
from glassward.evaluation.scored import Floats, Scored, Statistic, grouped

_SPACING = 0.05
_NEWTON_STEPS = 20
_CONVERGED = 1e-8  # the next step would be about its square, which is lost in rounding


def calibration_line(scored: Scored) -> Statistic:
    # Each row is shared between its two neighbours on a grid of log-odds, which keeps its mean
    # and makes the fit a function of sums.
    place = log_odds_of(scored.risk) / _SPACING
    below = np.floor(place).astype(np.int64)
    points, point = np.unique([below, below + 1], return_inverse=True)
    lower, upper = 2 * point.reshape(2, -1) + (scored.label == 1)
    shares = grouped(lower, 2 * len(points), 1 - (place - below))
    shares += grouped(upper, 2 * len(points), place - below)
    return Statistic(shares, partial(_read, _SPACING * points[:, None]))


def _read(x: Floats, sums: Floats) -> dict[str, Floats]:
    events, rows = sums[1::2], sums[0::2] + sums[1::2]
    rate = events.sum(0) / rows.sum(0)
    shift = np.log(events.sum(0) / (rows * expit(x)).sum(0))
    centred = x - (rows * x).sum(0) / rows.sum(0)
    slope, level = np.zeros_like(rate), np.log(rate / (1 - rate))
    for _ in range(_NEWTON_STEPS):
        fitted = expit(x + shift)
        moved = (events - rows * fitted).sum(0) / (rows * fitted * (1 - fitted)).sum(0)
        shift += moved.clip(-1, 1)

        fitted = expit(level + slope * centred)
        error, curvature = events - rows * fitted, rows * fitted * (1 - fitted)
        apart = centred - (middle := (curvature * centred).sum(0) / curvature.sum(0))
        turn = (error * apart).sum(0) / (curvature * apart**2).sum(0)
        lift = error.sum(0) / curvature.sum(0) - turn * middle
        damping = np.maximum(np.hypot(turn, lift), 1)
        slope, level = slope + turn / damping, level + lift / damping
        if not (np.abs([moved, turn, lift]) > _CONVERGED).any():
            break
    # A fit that is still moving has no optimum: the risks are all alike, or separate the classes.
    settled = (np.abs(turn) < 1e-6) & ((rows > 0).sum(0) > 2)
    return {
        "calibration_slope": np.where(settled, slope, np.nan),
        "calibration_intercept": np.where(np.abs(moved) < 1e-6, shift, np.nan),
    }
