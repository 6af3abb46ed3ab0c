"""Every metric of a model, on the patients as they are or on bootstrap resamples of them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassward.evaluation.metrics.alarms import alarms
from glassward.evaluation.metrics.calibration import calibration
from glassward.evaluation.metrics.calibration_line import calibration_line
from glassward.evaluation.metrics.confusion import confusion
from glassward.evaluation.metrics.net_benefit import net_benefit
from glassward.evaluation.metrics.ranking import ranking
from glassward.evaluation.metrics.utility import utility
from glassward.evaluation.scored import Floats, Scored, Statistic, grouped

METRICS: tuple[Callable[[Scored], Statistic | None], ...] = (
    ranking,
    confusion,
    calibration,
    calibration_line,
    net_benefit,
    utility,
    alarms,
)


class Measurer:
    """One model's statistics, summed within each patient.

    >>> scored = Scored(np.array([0, 0, 1, 1]), np.array([0.1, 0.6, 0.4, 0.8]))
    >>> Measurer(scored, np.arange(4), 4).observed()["auroc"]
    0.75
    """

    def __init__(self, scored: Scored, patient: NDArray[np.int64], patients: int) -> None:
        self.patients = patients
        members = grouped(patient, patients)
        self._statistics = [
            replace(statistic, terms=(statistic.terms.T @ members).tocsr())
            for metric in METRICS
            if (statistic := metric(scored))
        ]

    def weighted(self, weights: Floats) -> dict[str, Floats]:
        """Each metric under `(patient, replicate)` weights; NaN where it is not defined."""
        values: dict[str, Floats] = {}
        with np.errstate(divide="ignore", invalid="ignore"):
            for statistic in self._statistics:
                values |= statistic.read(statistic.terms @ weights)
        return values

    def observed(self) -> dict[str, float]:
        return {k: float(v[0]) for k, v in self.weighted(np.ones((self.patients, 1))).items()}


def resample(patients: int, replicates: Iterable[int], seed: int) -> Floats:
    """How often each patient is drawn: `(patient, replicate)`. A replicate's number fixes it."""
    draws = (np.random.default_rng([seed, r]).integers(patients, size=patients) for r in replicates)
    return np.stack([np.bincount(d, minlength=patients) for d in draws], axis=1).astype(np.float64)


def rank_scores(label: NDArray[Any], risk: NDArray[Any], weight: NDArray[Any]) -> dict[str, float]:
    """AUROC and AUPRC of weighted rows."""
    statistic = ranking(Scored(label, risk))
    with np.errstate(divide="ignore", invalid="ignore"):
        values = statistic.read(statistic.terms.T @ weight.astype(np.float64)[:, None])
    return {name: float(value[0]) for name, value in values.items()}


def auprc(label: NDArray[Any], risk: NDArray[Any], weight: NDArray[Any]) -> float:
    return rank_scores(label, risk, weight)["auprc"]


def log_loss(label: NDArray[Any], risk: NDArray[Any], weight: NDArray[Any]) -> float:
    """A label may lie anywhere from 0 to 1."""
    yes, no = np.log(risk.clip(1e-12)), np.log((1 - risk).clip(1e-12))
    return float(np.average(np.where(label == 1, -yes, -no - label * (yes - no)), weights=weight))
