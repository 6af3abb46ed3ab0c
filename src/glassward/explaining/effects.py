"""The shape of a variable's effect: what it adds to the risk, against its value."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glassward.explaining.contributions import by_variables
from glassward.explaining.paths import Paths
from glassward.explaining.shapley import tree_shapley
from glassward.explaining.wording import phrases
from glassward.features.spec import FeatureSpec
from glassward.limits import SMALLEST_COUNT
from glassward.models.student.forest import Forest

_VARIABLES = 12
_POINTS = 15
_LEVELS = (None, "last", "min", "max", "mean", "recent")


@dataclass(frozen=True)
class EffectPoint:
    """A group of at least ten patients with similar values of `feature`."""

    variable: str
    feature: str
    unit: str
    value: float | None
    """The group's mean; None for those without a value."""
    log_odds: float
    """The median of the whole variable's contribution, between its quartiles."""
    lower_quartile: float
    upper_quartile: float


def effects(forest: Forest, x: NDArray[np.float32], spec: FeatureSpec) -> list[EffectPoint]:
    """For the variables that contribute most. `x` has one row for each patient."""
    values, _ = tree_shapley(Paths.of(forest), x, forest.n_trees)
    sums, words, points = by_variables(spec, values), phrases(spec), []
    is_level = np.array([summary in _LEVELS for _, summary in spec.columns])
    # A variable is drawn against the level of it that the trees use most.
    use = np.abs(values).mean(0) - np.abs(values).max() * ~is_level
    for variable in sorted(sums, key=lambda name: -np.abs(sums[name]).mean())[:_VARIABLES]:
        own = np.flatnonzero([each == variable for each in spec.feature_variables])
        feature = own[use[own].argmax()]
        for value, rows in _groups(x[:, feature]) if sums[variable].any() else ():
            spread = np.quantile(sums[variable][rows], [0.5, 0.25, 0.75]).tolist()
            points.append(
                EffectPoint(variable, words[feature].words, words[feature].unit, value, *spread)
            )
    return points


def _groups(values: NDArray[np.float32]) -> list[tuple[float | None, NDArray[np.int64]]]:
    absent = np.flatnonzero(np.isnan(values))
    order = np.argsort(values, kind="stable")[: len(values) - len(absent)]
    least, ends = max(SMALLEST_COUNT, len(order) // _POINTS), [0]
    while len(order) - ends[-1] >= least:
        end = np.searchsorted(values[order], values[order[ends[-1] + least - 1]], side="right")
        ends.append(int(end) if len(order) - end >= SMALLEST_COUNT else len(order))
    if len(order) - ends[-1] >= SMALLEST_COUNT:
        ends.append(len(order))
    groups: list[tuple[float | None, NDArray[np.int64]]] = [
        (float(f"{values[rows].mean():.4g}"), rows) for rows in np.split(order, ends[1:])[:-1]
    ]
    return groups + [(None, absent)] * (len(absent) >= SMALLEST_COUNT)
