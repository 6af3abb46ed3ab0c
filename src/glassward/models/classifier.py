"""What the scikit-learn estimators share."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import type_of_target

from glassward.errors import InputError

FEATURES: dict[str, Any] = {"dtype": np.float32, "order": "C", "ensure_all_finite": False}


class BinaryClassifier(ClassifierMixin, BaseEstimator, ABC):
    classes_: NDArray

    @abstractmethod
    def _risk(self, X: ArrayLike) -> NDArray[np.float64]: ...

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """(row, 2) probabilities, in the order of `classes_`."""
        risk = self._risk(X)
        return np.column_stack([1 - risk, risk])

    def predict(self, X: ArrayLike) -> NDArray:
        """The likelier class of each row."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags


def classes_and_target(labels: NDArray) -> tuple[NDArray, NDArray]:
    kind = type_of_target(labels, input_name="y", raise_unknown=True)
    if kind == "continuous":
        if labels.min() < 0 or labels.max() > 1:
            raise InputError(
                f"y is continuous, from {labels.min():g} to {labels.max():g}. "
                "Give labels of two classes, or soft labels from 0 to 1."
            )
        return np.array([0, 1]), labels
    classes, target = np.unique(labels, return_inverse=True)
    if len(classes) != 2:
        found = "one class" if len(classes) == 1 else f"{len(classes)} classes"
        raise InputError(f"Only binary classification is supported. y has {found}.")
    return classes, target
