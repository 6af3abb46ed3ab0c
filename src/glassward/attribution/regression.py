"""Least squares and multinomial logits, with each row's pull on the coefficients."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from glassward.attribution.columns import Floats

_RIDGE = 1e-7
# A wide normal prior, which keeps a logit finite where a category is fully determined.
_LOGIT_RIDGE = 0.02


@dataclass(frozen=True, eq=False)
class Fit:
    coefficients: Floats  # (term, output)
    residuals: Floats  # (row, output)
    curvature: Floats  # of the loss, over the flattened coefficients

    def redrawn(self, design: Floats, multipliers: Floats) -> Floats:
        """`(draw, term, output)`: the multiplier bootstrap, which allows for uneven noise."""
        pulls = multipliers @ scores(design, self.residuals)
        shifts = np.linalg.solve(self.curvature, pulls.T).T
        # Residuals are smaller than the noise, by the share of it that the fit absorbed.
        shifts *= (len(design) / max(len(design) - design.shape[1], 1)) ** 0.5
        return self.coefficients + shifts.reshape(-1, *self.coefficients.shape)


def scores(design: Floats, residuals: Floats) -> Floats:
    return (design[:, :, None] * residuals[:, None, :]).reshape(len(design), -1)


def with_intercept(terms: Floats) -> Floats:
    return np.column_stack([np.ones(len(terms)), terms])


def steadied(gram: Floats) -> Floats:
    """Solvable even if terms repeat each other, or a resample lacks a category."""
    return gram + _RIDGE * np.eye(gram.shape[-1])


def least_squares(design: Floats, target: Floats) -> Fit:
    """`target` is `(row, 1)`."""
    gram = steadied(design.T @ design)
    coefficients = np.linalg.solve(gram, design.T @ target)
    return Fit(coefficients, target - design @ coefficients, gram)


def unexplained(design: Floats, targets: Floats) -> Floats:
    return least_squares(design, targets).residuals


def chances(logits: Floats) -> Floats:
    """Of every category, from the logits of all but the first."""
    if logits.shape[-1] == 1:
        second = expit(logits)
        return np.concatenate([1 - second, second], -1)
    return softmax(np.concatenate([np.zeros_like(logits[..., :1]), logits], -1), axis=-1)


def logit(design: Floats, indicators: Floats, ridge: float = _LOGIT_RIDGE) -> Fit:
    """By Newton's method. `indicators` mark every category but the first."""
    terms, outputs = design.shape[1], indicators.shape[1]
    penalty = ridge * (np.arange(terms * outputs) >= outputs) + _RIDGE

    def loss(coefficients: Floats) -> float:
        logits = design @ coefficients
        top = logits.max(axis=1, initial=0)
        spread = (top + np.log(np.exp(-top) + np.exp(logits - top[:, None]).sum(axis=1))).sum()
        return spread - (logits * indicators).sum() + penalty @ coefficients.ravel() ** 2 / 2

    coefficients = np.zeros((terms, outputs))
    best = loss(coefficients)
    for _ in range(40):
        p = chances(design @ coefficients)[:, 1:]
        weighted = scores(design, p)
        curvature = np.diag(penalty) - weighted.T @ weighted
        for at in range(outputs):
            curvature[at::outputs, at::outputs] += weighted[:, at::outputs].T @ design
        slope = (design.T @ (indicators - p)).ravel() - penalty * coefficients.ravel()
        step = np.linalg.solve(curvature, slope)
        if slope @ step < 1e-4:
            break
        while (tried := loss(coefficients + step.reshape(terms, outputs))) > best:
            step /= 2
        coefficients, best = coefficients + step.reshape(terms, outputs), tried
    return Fit(coefficients, indicators - p, curvature)
