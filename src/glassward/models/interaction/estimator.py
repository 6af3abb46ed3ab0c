"""The interaction model as a scikit-learn classifier, with a node for each column."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import ValidationError
from sklearn.utils import check_random_state
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from glassward.errors import InputError
from glassward.explaining.pairs import PatientGraph, patient_graphs
from glassward.models.base import logistic
from glassward.models.classifier import FEATURES, BinaryClassifier, classes_and_target
from glassward.models.interaction.encoding import Encoder, Layout
from glassward.models.interaction.fitting import fit_member
from glassward.models.interaction.model import Interactions
from glassward.models.interaction.readings import Readings
from glassward.models.interaction.settings import InteractionSettings
from glassward.models.interaction.terms import pairs_of

_MOST_COLUMNS = 256
_RANKING_ROWS = 1000
_LEAST_FOLDS = 5


class InteractionGraph(BinaryClassifier):
    """A classifier whose every prediction is a sum of terms for columns and pairs of columns.

    The parameters are those of a study's `interaction` section. Missing values are NaN. After
    `fit`, `interactions_` lists `(column, column, mean absolute log-odds)`, largest first.
    """

    def __init__(
        self,
        members: int = 4,
        *,
        width: int = 12,
        dropout: float = 0.3,
        attention: str = "gatv2",
        messages: str = "products",
        max_steps: int = 1200,
        learning_rate: float = 0.015,
        node_penalty: float = 3.6,
        pair_penalty: float = 6,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.members = members
        self.width = width
        self.dropout = dropout
        self.attention = attention
        self.messages = messages
        self.max_steps = max_steps
        self.learning_rate = learning_rate
        self.node_penalty = node_penalty
        self.pair_penalty = pair_penalty
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to two classes or to soft labels. Each member stops on a fold that it holds out."""
        import torch

        x, labels = validate_data(self, X, y, **FEATURES)
        if x.shape[1] > _MOST_COLUMNS:
            raise InputError(f"X has {x.shape[1]} columns, and the limit is {_MOST_COLUMNS}.")
        (classes, target), settings = classes_and_target(labels), self._settings()
        weight = _check_sample_weight(sample_weight, x, ensure_non_negative=True)
        rows, target, weight = (
            Readings.of_table(x[weight > 0]),
            target[weight > 0],
            weight[weight > 0],
        )
        if len(rows) < 2 * (folds := max(self.members, _LEAST_FOLDS)):
            raise InputError(f"Expected {2 * folds} or more rows with a weight, got {len(rows)}.")
        names = list(map(str, getattr(self, "feature_names_in_", range(x.shape[1]))))
        encoder, random = (
            Encoder.fit(Layout.of_table(names), rows),
            check_random_state(self.random_state),
        )
        order = random.permutation(len(rows))
        fold = order % folds
        with torch.random.fork_rng(devices=[]):
            members = [
                fit_member(encoder, rows, target, weight, fold == at, settings, int(seed))[0]
                for at, seed in enumerate(random.randint(2**31 - 1, size=self.members))
            ]
        self.model_, self.classes_ = Interactions.averaged(members), classes
        sizes = np.abs(self.model_.terms(rows.take(order[:_RANKING_ROWS])).each_pair).mean(0)
        pairs = zip(*pairs_of(len(names)), sizes.tolist(), strict=True)
        found = [(names[first], names[second], size) for first, second, size in pairs]
        self.interactions_ = sorted(found, key=lambda each: -each[2])
        return self

    def explain(self, X: ArrayLike) -> list[PatientGraph]:
        """Each row's terms, in log-odds of `classes_[1]`."""
        rows = self._rows(X)
        return list(patient_graphs(self.model_.nodes, self.model_.terms(rows)))

    def _risk(self, X: ArrayLike) -> NDArray[np.float64]:
        rows = self._rows(X)
        return logistic(self.model_.log_odds(rows))

    def _rows(self, X: ArrayLike) -> Readings:
        check_is_fitted(self, "model_")
        return Readings.of_table(validate_data(self, X, reset=False, **FEATURES))

    def _settings(self) -> InteractionSettings:
        given: dict[str, Any] = self.get_params()
        del given["random_state"]
        if self.members == 0 or self.messages == "none":
            raise InputError("Expected 1 or more members, and messages 'products' or 'plain'.")
        try:
            return InteractionSettings(**given)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"{fault['loc'][0]}: {fault['msg']}, got {fault['input']!r}."
            ) from None
