"""L1 logistic regression on the window summaries."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from glassward import records
from glassward.features.batch import Batch
from glassward.features.spec import FeatureSpec
from glassward.models.base import by_variable, logistic

_TAILS = 0.01


@dataclass(frozen=True)
class Linear:
    """A feature is clipped to its range and standardised. A missing one counts as average."""

    low: list[float]
    high: list[float]
    centre: list[float]
    scale: list[float]
    coefficients: list[float]
    intercept: float

    @classmethod
    def fit(
        cls, x: NDArray[np.float32], label: NDArray[Any], weight: NDArray[Any], penalty: float
    ) -> Linear:
        """`penalty` multiplies the coefficients' sizes, beside the mean log loss."""
        from sklearn.linear_model import LogisticRegression

        ranges = np.array([_range(column[~np.isnan(column)]) for column in x.T]).T.tolist()
        blank = cls(ranges[0], ranges[1], ranges[2], ranges[3], [], 0.0)
        # The solver penalises the intercept too, unless its column is large.
        found = LogisticRegression(
            C=1 / (penalty * float(weight.sum())),
            l1_ratio=1,
            solver="liblinear",
            intercept_scaling=300,
            tol=1e-6,
            random_state=0,
        )
        found.fit(blank.standardised(x), label, weight)
        return replace(
            blank, coefficients=found.coef_[0].tolist(), intercept=found.intercept_.item()
        )

    def standardised(self, x: NDArray[np.float32]) -> NDArray[np.float64]:
        return np.nan_to_num((x.clip(self.low, self.high) - self.centre) / self.scale)

    def risk_of(self, x: NDArray[np.float32]) -> NDArray[np.float64]:
        return logistic((self.standardised(x) * self.coefficients).sum(1) + self.intercept)

    def risk(self, batch: Batch) -> NDArray[np.float64]:
        return self.risk_of(batch.features)

    def importance(self, spec: FeatureSpec) -> dict[str, float]:
        return by_variable(spec.feature_variables, np.abs(self.coefficients))

    def save(self, folder: Path, name: str) -> None:
        records.save(folder / f"{name}.json", self)

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        return records.load(folder / f"{name}.json", cls)


def _range(values: NDArray[np.float32]) -> tuple[float, float, float, float]:
    if not len(values):
        return 0, 0, 0, 1
    low, high = np.quantile(values, [_TAILS, 1 - _TAILS])
    clipped = values.clip(low, high).astype(np.float64)
    return low, high, clipped.mean(), clipped.std() if low < high else 1
