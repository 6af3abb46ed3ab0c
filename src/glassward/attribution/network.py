"""The default model: the paper's network of 12 and 8 units, beside its five baselines."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import BayesianRidge, LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

from glassward.attribution.checks import Spread
from glassward.attribution.columns import Column, Floats, Rows
from glassward.attribution.randomness import stream
from glassward.attribution.results import Score
from glassward.limits import SMALLEST_COUNT
from glassward.models.search import Trial

NETWORK = "network"
_HIDDEN = (12, 8)
_LEAST_EPOCHS, _MOST_EPOCHS, _PATIENCE = 25, 150, 12
_AVERAGING = 0.75  # or the effects would carry the noise of the last few batches
_MOST_KERNEL_ROWS = 3000  # an SVM's time grows with the square of its rows


@dataclass(frozen=True)
class Recipe:
    learning_rate: float
    batches: int
    """In an epoch."""
    decay: float
    """The precision of a normal prior on the weights."""


_GRID = [Recipe(*each) for each in product((0.003, 0.015), (8, 24), (1.0, 10.0))]


@dataclass(frozen=True, eq=False)
class Network:
    columns: Sequence[Column]
    fitted: Any
    centre: float
    scale: float

    def __call__(self, values: Floats, rows: Rows | None = None) -> Floats:
        return self.centre + self.scale * _predict(self.fitted, encode(self.columns, values))


@dataclass(frozen=True)
class Trained:
    network: Network
    scores: list[Score]
    trials: list[Trial]
    chosen: dict[str, float]


def doubts(scores: Sequence[Score], folds: int) -> list[str]:
    """A network that has learned only noise still has effects, with narrow intervals.

    >>> [len(doubts([Score("network", "auroc", auroc, 0.05)], 5)) for auroc in (0.52, 0.8)]
    [1, 0]
    """
    chance = {"auroc": 0.5, "r2": 0.0}
    return [
        f"The network predicts no better than chance ({each.metric} {each.value:.2f} under "
        "cross-validation), so its effects say nothing about the outcome."
        for each in scores
        if each.model == NETWORK
        and each.value - 2 * each.sd / folds**0.5 <= chance.get(each.metric, -np.inf)
    ]


def encode(columns: Sequence[Column], values: Floats) -> Floats:
    """A missing value is filled, and flagged if enough rows lack it to learn from."""
    blocks = []
    for column, own in zip(columns, values.T, strict=True):
        gaps = np.isnan(own)
        blocks.append(column.tamed(np.where(gaps, column.usual, own)))
        if len(column.values) - len(column.seen) >= SMALLEST_COUNT:
            blocks.append(gaps[:, None])
    return np.hstack(blocks, dtype=float)


def train(
    columns: Sequence[Column], target: Floats, binary: bool, folds: int, seed: int, spread: Spread
) -> Trained:
    """Nested cross-validation: settings are chosen inside each fold's training rows."""
    x = encode(columns, np.column_stack([column.values for column in columns]))
    centre, scale = (0.0, 1.0) if binary else (float(target.mean()), float(target.std()))
    # Dealt out in order of the target, so that every part has its share of events.
    order = np.lexsort((stream(seed, "folds").random(len(x)), target))
    task = _Task(x, (target - centre) / scale, binary, order, folds, seed)
    families = [NETWORK, *task.baselines()]
    jobs = list(product(families, range(folds)))
    tried = dict(zip(jobs, spread("training", partial(_Task.try_out, task), jobs), strict=True))

    scores = []
    for family in families:
        by_fold = [
            _measures(target[order[fold::folds]], centre + scale * tried[family, fold][0], binary)
            for fold in range(folds)
        ]
        for metric in by_fold[0]:
            values = [each[metric] for each in by_fold]
            scores.append(
                Score(family, metric, float(np.mean(values)), float(np.std(values, ddof=1)))
            )

    searched = np.array([tried[NETWORK, fold][1] for fold in range(folds)])  # (fold, recipe, 2)
    losses, epochs = searched[..., 0].mean(axis=0), np.median(searched[..., 1], axis=0)
    trials = [
        Trial(NETWORK, vars(recipe) | {"epochs": int(count)}, {"loss": float(loss)})
        for recipe, loss, count in zip(_GRID, losses, epochs, strict=True)
    ]
    best = int(losses.argmin())
    with threadpool_limits(1):
        *_, fitted = task.epochs(_GRID[best], order, int(epochs[best]))
    return Trained(Network(columns, fitted, centre, scale), scores, trials, trials[best].settings)


@dataclass(frozen=True, eq=False)
class _Task:
    x: Floats
    y: Floats
    binary: bool
    order: Rows
    folds: int
    seed: int

    def baselines(self) -> dict[str, list[Any]]:
        """Three settings of each. A numeric target gets each one's nearest regressor."""
        forest = RandomForestClassifier if self.binary else RandomForestRegressor
        near = KNeighborsClassifier if self.binary else KNeighborsRegressor
        share = min(1.0, _MOST_KERNEL_ROWS / len(self.y))
        shared = {
            "random_forest": [
                forest(
                    60,
                    min_samples_leaf=n,
                    max_features=1 / 3,
                    max_samples=share,
                    random_state=self.seed,
                )
                for n in (1, 4, 12)
            ],
            "k_nearest_neighbours": [near(min(k, len(self.y) // 4)) for k in (5, 15, 45)],
        }
        if not self.binary:
            return shared | {
                "svm": [SVR(C=c) for c in (0.3, 1, 5)],
                "linear_regression": [Ridge(alpha) for alpha in (0.01, 10, 100)],
                "bayesian_ridge": [BayesianRidge()],
            }
        return shared | {
            "svm": [CalibratedClassifierCV(SVC(C=c), cv=2, ensemble=False) for c in (0.3, 1, 5)],
            "logistic_regression": [LogisticRegression(C=c, max_iter=1000) for c in (0.1, 1, 10)],
            "naive_bayes": [GaussianNB(var_smoothing=s) for s in (1e-9, 1e-2, 0.3)],
        }

    def try_out(self, job: tuple[str, int]) -> tuple[Floats, list[tuple[float, int]]]:
        """A family's predictions for one fold, and each of its settings' loss and epochs."""
        family, fold = job
        rest = np.delete(self.order, np.s_[fold :: self.folds])
        if family == "svm":
            rest = rest[:: -(-len(rest) // _MOST_KERNEL_ROWS)]
        inner, check = np.delete(rest, np.s_[2::5]), rest[2::5]
        with threadpool_limits(1):
            if family == NETWORK:
                found = [self._stopped(recipe, inner, check) for recipe in _GRID]
                at = int(np.argmin([loss for loss, _ in found]))
                *_, model = self.epochs(_GRID[at], rest, found[at][1])
            else:
                models = self.baselines()[family]
                found = [
                    (self._loss(m.fit(self.x[inner], self.y[inner]), check), 0) for m in models
                ]
                model = models[found.index(min(found))].fit(self.x[rest], self.y[rest])
            return _predict(model, self.x[self.order[fold :: self.folds]]), found

    def epochs(self, recipe: Recipe, rows: Rows, count: int) -> Iterator[Any]:
        """The network after each epoch, with its weights averaged over the last few."""
        size = -(-len(rows) // recipe.batches)
        network = (MLPClassifier if self.binary else MLPRegressor)(
            hidden_layer_sizes=_HIDDEN,
            learning_rate_init=recipe.learning_rate,
            batch_size=size,
            alpha=recipe.decay * size / len(rows),  # scikit-learn divides it by the batch's size
            random_state=np.random.RandomState(self.seed),  # a number would repeat one shuffle
        )
        x, y, options = self.x[rows], self.y[rows], {"classes": [0.0, 1.0]} if self.binary else {}
        averaged = None
        for _ in range(count):
            network.partial_fit(x, y, **({} if averaged else options))
            earlier, averaged = averaged or network, copy(network)
            for part in ("coefs_", "intercepts_"):
                pairs = zip(getattr(earlier, part), getattr(network, part), strict=True)
                setattr(averaged, part, [new + _AVERAGING * (old - new) for old, new in pairs])
            yield averaged

    def _stopped(self, recipe: Recipe, inner: Rows, check: Rows) -> tuple[float, int]:
        best = np.inf, _LEAST_EPOCHS
        for epoch, network in enumerate(self.epochs(recipe, inner, _MOST_EPOCHS), 1):
            if epoch >= _LEAST_EPOCHS:  # a few validation rows favour stopping far too soon
                best = min(best, (self._loss(network, check), epoch))
            if epoch > best[1] + _PATIENCE:
                break
        return best

    def _loss(self, model: Any, rows: Rows) -> float:
        return float(np.mean((_predict(model, self.x[rows]) - self.y[rows]) ** 2))


def _predict(model: Any, x: Floats) -> Floats:
    return model.predict_proba(x)[:, 1] if hasattr(model, "predict_proba") else model.predict(x)


def _measures(truth: Floats, predicted: Floats, binary: bool) -> dict[str, float]:
    if not binary:
        return {
            "r2": metrics.r2_score(truth, predicted),
            "rmse": metrics.root_mean_squared_error(truth, predicted),
            "mae": metrics.mean_absolute_error(truth, predicted),
        }
    called = predicted >= 0.5
    return {
        "accuracy": metrics.accuracy_score(truth, called),
        "sensitivity": metrics.recall_score(truth, called),
        "specificity": metrics.recall_score(truth, called, pos_label=0),
        "f1": metrics.f1_score(truth, called, zero_division=0),
        "auroc": metrics.roc_auc_score(truth, predicted),
    }
