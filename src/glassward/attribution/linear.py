"""Effects by least squares, refuted in batches, with a bound for an unmeasured confounder."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassward.attribution.columns import Floats
from glassward.attribution.refuters import Sample, draw
from glassward.attribution.regression import least_squares, steadied, with_intercept

CONFOUNDER_SHARE = 0.05


@dataclass(frozen=True)
class Sensitivity:
    """After Cinelli and Hazlett (2020). Shares are of the variance that adjustment leaves."""

    correlation: float
    robustness: float
    """The share of both treatment and outcome that a confounder must explain to erase it."""
    bias_bound: float
    """The most that one explaining `CONFOUNDER_SHARE` of both could shift it."""


@dataclass(frozen=True, eq=False)
class Linear:
    contrast: Floats
    """The change in the treatment's terms whose effect is wanted."""

    def __call__(self, sample: Sample) -> float:
        matrix = _matrix(sample)
        return float(self._solve((matrix.T @ matrix)[None])[0])

    def sensitivity(self, sample: Sample) -> Sensitivity:
        matrix = _matrix(sample)
        fit = least_squares(matrix[:, :-1], matrix[:, -1:])
        wanted = np.pad(self.contrast, (0, len(fit.curvature) - len(self.contrast)))
        # The standard error times the root of the degrees of freedom.
        scale = np.sqrt((fit.residuals**2).sum() * wanted @ np.linalg.solve(fit.curvature, wanted))
        f = float(wanted @ fit.coefficients[:, 0]) / max(float(scale), 1e-9)
        return Sensitivity(
            f / (1 + f**2) ** 0.5,
            2 * abs(f) / ((f**2 + 4) ** 0.5 + abs(f)),
            float(scale * CONFOUNDER_SHARE / (1 - CONFOUNDER_SHARE) ** 0.5),
        )

    def replicates(self, sample: Sample, refuter: str, drawn: NDArray[Any]) -> Floats:
        """The refits of a whole batch. Each refuter changes only a part of the Gram matrix."""
        matrix, terms = _matrix(sample), len(self.contrast)
        if refuter == "random_common_cause":
            matrix = np.insert(matrix, -1, 0, axis=1)
        grams = np.repeat((matrix.T @ matrix)[None], len(drawn), axis=0)
        if refuter == "random_common_cause":
            grams[:, -2] = grams[:, :, -2] = drawn @ matrix
            grams[:, -2, -2] = np.einsum("ij,ij->i", drawn, drawn)
        elif refuter == "dummy_outcome":
            mean, noise = sample.dummy
            grams[:, :, -1] = mean @ matrix + noise * (drawn @ matrix)
        elif refuter == "placebo_treatment":
            for at in range(terms):
                crossed = matrix[:, at].copy().take(drawn) @ matrix[:, terms:]
                grams[:, at, terms:] = grams[:, terms:, at] = crossed
        else:
            for at in range(matrix.shape[1] - 1):
                crossed = drawn @ (matrix[:, at:] * matrix[:, [at]])
                grams[:, at, at:] = grams[:, at:, at] = crossed
        return self._solve(grams)

    def _solve(self, grams: Floats) -> Floats:
        coefficients = np.linalg.solve(steadied(grams[:, :-1, :-1]), grams[:, :-1, -1:])
        return coefficients[:, : len(self.contrast), 0] @ self.contrast


def _matrix(sample: Sample) -> Floats:
    """The treatment, an intercept, the adjusters, and last the outcome."""
    centred = sample.outcome - sample.outcome.mean()
    return np.column_stack([sample.treatment, with_intercept(sample.adjusters), centred])


def replicate_batch(
    problems: Sequence[tuple[Linear, Sample]], refuter: str, numbers: range, seed: int
) -> Floats:
    """`(problem, replicate)` estimates. Drawing costs the most, so problems share their draws."""
    sizes = [len(sample.outcome) for _, sample in problems]
    found = np.empty((len(problems), len(numbers)))
    for rows, group in groupby(np.argsort(sizes).tolist(), sizes.__getitem__):
        drawn = np.array([draw(refuter, rows, seed, number) for number in numbers])
        if refuter in ("bootstrap", "data_subset"):
            drawn = np.array([np.bincount(each, minlength=rows) for each in drawn], float)
        for at in group:
            estimator, sample = problems[at]
            found[at] = estimator.replicates(sample, refuter, drawn)
    return found
