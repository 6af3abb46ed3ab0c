"""A confounded input's effect by EconML's domain-adaptation learner, over bins of the input."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from glassward.attribution.blend import Blend
from glassward.attribution.columns import Column, Floats
from glassward.attribution.randomness import stream
from glassward.attribution.refuters import Sample
from glassward.attribution.regression import chances, logit, with_intercept

LEAST_BIN = 20
_SUREST = 0.95


class Propensity(ClassifierMixin, BaseEstimator):
    """Logistic, and clipped so that no row weighs more than 19 even ones."""

    def fit(self, x: Floats, arm: Any) -> Self:
        self.classes_ = np.unique(arm)
        second = np.reshape(arm, (-1, 1)) == self.classes_[-1]
        self.coefficients_ = logit(with_intercept(x), second * 1.0, ridge=1.0).coefficients
        return self

    def predict_proba(self, x: Floats) -> Floats:
        return chances(with_intercept(x) @ self.coefficients_).clip(1 - _SUREST, _SUREST)

    def predict(self, x: Floats) -> Any:
        return self.classes_[self.predict_proba(x).argmax(axis=1)]


@dataclass(frozen=True, eq=False)
class Learner:
    """The treatment numbers the bins: 0 and 1 are compared, and −1 is in no bin."""

    values: Floats
    """The input's mean in each bin."""
    stretch: float = 1.0
    """From the distance between the two bins' means to that between the quartiles."""

    def __call__(self, sample: Sample) -> float:
        """EconML's steps for the two bins alone, without its checks. The refuters call this."""
        x, y, arm = sample.adjusters, sample.outcome, sample.treatment[:, 0]
        control, treated = arm == 0, arm == 1
        if min(control.sum(), treated.sum()) < 2:
            return np.nan
        x0, y0, x1, y1 = x[control], y[control], x[treated], y[treated]
        both, second = np.concatenate([x0, x1]), np.arange(len(y0) + len(y1)) >= len(y0)
        chance = Propensity().fit(both, second).predict_proba(both)[:, 1]
        untreated = Blend().fit(x0, y0, chance[~second] / (1 - chance[~second]))
        given = Blend().fit(x1, y1, (1 - chance[second]) / chance[second])
        gains = np.concatenate([given.predict(x0) - y0, y1 - untreated.predict(x1)])
        return self.stretch * float(Blend().fit(both, gains).predict(x).mean())

    def curve(self, sample: Sample) -> Floats:
        """Each bin's mean effect against bin 0, over all rows."""
        fitted = _fitted(sample, sample.treatment[:, 0] >= 0)
        effects = fitted.const_marginal_effect(sample.adjusters).reshape(len(sample.outcome), -1)
        return np.append(0, effects.mean(axis=0))

    def r_score(self, sample: Sample, seed: int) -> float:
        """Eq 1, on a held-out half. Above 0, the learner's effects beat a constant one."""
        from econml.score import RScorer

        arm, held = sample.treatment[:, 0], np.zeros(len(sample.outcome), bool)
        for number in (0, 1):
            held[stream(seed, "halves").permutation(np.flatnonzero(arm == number))[::2]] = True
        scorer = RScorer(
            model_y=Blend(), model_t=Propensity(), discrete_treatment=True, cv=3, random_state=seed
        )
        scorer.fit(sample.outcome[held], arm[held], X=sample.adjusters[held])
        if scorer.base_score_ < 1e-18:
            return np.nan
        return float(scorer.score(_fitted(sample, np.isin(arm, (0, 1)) & ~held)))


def _fitted(sample: Sample, rows: Any) -> Any:
    from econml.metalearners import DomainAdaptationLearner

    learner = DomainAdaptationLearner(
        models=Blend(), final_models=Blend(), propensity_model=Propensity()
    )
    learner.fit(sample.outcome[rows], sample.treatment[rows, 0], X=sample.adjusters[rows])
    return learner


def binnings(
    column: Column, contrast: tuple[float, float], count: int | None
) -> dict[str, tuple[Learner, Floats]]:
    """Each way to bin the measured values that puts the contrast's ends in two usable bins."""
    values = column.values[column.measured]
    # With 10, 6 or 2 bins of equal frequency, each quartile is the middle of a bin.
    count = count or (10 if len(values) >= 1000 else 6 if len(values) >= 300 else 2)
    if column.discrete:
        cuts, inside = {"levels": column.levels[:-1]}, {}
    else:
        # A long tail would otherwise leave nearly every row in the first bin.
        first, last = column.quantile([0.025, 0.975])
        cuts = {
            "equal_frequency": np.unique(column.quantile(np.arange(1, count) / count)),
            "equal_width": np.linspace(first, last, count + 1)[1:-1],
        }
        inside = {"equal_width": (first <= values) & (values <= last)}
    found = {}
    for name, at in cuts.items():
        bins = np.where(inside.get(name, True), np.searchsorted(at, values), -1)
        ends = np.searchsorted(at, contrast).tolist()
        usable = [each for each in range(len(at) + 1) if (bins == each).sum() >= LEAST_BIN]
        if ends[0] != ends[1] and set(ends) <= set(usable):
            order = ends + [each for each in usable if each not in ends]
            means = np.array([values[bins == each].mean() for each in order])
            arm = np.select([bins == each for each in order], list(range(len(order))), -1)
            stretch = (contrast[1] - contrast[0]) / (means[1] - means[0])
            found[name] = Learner(means, float(stretch)), arm[:, None].astype(float)
    return found
