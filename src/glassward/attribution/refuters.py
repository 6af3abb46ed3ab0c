"""The paper's five refuters, for any estimator, and the judging of their replicates."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from glassward.attribution.columns import Floats
from glassward.attribution.randomness import stream
from glassward.attribution.regression import unexplained, with_intercept

REFUTERS = ("bootstrap", "random_common_cause", "data_subset", "placebo_treatment", "dummy_outcome")
SUBSET = 0.8
TOLERANCE = 0.1
_EXPECT_NOTHING = REFUTERS[3:]


@dataclass(frozen=True, eq=False)
class Sample:
    treatment: Floats  # (row, term)
    adjusters: Floats  # (row, term)
    outcome: Floats  # (row,)

    @property
    def rounding(self) -> float:
        """What arithmetic and ridge penalties leave of an effect that is exactly zero."""
        return 1e-3 * float(self.outcome.std()) + 1e-12 * (1 + abs(float(self.outcome.mean())))

    @cached_property
    def dummy(self) -> tuple[Floats, float]:
        """A dummy outcome's mean and noise. It follows the adjusters, and never the treatment.

        Pure noise would pass an estimator that forgets to adjust.
        """
        centred = self.outcome[:, None] - self.outcome.mean()
        rest = unexplained(with_intercept(self.adjusters), centred)[:, 0]
        return centred[:, 0] - rest, float(rest.std())


Estimator = Callable[[Sample], float]


@dataclass(frozen=True)
class Verdict:
    new_effect: float
    low: float
    high: float
    error: float
    """Eq 9-13: relative to the estimate, or plain where no effect is expected."""
    p: float
    replicates: int
    passed: bool


def draw(refuter: str, rows: int, seed: int, replicate: int) -> NDArray[Any]:
    """Row numbers or noise. They depend on nothing else, so any worker may make any replicate."""
    random = stream(seed, refuter, replicate)
    match refuter:
        case "bootstrap":
            return random.integers(rows, size=rows)
        case "data_subset":
            return random.permutation(rows)[: round(SUBSET * rows)]
        case "placebo_treatment":
            return random.permutation(rows)
    return random.standard_normal(rows)


def disturbed(sample: Sample, refuter: str, drawn: NDArray[Any]) -> Sample:
    match refuter:
        case "random_common_cause":
            return replace(sample, adjusters=np.column_stack([sample.adjusters, drawn]))
        case "placebo_treatment":
            return replace(sample, treatment=sample.treatment[drawn])
        case "dummy_outcome":
            mean, noise = sample.dummy
            return replace(sample, outcome=mean + noise * drawn)
    return Sample(sample.treatment[drawn], sample.adjusters[drawn], sample.outcome[drawn])


def replicate(estimator: Estimator, sample: Sample, count: int, seed: int) -> dict[str, Floats]:
    """Each refuter's estimates. Every one is a whole refit, with any propensity model."""
    rows = len(sample.outcome)
    return {
        name: np.array(
            [estimator(disturbed(sample, name, draw(name, rows, seed, at))) for at in range(count)]
        )
        for name in REFUTERS
    }


def judge(estimate: float, replicates: Mapping[str, Floats], sample: Sample) -> dict[str, Verdict]:
    """A refuter passes within 10% of the estimate, or if its replicates' spread explains the gap.

    A share of the estimate means nothing near zero, hence the second way.
    """
    verdicts, noise = {}, np.nanstd(replicates["bootstrap"])
    for name, values in replicates.items():
        values = values[np.isfinite(values)]
        if len(values) < 2:
            verdicts[name] = Verdict(np.nan, np.nan, np.nan, np.nan, np.nan, len(values), False)
            continue
        nothing = name in _EXPECT_NOTHING
        gap = abs(float(values.mean()) - (0 if nothing else estimate))
        gap = 0.0 if gap <= sample.rounding else gap
        p = 2 * stdtr(len(values) - 1, -gap / max(values.std(ddof=1), 1e-300))
        # A noise column's replicates barely vary, so a gap within sampling error counts as none.
        allowed = max(TOLERANCE * abs(estimate), noise if name == "random_common_cause" else 0)
        low, high = np.quantile(values, [0.025, 0.975]).tolist()
        error = gap if nothing else gap / max(abs(estimate), sample.rounding)
        passed = bool(gap <= allowed or p >= 0.05)
        verdicts[name] = Verdict(
            float(values.mean()), low, high, float(error), float(p), len(values), passed
        )
    return verdicts


def refute(
    estimator: Estimator, sample: Sample, replicates: int = 1000, seed: int = 0
) -> dict[str, Verdict]:
    """All five refuters on an estimator of your own.

    >>> x = np.random.default_rng(0).normal(size=(500, 1))
    >>> def slope(s): return np.polyfit(s.treatment[:, 0], s.outcome, 1)[0]
    >>> sample = Sample(x, np.empty((500, 0)), 2 * x[:, 0])
    >>> [name for name, v in refute(lambda s: slope(s) + 1, sample, 50).items() if not v.passed]
    ['placebo_treatment', 'dummy_outcome']
    """
    return judge(estimator(sample), replicate(estimator, sample, replicates, seed), sample)
