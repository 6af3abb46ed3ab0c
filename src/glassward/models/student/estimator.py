"""The student as a scikit-learn classifier."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import fields
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from glassward.errors import InputError, suggest
from glassward.models.classifier import FEATURES, BinaryClassifier, classes_and_target
from glassward.models.student.binning import bin_rows, fit_cuts
from glassward.models.student.boosting import Steering, TreeSettings, grow_forest
from glassward.models.student.xgboost_format import to_xgboost


class CausalStudent(BinaryClassifier):
    """Boosted trees for a binary outcome, whose splits can be steered by priorities.

    Parameters up to `n_jobs` mean what they do in XGBoost, with the paper's defaults. Missing
    values are NaN. The last four act only when `fit` is given priorities:

    - `priority_weight` (β) rewards a split on a variable in proportion to its priority.
    - `alignment_weight` (λ) draws a strong variable's share of gain towards its priority.
    - `strong_priority` (γ) is the priority above which a variable is strong.
    - `signed_alignment` rewards an under-used variable. If false, any gap is a penalty (eq 12).

    >>> x = np.random.default_rng(0).normal(size=(500, 3))
    >>> student = CausalStudent(n_estimators=20).fit(x, np.where(x[:, 1] > 0, "died", "lived"))
    >>> student.predict([[0, 2, 0], [0, -2, np.nan]]).tolist()
    ['died', 'lived']
    """

    def __init__(
        self,
        n_estimators: int = 200,
        max_depth: int = 6,
        learning_rate: float = 0.05,
        *,
        subsample: float = 0.8,
        colsample_bytree: float = 0.8,
        min_child_weight: float = 1.0,
        reg_lambda: float = 1.0,
        gamma: float = 0.0,
        max_bin: int = 256,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        priority_weight: float = 0.1,
        alignment_weight: float = 1.0,
        strong_priority: float = 0.05,
        signed_alignment: bool = True,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.min_child_weight = min_child_weight
        self.reg_lambda = reg_lambda
        self.gamma = gamma
        self.max_bin = max_bin
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.priority_weight = priority_weight
        self.alignment_weight = alignment_weight
        self.strong_priority = strong_priority
        self.signed_alignment = signed_alignment

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        priorities: ArrayLike | Mapping[Any, float] | None = None,
        variable_of: Sequence[Hashable] | Mapping[Any, Hashable] | None = None,
    ) -> Self:
        """Fit to labels of any two classes, or to soft labels: probabilities of class 1.

        `priorities` lists one number for each variable, or maps variables to numbers. They are
        scaled to sum to 1 (eq 11), and a variable without one is outside the graph.

        Each feature is its own variable, known by its column's name or else its position, unless
        `variable_of` groups them: it lists each feature's variable, or maps features to
        variables. A feature left out, or given None or -1, has none.
        """
        x, labels = validate_data(self, X, y, **FEATURES)
        classes, target = classes_and_target(labels)
        settings, steering = self._settings(), self._steering(priorities, variable_of)
        threads = self._threads()
        binned = bin_rows(x, fit_cuts(x, self.max_bin, threads), threads)
        self.forest_ = grow_forest(
            binned, target, settings, steering=steering, weight=sample_weight, threads=threads
        )
        self.classes_ = classes
        return self

    def _risk(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self, "forest_")
        return self.forest_.risk(validate_data(self, X, reset=False, **FEATURES), self._threads())

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each feature's share of the total gain."""
        check_is_fitted(self, "forest_")
        gain = self.forest_.gain_by_feature()
        return gain / (gain.sum() or 1.0)

    def save_model(self, path: str | PathLike[str]) -> None:
        """Write JSON that stock XGBoost loads. It predicts the probability of `classes_[1]`."""
        check_is_fitted(self, "forest_")
        text = to_xgboost(self.forest_, getattr(self, "feature_names_in_", None))
        Path(path).write_text(text, encoding="utf-8")

    def _threads(self) -> int:
        # As in XGBoost, None and 0 mean every core.
        return effective_n_jobs(self.n_jobs or -1)

    def _settings(self) -> TreeSettings:
        values = {field.name: getattr(self, field.name) for field in fields(TreeSettings)}
        if not isinstance(self.random_state, Integral):
            values["random_state"] = check_random_state(self.random_state).randint(2**31 - 1)
        return TreeSettings(**values)

    def _steering(self, priorities: Any, variable_of: Any) -> Steering | None:
        if priorities is None:
            if variable_of is not None:
                raise InputError(
                    "variable_of groups features for their priorities: give those too."
                )
            return None
        features = list(getattr(self, "feature_names_in_", range(self.n_features_in_)))
        groups = features if variable_of is None else _each("variable_of", variable_of, features)
        if not hasattr(priorities, "keys"):
            keys = range(np.size(priorities)) if variable_of is not None else features
            priorities = dict(zip(keys, _each("priorities", priorities, keys), strict=True))
            if stray := set(groups) - {*keys, None, -1}:
                raise InputError(
                    f"variable_of holds variable {stray.pop()}, but the priorities are a list, "
                    f"whose variables are 0 to {len(keys) - 1}."
                )
        priorities = dict(priorities)
        _check_known("priorities", priorities, groups)

        index = {variable: i for i, variable in enumerate(priorities)}
        priority = np.array(list(priorities.values()), np.float64)
        return Steering(
            variable_of=np.array([index.get(group, -1) for group in groups]),
            priority=priority / (np.abs(priority).sum() or 1.0),
            beta=self.priority_weight,
            lam=self.alignment_weight,
            gamma=self.strong_priority,
            signed=self.signed_alignment,
        )


def _each(name: str, values: Any, keys: Sequence[Hashable]) -> list[Any]:
    """One value for each key, from a list in their order or from a mapping."""
    if hasattr(values, "keys"):
        _check_known(name, dict(values), keys)
        return [values.get(key) for key in keys]
    if np.shape(values) != (len(keys),):
        raise InputError(f"{name} must list {len(keys)} values, got shape {np.shape(values)}.")
    return list(values)


def _check_known(name: str, mapping: Mapping[Any, Any], known: Sequence[Hashable]) -> None:
    lookup = set(known) - {None}
    for key in mapping:
        if key not in lookup:
            hint = suggest(str(key), map(str, lookup))
            raise InputError(f"{name} names {key!r}, which matches no feature. {hint}")
