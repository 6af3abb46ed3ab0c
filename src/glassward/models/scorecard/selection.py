"""Choosing a scorecard's lines.

Single conditions enter a logistic regression one at a time. When the card is full, lines are
swapped for better ones, which may be pairs. Sums over the rows rate every such move at once, by
the quadratic approximation of the loss, and only the best few are then fitted.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glassward.evaluation.recalibration import log_odds_of
from glassward.models.base import logistic
from glassward.models.scorecard.candidates import Candidates

Floats = NDArray[np.float64]
Choice = tuple[int, ...]
"""The candidates that make one line."""

_MOST_ROUNDS = 30
_TRIED_IN_A_ROUND = 15
_LEAST_SHARE = 0.01
_RIDGE = 2e-5

# The shares of the reducible loss that a line must remove to earn its place.
_LINE = 0.001
_UNEXPECTED = 0.01
_PAIR = 0.0002
_TWO_SYSTEMS = 0.0002
_LEAST_GAIN = 0.00003


@dataclass(frozen=True, eq=False)
class Fit:
    chosen: list[Choice]
    design: Floats  # (row, 1 + line), the intercept first
    coefficients: Floats
    covariance: Floats
    loss: float


@dataclass(frozen=True)
class _Move:
    gain: float
    old: Choice | None
    new: Choice


class Selection:
    """`weight` adds up to 1."""

    def __init__(self, candidates: Candidates, target: Floats, weight: Floats) -> None:
        self._candidates, self._target, self._weight = candidates, target, weight
        self._empty = self._fit([], {})
        self._reducible = max(self._empty.loss - self._loss(log_odds_of(target)), 1e-6)
        self._surcharge = np.array(
            [_UNEXPECTED * (not c.condition.expected) for c in candidates.all]
        )
        self._system = np.unique([each.system for each in candidates.all], return_inverse=True)[1]
        self._either_sign = np.array([each.either_sign for each in candidates.all], bool)

    def select(self, lines: int, pairs: bool) -> Fit:
        fit = self._empty
        if not self._candidates.all:
            return fit
        share = self._candidates.sums(self._weight[:, None])[:, 0]
        usable = np.flatnonzero((share > _LEAST_SHARE) & (share < 1 - _LEAST_SHARE))
        for _ in range(lines + _MOST_ROUNDS if len(usable) else 0):
            before, full = fit, len(fit.chosen) == lines
            moves = sorted(self._moves(fit, usable, full, pairs), key=lambda move: -move.gain)
            for move in moves[:_TRIED_IN_A_ROUND]:
                fit = self._tried(fit, move)
                if fit is not before and not full:
                    break
            if fit is before:
                break
        return fit

    def _loss(self, log_odds: Floats) -> float:
        return float(self._weight @ (np.logaddexp(0, log_odds) - self._target * log_odds))

    def _price(self, choice: Choice, partners: NDArray[np.int64]) -> Floats:
        """Of the lines that add each of `partners` to `choice`, which has one condition or none."""
        price = _LINE + self._surcharge[partners]
        for other in choice:
            apart = self._system[partners] != self._system[other]
            price += self._surcharge[other] + _PAIR + _TWO_SYSTEMS * apart
        return self._reducible * price

    def _prices(self, fit: Fit) -> Floats:
        return np.array([self._price(line[:-1], np.array(line[-1:]))[0] for line in fit.chosen])

    def _fit(self, chosen: list[Choice], start: dict[Choice, float]) -> Fit:
        columns = [np.any([self._candidates.column(at) for at in line], axis=0) for line in chosen]
        design = np.array([np.ones(len(self._target), bool), *columns], np.float64).T
        coefficients = np.array([start.get(line, 0.0) for line in [(), *chosen]])
        ridge = _RIDGE * np.sign(np.arange(len(coefficients)))
        for _ in range(30):
            risk = logistic(design @ coefficients)
            curvature = design.T * (self._weight * risk * (1 - risk)) @ design + np.diag(ridge)
            slope = design.T @ (self._weight * (self._target - risk)) - ridge * coefficients
            step = np.linalg.solve(curvature, slope)
            coefficients += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 0.02:
                break
        loss = self._loss(design @ coefficients) + ridge @ coefficients**2 / 2
        return Fit(chosen, design, coefficients, np.linalg.inv(curvature), loss)

    def _tried(self, fit: Fit, move: _Move) -> Fit:
        """The fit after a move, if that is better and no line's points take the wrong sign."""
        if move.new in fit.chosen or (move.old and move.old not in fit.chosen):
            return fit
        start = dict(zip([(), *fit.chosen], fit.coefficients.tolist(), strict=True))
        start[move.new] = start[move.old] if move.old else 0.0
        moved = self._fit([*(line for line in fit.chosen if line != move.old), move.new], start)
        free = np.array([len(line) == 1 and self._either_sign[line[0]] for line in moved.chosen])
        gain = fit.loss + self._prices(fit).sum() - moved.loss - self._prices(moved).sum()
        sound = (free | (moved.coefficients[1:] > 0)).all()
        return moved if sound and gain > _LEAST_GAIN * self._reducible else fit

    def _moves(
        self, fit: Fit, usable: NDArray[np.int64], full: bool, pairs: bool
    ) -> Iterator[_Move]:
        risk = logistic(fit.design @ fit.coefficients)
        curved = fit.design * (self._weight * risk * (1 - risk))[:, None]
        values = np.column_stack([self._weight * (self._target - risk), curved])
        singles, refund = self._candidates.sums(values), np.append(0, self._prices(fit))[:, None]
        anchors = sorted({at for line in fit.chosen for at in line}) if full and pairs else []
        for anchor in (None, *anchors):
            sums, choice = singles, () if anchor is None else (anchor,)
            if anchor is not None:
                sums = singles[anchor] + singles - self._candidates.sums(values, among=anchor)
            gains, rises = _gains(fit, sums[usable])
            gains += refund - self._price(choice, usable)
            gains[~(rises | (self._either_sign[usable] & (not choice)))] = -np.inf
            for place, (old, best) in enumerate(
                zip([None, *fit.chosen], gains.argmax(1), strict=True)
            ):
                if gains[place, best] > _LEAST_GAIN * self._reducible and (old or not full):
                    yield _Move(gains[place, best], old, (*choice, int(usable[best])))


def _gains(fit: Fit, sums: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """The loss that each new line would remove, and whether its points would be positive.

    `sums` has each one's residuals, and then its weighted products with the design. The results
    are `(1 + line, new line)`: row 0 adds it, and row `j` puts it in the place of line `j`.
    """
    slope, shared = sums[:, 0], sums[:, 1:].T
    explained = fit.covariance @ shared
    own = shared[0] + _RIDGE - (shared * explained).sum(0)
    freed, coefficients = 1 / np.diag(fit.covariance)[:, None], fit.coefficients[:, None]
    freed[0] = 0
    slope = slope + explained * (coefficients * freed)
    own = np.maximum(own + explained**2 * freed, _RIDGE)
    return (slope**2 / own - coefficients**2 * freed) / 2, slope > 0
