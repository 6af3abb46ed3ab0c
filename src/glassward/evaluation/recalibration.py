"""The line in log-odds that best turns a model's risks into observed rates."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassward.models.base import logistic

_SUREST = 1e-7


def log_odds_of(risk: NDArray[Any]) -> NDArray[np.float64]:
    risk = risk.astype(np.float64).clip(_SUREST, 1 - _SUREST)
    return np.log(risk) - np.log1p(-risk)


def along_line(risk: NDArray[Any], slope: float, intercept: float) -> NDArray[np.float64]:
    return logistic(slope * log_odds_of(risk) + intercept)


def fit_line(
    log_odds: NDArray[Any], label: NDArray[Any], weight: NDArray[Any]
) -> tuple[float, float]:
    """The slope, never below 0, and the intercept of a logistic regression on the log-odds."""
    from scipy.optimize import minimize  # slow to import, and not needed for scoring

    share = weight / weight.sum(dtype=np.float64)

    def loss(line: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        moved = line[0] * log_odds + line[1]
        error = share * (logistic(moved) - label)
        value = (share * (np.logaddexp(0, moved) - label * moved)).sum()
        return float(value), np.array([(error * log_odds).sum(), error.sum()])

    options = {"ftol": 1e-14, "gtol": 1e-10}
    found = minimize(loss, [1.0, 0.0], jac=True, bounds=[(0, 10), (None, None)], options=options)
    return float(found.x[0]), float(found.x[1])
