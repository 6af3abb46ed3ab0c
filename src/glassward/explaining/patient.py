"""All that can be said about one prediction."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from glassward.causal.graph import Edge, Graph
from glassward.explaining.carrying import Carrier
from glassward.explaining.contributions import reasoner
from glassward.explaining.counterfactuals import Counterfactual, Finder
from glassward.explaining.pairs import PatientGraph
from glassward.features.batch import Batch
from glassward.features.spec import FeatureSpec
from glassward.models.base import Scorer, risks_of


@dataclass(frozen=True)
class FiredRule:
    rule: str
    log_odds: float
    edges: list[Edge]
    """The graph's edges among the rule's variables."""


@dataclass(frozen=True)
class Explanation:
    stay_id: str
    hour: int
    risk: float
    alert: bool
    threshold: float
    method: str
    base: float
    contributions: dict[str, float]
    """Log-odds for each variable, largest first. With `base` they add up to the risk's."""
    rules: list[FiredRule]
    counterfactuals: list[Counterfactual]
    """The model's behaviour, and no advice on treatment. Empty if there is no alert."""
    risks: dict[int, float]
    """The risk at each hour so far."""
    graph: PatientGraph | None = None
    """For a model with a term for each variable and pair."""


class Explainer:
    def __init__(self, model: Scorer, threshold: float, spec: FeatureSpec, graph: Graph) -> None:
        self._model, self._threshold, self._graph = model, threshold, graph
        self._reasons = reasoner(model, spec)
        self._finder = Finder(model, threshold, Carrier(spec, graph))

    def explain(self, batch: Batch, first_hours: list[int]) -> Iterator[Explanation]:
        """Each row, with its stay's risks from that row's entry in `first_hours` on."""
        reasons = (found for piece in batch.pieces() for found in self._reasons(piece))
        for row, (found, first) in enumerate(zip(reasons, first_hours, strict=True)):
            hours = np.arange(first, batch.hour[row] + 1)
            course = Batch(batch.grid, np.full_like(hours, batch.stay[row]), hours, batch.spec)
            risks = risks_of([self._model], course)[0].tolist()
            alert = risks[-1] >= self._threshold
            yield Explanation(
                stay_id=str(batch.grid.stay_ids[batch.stay[row]]),
                hour=int(hours[-1]),
                risk=risks[-1],
                alert=alert,
                threshold=self._threshold,
                method=found.method,
                base=found.base,
                contributions=found.contributions,
                rules=[
                    FiredRule(each.rule, each.log_odds, self._graph.among(each.variables))
                    for each in found.rules
                ],
                counterfactuals=(
                    self._finder.find(*batch.history(row), found.contributions) if alert else []
                ),
                risks=dict(zip(hours.tolist(), risks, strict=True)),
                graph=found.graph,
            )
