"""From chosen lines to whole points and a table of risks."""

import numpy as np
from numpy.typing import NDArray

from glassward.evaluation.recalibration import fit_line
from glassward.models.base import logistic
from glassward.models.scorecard.candidates import Candidates
from glassward.models.scorecard.card import Line, Scorecard
from glassward.models.scorecard.selection import Fit, Selection
from glassward.models.settings import ScorecardSettings

_MOST_POINTS = 10


def _whole_points(fit: Fit) -> NDArray[np.int64]:
    """Of several scales, the rounding that strays least from the fitted log-odds."""
    exact = fit.coefficients[1:]
    if not len(exact):
        return exact.astype(np.int64)
    curvature = np.linalg.inv(fit.covariance[1:, 1:])
    scales = np.linspace(_MOST_POINTS / 2, _MOST_POINTS + 0.49, 60) / np.abs(exact).max()
    tried = np.round(scales[:, None] * exact)
    kept = (tried @ curvature @ exact) ** 2 / (tried @ curvature * tried).sum(1)
    return tried[kept.argmax()].astype(np.int64)


def _as_printed(risk: float) -> float:
    """To a tenth of a percent; under 1%, to two digits.

    >>> _as_printed(0.12345), _as_printed(0.0012345), _as_printed(1.0)
    (0.123, 0.0012, 0.999)
    """
    return min(round(risk, 3), 0.999) if risk >= 0.01 else float(f"{max(risk, 1e-5):.2g}")


def fit_scorecard(
    candidates: Candidates,
    target: NDArray[np.floating],
    weight: NDArray[np.floating],
    settings: ScorecardSettings,
) -> Scorecard:
    """A card for targets between 0 and 1."""
    chance, weight = target.astype(np.float64), weight / weight.sum(dtype=np.float64)
    fit = Selection(candidates, chance, weight.astype(np.float64)).select(
        settings.lines, settings.pairs
    )
    points, shares = _whole_points(fit), (weight @ fit.design[:, 1:]).round(2)
    lines = []
    for choice, earned, share in zip(fit.chosen, points.tolist(), shares.tolist(), strict=True):
        commoner_first = sorted(choice, key=lambda at: -weight @ candidates.column(at))
        lines.append(
            Line(tuple(candidates.all[at].condition for at in commoner_first), earned, share)
        )
    lines.sort(key=lambda line: [(c.feature, c.test, c.threshold) for c in line.conditions])
    slope, intercept = fit_line(fit.design[:, 1:] @ points / _MOST_POINTS, chance, weight)
    totals = np.arange(points.clip(max=0).sum(), points.clip(min=0).sum() + 1)
    risks = logistic(slope * totals / _MOST_POINTS + intercept).tolist()
    return Scorecard(tuple(line for line in lines if line.points), tuple(map(_as_printed, risks)))
