"""All that the report may draw on. None of it is about a single patient."""

from dataclasses import dataclass

from glassward.causal.graph import Graph
from glassward.cohort.flow import Flow
from glassward.cohort.sampling import HourSampling
from glassward.evaluation.analysis import Analysis
from glassward.evaluation.results import Evaluation
from glassward.explaining.effects import EffectPoint
from glassward.explaining.rules import Rule
from glassward.features.portrait import Portrait
from glassward.features.spec import FeatureSpec
from glassward.models.scorecard.card import Scorecard
from glassward.sources.intake import Intake
from glassward.study.schema import Study


@dataclass(frozen=True)
class Findings:
    study: Study
    fingerprint: str
    intake: Intake
    flow: Flow
    spec: FeatureSpec
    left_out: dict[str, str]
    clipped: dict[str, int]
    sampling: HourSampling
    graph: Graph
    chosen: dict[str, float]
    evaluation: Evaluation
    analyses: list[Analysis]
    table_one: Portrait
    effects: list[EffectPoint]
    rule_count: int
    rules: list[Rule]
    scorecard: Scorecard
