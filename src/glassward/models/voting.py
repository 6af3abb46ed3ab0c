"""scikit-learn's random forest, kept as trees whose leaves add up to a risk."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from glassward.features.batch import Batch
from glassward.features.spec import FeatureSpec
from glassward.models.base import by_variable
from glassward.models.student.forest import NODE, Forest

_SUREST = 1e-6


@dataclass(frozen=True, eq=False)
class Voting:
    forest: Forest

    @classmethod
    def of(cls, fitted: Any) -> Self:
        trees = [_nodes(each.tree_, len(fitted.estimators_)) for each in fitted.estimators_]
        return cls(Forest.of(trees, 0.5, fitted.n_features_in_))

    def risk_of(self, x: NDArray[np.float32]) -> NDArray[np.float64]:
        return self.forest.margin(x).clip(_SUREST, 1 - _SUREST)

    def risk(self, batch: Batch) -> NDArray[np.float64]:
        return self.risk_of(batch.features)

    def importance(self, spec: FeatureSpec) -> dict[str, float]:
        return by_variable(spec.feature_variables, self.forest.gain_by_feature())

    def save(self, folder: Path, name: str) -> None:
        arrays = self.forest.nodes, self.forest.starts, self.forest.n_features
        np.savez_compressed(folder / f"{name}.npz", *arrays)

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        with np.load(folder / f"{name}.npz") as saved:
            nodes, starts, features = saved.values()
        return cls(Forest(nodes, starts, 0.5, int(features)))


def _nodes(tree: Any, trees: int) -> NDArray[np.void]:
    """Renumbered so that siblings lie side by side."""
    splits = np.flatnonzero(tree.children_left >= 0)
    left, right = tree.children_left[splits], tree.children_right[splits]
    place = np.zeros(tree.node_count, np.int64)
    place[left] = 1 + 2 * np.arange(len(splits))
    place[right] = place[left] + 1
    nodes, at = np.zeros(tree.node_count, NODE), place[splits]
    nodes["left"], nodes["value"][place] = -1, tree.value[:, 0, 1] / trees
    nodes["left"][at], nodes["feature"][at] = place[left], tree.feature[splits]
    # There a value at the threshold goes left, and here it goes right.
    near = tree.threshold[splits].astype(np.float32)
    above = np.nextafter(near, np.float32(np.inf))
    nodes["threshold"][at] = np.where(near > tree.threshold[splits], near, above)
    nodes["missing_left"][at] = tree.missing_go_to_left[splits]
    disorder = tree.weighted_n_node_samples * tree.impurity
    nodes["gain"][at] = disorder[splits] - disorder[left] - disorder[right]
    return nodes
