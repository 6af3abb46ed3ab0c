"""Choosing a scorecard's conditions and points.

Conditions enter a logistic regression one at a time, and are then swapped for better ones. One
pass over the rows rates every addition and every swap, by the loss's quadratic approximation.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glassward.evaluation.recalibration import fit_line, log_odds_of
from glassward.models.base import logistic
from glassward.models.scorecard.candidates import Candidates
from glassward.models.scorecard.card import Item, Scorecard

Floats = NDArray[np.float64]

_MOST_MOVES = 4  # for each line of the card
_MOST_POINTS = 10
_LEAST_SHARE = 0.01
_RIDGE = 2e-5
# The share of the reducible loss that a condition must remove to earn its line.
_PRICE, _PRICE_IF_UNEXPECTED = 0.001, 0.01


@dataclass(frozen=True, eq=False)
class _Fit:
    chosen: list[int]
    design: Floats  # (row, 1 + chosen), the intercept first
    coefficients: Floats
    covariance: Floats
    loss: float


@dataclass(frozen=True, eq=False)
class _Problem:
    candidates: Candidates
    target: Floats
    weight: Floats
    """They add up to 1."""

    def loss(self, log_odds: Floats) -> float:
        return float(self.weight @ (np.logaddexp(0, log_odds) - self.target * log_odds))

    def fit(self, chosen: list[int], earlier: _Fit | None = None) -> _Fit:
        columns = [np.ones(len(self.target), bool), *map(self.candidates.column, chosen)]
        design = np.array(columns, np.float64).T
        known = (
            dict(zip([-1, *earlier.chosen], earlier.coefficients, strict=True)) if earlier else {}
        )
        coefficients = np.array([known.get(index, 0.0) for index in [-1, *chosen]])
        ridge = _RIDGE * np.sign(np.arange(len(columns)))
        for _ in range(30):
            risk = logistic(design @ coefficients)
            curvature = design.T * (self.weight * risk * (1 - risk)) @ design + np.diag(ridge)
            slope = design.T @ (self.weight * (self.target - risk)) - ridge * coefficients
            step = np.linalg.solve(curvature, slope)
            coefficients += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-2:
                break
        loss = self.loss(design @ coefficients) + ridge @ coefficients**2 / 2
        return _Fit(chosen, design, coefficients, np.linalg.inv(curvature), loss)

    def gains(self, fit: _Fit) -> tuple[Floats, Floats]:
        """The loss that each condition would remove, and the sign that it would take.

        Both are `(1 + chosen, condition)`: row 0 adds it, and row `j` puts it in the place of
        the `j`-th chosen one.
        """
        risk = logistic(fit.design @ fit.coefficients)
        curved = fit.design * (self.weight * risk * (1 - risk))[:, None]
        sums = self.candidates.sums(np.column_stack([self.weight * (self.target - risk), curved]))
        slope, shared = sums[:, 0], sums[:, 1:].T
        explained = fit.covariance @ shared
        own = shared[0] + _RIDGE - (shared * explained).sum(0)
        freed = 1 / np.diag(fit.covariance)[:, None]
        freed[0] = 0
        coefficients = fit.coefficients[:, None]
        slope = slope + explained * coefficients * freed
        own = np.maximum(own + explained**2 * freed, _RIDGE)
        return (slope**2 / own - coefficients**2 * freed) / 2, np.sign(slope)


def _select(problem: _Problem, most: int) -> _Fit:
    fit, conditions = problem.fit([]), problem.candidates.conditions
    if not conditions:
        return fit
    reducible = fit.loss - problem.loss(log_odds_of(problem.target))
    price = reducible * np.where([c.expected for c in conditions], _PRICE, _PRICE_IF_UNEXPECTED)
    either_sign = np.array([condition.either_sign for condition in conditions])
    share = problem.candidates.sums(problem.weight[:, None])[:, 0]
    usable = (share > _LEAST_SHARE) & (share < 1 - _LEAST_SHARE)
    for _ in range(_MOST_MOVES * most):
        gains, signs = problem.gains(fit)
        gains += np.append(0, price[fit.chosen])[:, None] - price
        gains[~(usable & (either_sign | (signs > 0)))] = gains[:, fit.chosen] = -np.inf
        if len(fit.chosen) == most:
            gains[0] = -np.inf
        place, best = np.unravel_index(gains.argmax(), gains.shape)
        if gains[place, best] <= _PRICE * reducible / 20:
            break
        chosen = [index for at, index in enumerate(fit.chosen, 1) if at != place] + [int(best)]
        moved = problem.fit(chosen, fit)
        if moved.loss + price[chosen].sum() < fit.loss + price[fit.chosen].sum():
            fit = moved
        else:
            usable[best] = False
    while not (kept := either_sign[fit.chosen] | (fit.coefficients[1:] > 0)).all():
        fit = problem.fit(np.array(fit.chosen)[kept].tolist(), fit)
    return fit


def _whole_points(fit: _Fit) -> NDArray[np.int64]:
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
    candidates: Candidates, target: NDArray[np.floating], weight: NDArray[np.floating], most: int
) -> Scorecard:
    """A card of at most `most` lines for targets between 0 and 1."""
    problem = _Problem(candidates, target.astype(np.float64), weight / weight.sum(dtype=np.float64))
    fit = _select(problem, most)
    items, total = [], np.zeros(len(target))
    for index, points in zip(fit.chosen, _whole_points(fit).tolist(), strict=True):
        condition, holds = candidates.conditions[index], candidates.column(index)
        test = condition.test
        if test == "recorded" and points < 0:  # adding is easier by hand than subtracting
            test, points, holds = "not recorded", -points, ~holds
        if points:
            total += points * holds
            share = round(float(problem.weight @ holds), 2)
            feature, threshold = condition.feature, condition.threshold
            items.append(Item(feature, test, threshold, points, share, condition.expected))
    slope, intercept = fit_line(total / _MOST_POINTS, problem.target, problem.weight)
    earned = np.array([item.points for item in items], np.int64)
    totals = np.arange(earned.clip(max=0).sum(), earned.clip(min=0).sum() + 1)
    risks = logistic(slope * totals / _MOST_POINTS + intercept).tolist()
    items.sort(key=lambda item: (item.feature, item.test, item.threshold))
    return Scorecard(tuple(items), tuple(map(_as_printed, risks)))
