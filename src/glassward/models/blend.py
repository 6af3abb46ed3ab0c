"""The teacher: networks and trees, which make different errors, averaged in log-odds."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from glassward import records
from glassward.features.batch import Batch
from glassward.features.spec import FeatureSpec
from glassward.models.base import logistic
from glassward.models.networks import Networks
from glassward.models.trees import Trees


@dataclass(frozen=True)
class Mixture:
    tree_share: float
    slope: float = 1.0
    intercept: float = 0.0


@dataclass(frozen=True, eq=False)
class Blend:
    networks: Networks
    trees: tuple[Trees, ...]
    """One for each fold, like the networks; none if their share is 0."""
    mixture: Mixture

    def log_odds(
        self, batch: Batch, fold: int | None = None, all_trees: bool = False
    ) -> NDArray[np.float64]:
        """From all members, or from the network and the trees that never saw `fold`."""
        share = self.mixture.tree_share
        mixed = (1 - share) * self.networks.log_odds(batch, fold)
        trees = self.trees if fold is None or all_trees else self.trees[fold : fold + 1]
        for each in trees:
            mixed += share / len(trees) * each.forest.margin(batch.features)
        return self.mixture.slope * mixed + self.mixture.intercept

    def out_of_fold(self, batch: Batch, folds: NDArray[np.int64]) -> NDArray[np.float64]:
        """Log-odds from the members blind to each row's fold, or from all where it is -1."""
        out = np.empty(len(batch))
        for fold in np.unique(folds).tolist():
            pieces = batch.take(folds == fold).pieces()
            scores = [self.log_odds(piece, None if fold < 0 else fold) for piece in pieces]
            out[folds == fold] = np.concatenate(scores)
        return out

    def risk(self, batch: Batch) -> NDArray[np.float64]:
        return logistic(self.log_odds(batch))

    def importance(self, spec: FeatureSpec) -> dict[str, float]:
        share = self.mixture.tree_share
        total = {k: (1 - share) * v for k, v in self.networks.importance(spec).items()}
        for each in self.trees:
            for variable, part in each.importance(spec).items():
                total[variable] = total.get(variable, 0.0) + share / len(self.trees) * part
        return total

    def save(self, folder: Path, name: str) -> None:
        records.save(folder / f"{name}.json", self.mixture)
        self.networks.save(folder, f"{name}.network")
        for fold, each in enumerate(self.trees):
            each.save(folder, f"{name}.trees.{fold:02d}")

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        mixture = records.load(folder / f"{name}.json", Mixture)
        networks = Networks.load(folder, f"{name}.network")
        folds = range(len(networks.weights) if mixture.tree_share else 0)
        trees = tuple(Trees.load(folder, f"{name}.trees.{fold:02d}") for fold in folds)
        return cls(networks, trees, mixture)
