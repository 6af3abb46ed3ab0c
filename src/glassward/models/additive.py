"""InterpretML's explainable boosting machine (EBM), kept as its tables of scores."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from glassward import records
from glassward.features.batch import Batch
from glassward.features.spec import FeatureSpec
from glassward.models.base import by_variable
from glassward.models.interaction.readings import Readings
from glassward.models.interaction.terms import Floats, Pairwise, Terms

# Its defaults, with 1,024 bins and three pairs for each feature, take ten times as long.
_SETTINGS = {"max_bins": 64, "max_interaction_bins": 32, "interactions": 30}


def fit_ebm(
    x: NDArray[np.float32],
    label: NDArray[Any],
    weight: NDArray[Any],
    held: NDArray[np.bool_],
    seed: int,
    **changes: Any,
) -> Any:
    """One bag, which stops where the `held` rows fit best."""
    from interpret.glassbox import ExplainableBoostingClassifier

    ebm = ExplainableBoostingClassifier(
        feature_types=["continuous"] * x.shape[1],
        outer_bags=1,
        n_jobs=1,
        random_state=seed,
        **_SETTINGS | changes,
    )
    with warnings.catch_warnings(action="ignore"):  # of missing values, which it handles
        return ebm.fit(x, label, weight, bags=np.where(held, -1, 1).astype(np.int8)[:, None])


@dataclass(frozen=True)
class Table:
    """Along each of its one or two features: a missing value, the bins, and one unused place."""

    features: list[int]
    cuts: list[list[float]]
    scores: list[float]
    size: float

    @cached_property
    def _arrays(self) -> tuple[list[Floats], Floats]:
        shape = [len(cuts) + 3 for cuts in self.cuts]
        return list(map(np.array, self.cuts)), np.reshape(self.scores, shape)

    def __call__(self, columns: NDArray[np.float32]) -> Floats:
        cuts, scores = self._arrays
        places = (
            np.where(np.isnan(values), 0, own.searchsorted(values, "right") + 1)
            for own, values in zip(cuts, columns[self.features], strict=True)
        )
        return scores[*places]


@dataclass(frozen=True)
class Bag:
    intercept: float
    tables: list[Table]

    @classmethod
    def of(cls, ebm: Any) -> Bag:
        tables = []
        for features, scores, size in zip(
            ebm.term_features_, ebm.term_scores_, ebm.term_importances(), strict=True
        ):
            cuts = [ebm.bins_[at][: len(features)][-1].tolist() for at in features]
            tables.append(Table(list(features), cuts, scores.ravel().tolist(), float(size)))
        return cls(ebm.intercept_.item(), tables)


@dataclass(frozen=True)
class Additive(Pairwise):
    variables: list[str]
    """The variable behind each feature."""
    bags: list[Bag]

    @cached_property
    def nodes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.variables))

    def apart(self) -> list[Self]:
        return [replace(self, bags=[bag]) for bag in self.bags]

    def read(self, batch: Batch) -> Readings:
        return Readings.of_table(batch.features)

    def log_odds(self, rows: Readings) -> Floats:
        columns = np.ascontiguousarray(rows.x.T)
        total = np.full(len(rows), sum(bag.intercept for bag in self.bags))
        for table in (table for bag in self.bags for table in bag.tables):
            total += table(columns)
        return total / len(self.bags)

    def terms(self, rows: Readings) -> Terms:
        """A pair of one variable's features belongs to that variable."""
        columns, count = np.ascontiguousarray(rows.x.T), len(self.nodes)
        sums = np.zeros((count, count, len(rows)))
        for table in (table for bag in self.bags for table in bag.tables):
            ends = [self.nodes.index(self.variables[at]) for at in table.features]
            sums[ends[0], ends[-1]] += table(columns) / len(self.bags)
        flows = np.moveaxis(sums, -1, 0)
        base = float(np.mean([bag.intercept for bag in self.bags]))
        return Terms(base, flows.diagonal(0, 1, 2), (flows + flows.mT) * (1 - np.eye(count)))

    def importance(self, spec: FeatureSpec) -> dict[str, float]:
        tables = [table for bag in self.bags for table in bag.tables]
        names = [self.variables[at] for table in tables for at in table.features]
        sizes = [table.size / len(table.features) for table in tables for _ in table.features]
        return by_variable(names, np.array(sizes))

    def save(self, folder: Path, name: str) -> None:
        records.save(folder / f"{name}.json", self)

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        return records.load(folder / f"{name}.json", cls)
