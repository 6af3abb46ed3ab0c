"""All that an evaluation found, as aggregates."""

from dataclasses import dataclass

from glassward.evaluation.bootstrap import Comparison, Estimate
from glassward.evaluation.curves import Curves
from glassward.evaluation.subgroups import SubgroupEstimate

_OWN = {
    "student",
    "kd",
    "teacher",
    "network",
    "scorecard",
    "interaction",
    "no_graph",
    "no_gating",
    "graph_only",
    "shuffled_graph",
}


@dataclass(frozen=True)
class Evaluation:
    split: str
    """Whose metrics these are: `test`, `external`, or `validation` if none are kept for testing."""
    estimates: list[Estimate]
    comparisons: list[Comparison]
    subgroups: list[SubgroupEstimate]
    curves: dict[str, Curves]
    thresholds: dict[str, float]
    importance: dict[str, dict[str, float]]
    net_benefit_at: float
    one_class_replicates: int
    rivals: dict[str, str]
    """The comparators, baselines and ablations among the models, each with what it is."""

    @property
    def best_baseline(self) -> str:
        """The one with the highest AUROC here, which flatters it and not the student."""
        others = [name for name in self.thresholds if name not in _OWN]
        return max(others, key=lambda name: self.estimate(name, "auroc").value)

    def estimate(self, model: str, metric: str) -> Estimate:
        return next(e for e in self.estimates if (e.model, e.metric) == (model, metric))

    def comparison(self, against: str, metric: str) -> Comparison:
        return next(c for c in self.comparisons if (c.against, c.metric) == (against, metric))
