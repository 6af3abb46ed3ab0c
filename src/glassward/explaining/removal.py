"""What happens to predictions and explanations when some nodes' data is taken away.

A removed node gets the data of other patients, and the answers are averaged. Marking it as not
recorded would not remove it: these models read whether a test was ordered.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from glassward.features.spec import FeatureSpec
from glassward.models.base import logistic
from glassward.models.interaction.readings import Readings
from glassward.models.interaction.terms import Floats, Pairwise

DONORS = 16


@dataclass(frozen=True, eq=False)
class Remover:
    model: Pairwise
    rows: Readings
    feature_variables: Sequence[str]
    series_variables: Sequence[str]

    @classmethod
    def of(cls, model: Pairwise, rows: Readings, spec: FeatureSpec) -> Remover:
        return cls(model, rows, spec.feature_variables, [each.variable for each in spec.series])

    @cached_property
    def _risks(self) -> Floats:
        return logistic(self.model.log_odds(self.rows))

    def _swapped(self, removed: NDArray[np.bool_], shift: int) -> Readings:
        """Each row's `(row, node)` removed nodes from the row that lies `shift` places on."""
        place = {name: at for at, name in enumerate(self.model.nodes)}
        padded = np.pad(removed, ((0, 0), (0, 1)))  # a variable that is no node stays
        features, series = (
            padded[:, [place.get(name, -1) for name in names]]
            for names in (self.feature_variables, self.series_variables)
        )
        rows, donors = self.rows, self.rows.take(np.roll(np.arange(len(self.rows)), shift))
        course = np.where(series[:, None, :, None], donors.course, rows.course)
        return Readings(np.where(features, donors.x, rows.x), course)

    def change(self, removed: NDArray[np.bool_]) -> Floats:
        """How far each row's risk moves."""
        after = [self.model.log_odds(self._swapped(removed, 1 + at)) for at in range(DONORS)]
        return np.abs(logistic(np.array(after)).mean(0) - self._risks)

    def explanation_change(self, node: int) -> float:
        """The share of all the nodes' terms that moves when one node is removed for everyone."""
        before = self.model.terms(self.rows).nodes
        removed = np.broadcast_to(np.arange(before.shape[1]) == node, before.shape)
        after = [self.model.terms(self._swapped(removed, 1 + at)).nodes for at in range(DONORS)]
        return float(np.abs(np.mean(after, 0) - before).sum() / np.abs(before).sum())


def highest(scores: Floats, count: int) -> NDArray[np.bool_]:
    """Marks each row's `count` highest scores.

    >>> highest(np.array([[1.0, 3.0, 2.0]]), 2).tolist()
    [[False, True, True]]
    """
    return np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1) < count
