"""How an input follows its parents, so that an intervention can be carried down the graph.

A row keeps its own noise: its residual if the input is a number, and its place in the cumulative
chances if it is a category. With the parents unchanged, the row comes back as it was.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import chdtrc

from glassward.attribution import regression
from glassward.attribution.columns import Column, Floats, Rows
from glassward.attribution.regression import Fit

World = Mapping[int, Floats]
"""The inputs that an intervention has changed, each as `(scenario, row)`."""

_LEVEL = 0.01  # at which a curve or an interaction is taken in
_ROWS_PER_TERM = 15
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Term:
    """One parent, straight or bent with `knots`, or the product of two."""

    parents: tuple[int, ...]
    knots: int = 0

    def of(self, columns: Sequence[Column], world: World, rows: Rows) -> Floats:
        own = [(columns[n], world.get(n, columns[n].filled[rows])) for n in self.parents]
        if len(own) == 2:
            first, second = (column.tamed(values) for column, values in own)
            product = first[..., :, None] * second[..., None, :]
            return product.reshape(*product.shape[:-2], -1)
        [(column, values)] = own
        return column.bent(values, self.knots) if self.knots else column.straight(values)


class Mechanism:
    def __init__(
        self, columns: Sequence[Column], child: int, parents: Sequence[int], multipliers: Floats
    ) -> None:
        """`multipliers` are `(draw, row)` standard normals, which all mechanisms share."""
        self._columns, self._child = columns, (own := columns[child])
        whole = np.logical_and.reduce([columns[n].measured for n in (child, *parents)])
        rows = np.flatnonzero(whole if whole.sum() >= 50 else own.measured)
        values = own.values[rows]
        self._logged = False
        if own.discrete:
            fitted = self._select(parents, rows, (values[:, None] == own.levels[1:]) * 1.0)
        else:
            fitted = self._select(parents, rows, values[:, None])
            if own.seen[0] > 0:
                logged = self._select(parents, rows, np.log(values)[:, None])
                # Likelihoods on the two scales compare once the log's Jacobian is counted.
                spread = logged[2].residuals.std() * np.exp(np.log(values).mean())
                self._logged = bool(spread < 0.95 * fitted[2].residuals.std())
                fitted = logged if self._logged else fitted
        self._terms, design, fit = fitted
        self.fitted = fit.coefficients[None]
        self.redrawn = fit.redrawn(design, multipliers[:, rows])
        # Evenly spread among like rows, these leave far less Monte Carlo error than random ones.
        everyone = np.arange(len(own.values))
        order = np.lexsort((self._predict({}, everyone, self.fitted)[0, :, 0], own.filled))
        self._luck = np.empty(len(order))
        self._luck[order] = (everyone * _GOLDEN + (child + 1) * 2**0.5) % 1

    def respond(self, world: World, rows: Rows, redrawn: bool = False) -> Floats:
        """The child's `(scenario, row)` values. If `redrawn`, each scenario has its own draw."""
        own, luck = self._child, self._luck[rows]
        coefficients = self.redrawn if redrawn else self.fitted
        before, after = (self._predict(each, rows, coefficients) for each in ({}, world))
        if own.discrete:
            level = np.searchsorted(own.levels, own.filled[rows])
            chances, each = regression.chances(before), np.arange(len(rows))
            place = chances.cumsum(-1)[:, each, level] - luck * chances[:, each, level]
            place = np.where(own.measured[rows], place, luck)
            passed = regression.chances(after).cumsum(-1)[..., :-1] < place[..., None]
            return own.levels[passed.sum(-1)]
        shift = (after - before)[..., 0]
        was = own.filled[rows]
        moved = was * np.exp(shift.clip(-20, 20)) if self._logged else was + shift
        if 5 * len(own.levels) > len(own.seen):
            return moved
        # Counts stay counts, rounded up or down by chance: a tree splits exactly at their values.
        position = np.interp(moved, own.levels, np.arange(len(own.levels)))
        return own.levels[np.minimum((position + luck).astype(int), len(own.levels) - 1)]

    def _predict(self, world: World, rows: Rows, coefficients: Floats) -> Floats:
        total, start = coefficients[:, None, 0], 1
        for term in self._terms:
            block = term.of(self._columns, world, rows)
            total = total + block @ coefficients[:, start : (start := start + block.shape[-1])]
        return total

    def _select(
        self, parents: Sequence[int], rows: Rows, target: Floats
    ) -> tuple[list[Term], Floats, Fit]:
        """Start straight, then add the curve or interaction that the residuals ask for most."""
        solve = regression.logit if self._child.discrete else regression.least_squares
        terms = [Term((parent,)) for parent in parents]
        design = regression.with_intercept(
            np.hstack([t.of(self._columns, {}, rows) for t in terms])
        )
        offers = [Term((parent,), knots) for parent in parents for knots in (4, 9)]
        offers += map(Term, combinations(parents, 2))
        blocks = {term: term.of(self._columns, {}, rows) for term in offers}
        while True:
            fit = solve(design, target)
            room = len(rows) / _ROWS_PER_TERM / target.shape[1] - design.shape[1]
            p = {
                term: _score_test(regression.unexplained(design, block), fit.residuals)
                for term, block in blocks.items()
                if 0 < block.shape[1] <= room
            }
            best = min(p, key=p.__getitem__, default=None)
            if best is None or p[best] > _LEVEL / max(1, len(parents) - 1):
                return terms, design, fit
            terms.append(best)
            design = np.hstack([design, blocks.pop(best)])


def _score_test(block: Floats, residuals: Floats) -> float:
    """The p-value of `block` against what a fit left, valid under uneven noise."""
    scores = regression.scores(block, residuals / (residuals.std() or 1))
    total = scores.sum(axis=0)
    statistic = total @ np.linalg.solve(scores.T @ scores + 1e-6 * np.eye(len(total)), total)
    return float(chdtrc(len(total), max(statistic, 0)))
