"""Choosing the student: its priorities (eq 10-11), and ρ, β, λ and γ by eq 17."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from glassward.causal.graph import Graph
from glassward.evaluation.consistency import consistency_loss, cosine, normalised, shares_of
from glassward.evaluation.measure import log_loss, rank_scores
from glassward.models.rows import Rows
from glassward.models.settings import StudentSettings
from glassward.models.student.boosting import Steering, TreeSettings
from glassward.models.student.forest import Forest
from glassward.models.team import Allreduce

_FASTEST_RATE = 0.2


@dataclass(frozen=True)
class Trial:
    """One tried setting and its validation scores, as MLflow and the report show it."""

    step: str
    settings: dict[str, float]
    scores: dict[str, float]


@dataclass(frozen=True)
class Point:
    rho: float
    beta: float = 0.0
    lam: float = 0.0
    gamma: float = 0.0


def priorities(
    attribution: Mapping[str, float], graph: Graph, settings: StudentSettings
) -> NDArray[np.float64]:
    """Each graph variable's priority `a`; they add up to 1 unless all are 0."""
    own = shares_of(attribution, graph.variables)
    inherited = own @ np.abs(graph.adjacency())
    taught = normalised(inherited if settings.attribution == "parents" else own + inherited)
    return normalised(
        (1 - settings.graph_share) * taught + settings.graph_share * graph.node_strength()
    )


def select(tried: Mapping[Point, Mapping[str, float]], least_auroc: float = 0.0) -> Point | None:
    """The point with the best objective (eq 17), among those that are accurate enough.

    >>> gentle, harsh = {"auroc": 0.86, "objective": 0.50}, {"auroc": 0.85, "objective": 0.51}
    >>> tried = {Point(0.5, lam=1): gentle, Point(0.5, lam=10): harsh}
    >>> select(tried).lam, select(tried, 0.857).lam, select(tried, 0.9)
    (10, 1, None)
    """
    accurate = [point for point, scores in tried.items() if not scores["auroc"] < least_auroc]
    return max(accurate, key=lambda point: tried[point]["objective"], default=None)


def tree_settings(settings: StudentSettings, seed: int) -> TreeSettings:
    # XGBoost's `gamma` is a least gain, and not the student's γ.
    shared = {each.name for each in fields(TreeSettings)} - {"gamma"}
    return TreeSettings(**settings.model_dump(include=shared), random_state=seed)


@dataclass(frozen=True, eq=False)
class Search:
    """What all trials share."""

    training: Rows
    validation: Rows
    trees: TreeSettings
    settings: StudentSettings
    variable_of: NDArray[np.int64]
    priority: NDArray[np.float64]
    node_strength: NDArray[np.float64]

    def grid(self, rho: float) -> list[Point]:
        """The β × λ × γ grid, without the points that would grow the same trees as another."""
        distinct: dict[tuple[float, float, bytes], Point] = {}
        for beta, lam, gamma in product(self.settings.beta, self.settings.lam, self.settings.gamma):
            strong = (self.priority > gamma) & (lam > 0)
            key = (beta * self.priority.any(), lam * strong.any(), strong.tobytes())
            distinct.setdefault(key, Point(rho, beta, lam, gamma))
        return list(distinct.values())

    def abridged(self, trees: int, training: Rows) -> Search:
        """The search with fewer, larger steps that go about as far as `trees` of its own."""
        fewer = min(trees, self.settings.search_trees)
        rate = self.trees.learning_rate
        rate = max(rate, min(rate * trees / fewer, _FASTEST_RATE))
        quick = replace(self.trees, n_estimators=fewer, learning_rate=rate)
        return replace(self, training=training, trees=quick)

    def steering(self, point: Point) -> Steering:
        signed = self.settings.signed
        return Steering(self.variable_of, self.priority, point.beta, point.lam, point.gamma, signed)

    def fit(
        self, point: Point, allreduce: Allreduce | None = None
    ) -> tuple[Forest, dict[str, float]]:
        forest = self.training.grow(self.trees, point.rho, self.steering(point), allreduce)
        if self.settings.early_stopping:
            forest = self.validation.stop_early(forest)
        judged = self.validation.label, self.validation.risks(forest), self.validation.weight
        gain = np.bincount(self.variable_of + 1, forest.gain_by_feature(), len(self.priority) + 1)
        used = normalised(gain[1:].astype(np.float64))
        # Under its own λ, a trial that steers hard would be fined for the very attempt.
        terms = (0.1, 0.1) if self.settings.common_loss else (point.lam, point.gamma)
        loss = consistency_loss(self.priority, used, *terms)
        scores = rank_scores(*judged)
        return forest, scores | {
            "log_loss": log_loss(*judged),
            "ccs": float(cosine(used, self.node_strength)),
            "consistency_loss": loss,
            "objective": scores["auprc"] - self.settings.omega * loss,
            "trees": forest.n_trees,
        }

    def scores(self, point: Point) -> dict[str, float]:
        return self.fit(point)[1]
