"""What a study file may say."""

from typing import Any, Literal, Self

from pydantic import Field, SerializeAsAny, field_validator, model_validator

from glassward.attribution.settings import StudyAuditSettings
from glassward.causal.settings import GraphSettings
from glassward.cohort.settings import CohortSettings, OutcomeSettings, SplitSettings
from glassward.errors import suggest
from glassward.evaluation.settings import AlertSettings, EvaluationSettings
from glassward.features.settings import FeatureSettings
from glassward.models.interaction.settings import InteractionSettings
from glassward.models.settings import (
    ScorecardSettings,
    StudentSettings,
    TeacherSettings,
    XGBoostSettings,
)
from glassward.settings import Settings
from glassward.sources.base import Source
from glassward.sources.registry import SOURCES

FORMAT = 1


class Study(Settings):
    format: int = Field(FORMAT, ge=1, description="The version of this file's format.")
    name: str = Field("study", min_length=1, max_length=200, description="Its name in reports.")
    preset: Literal["default", "quick", "paper"] = Field(
        "default", description="`quick` shrinks every budget; `paper` is the recipe as published."
    )
    seed: int = Field(0, ge=0, lt=2**31, description="Fixes the split and every random draw.")
    analyses: Literal["default", "all"] = Field(
        "default", description="`all` adds every baseline, ablation and sensitivity analysis."
    )
    source: SerializeAsAny[Source] = Field(description="The data's layout and names.")
    cohort: CohortSettings = Field(
        default_factory=CohortSettings, description="Who is scored, and when."
    )
    outcome: OutcomeSettings = Field(description="What is predicted.")
    split: SplitSettings = Field(
        default_factory=SplitSettings, description="How patients are divided."
    )
    alert: AlertSettings = Field(default_factory=AlertSettings, description="When a risk alerts.")
    features: FeatureSettings = Field(
        default_factory=FeatureSettings, description="The models' inputs."
    )
    graph: GraphSettings = Field(default_factory=GraphSettings, description="Causal discovery.")
    teacher: TeacherSettings = Field(default_factory=TeacherSettings, description="The teacher.")
    student: StudentSettings = Field(
        default_factory=StudentSettings, description="The student and its search."
    )
    scorecard: ScorecardSettings = Field(
        default_factory=ScorecardSettings, description="The one-page points score."
    )
    interaction: InteractionSettings = Field(
        default_factory=InteractionSettings, description="The interaction model."
    )
    xgboost: XGBoostSettings = Field(
        default_factory=XGBoostSettings, description="The baseline's search."
    )
    evaluation: EvaluationSettings = Field(
        default_factory=EvaluationSettings, description="Intervals, comparators and repeats."
    )
    attribution: StudyAuditSettings = Field(
        default_factory=StudyAuditSettings, description="The causal audit of the student."
    )

    @field_validator("source", mode="before")
    @classmethod
    def _by_layout(cls, given: Any) -> Any:
        given = {"layout": given} if isinstance(given, str) else given
        if not isinstance(given, dict):
            return given
        layout = str(given.get("layout", "tables"))
        if layout not in SOURCES:
            raise ValueError(f"there is no layout {layout!r}. {suggest(layout, SOURCES)}")
        return SOURCES[layout].model_validate(given)

    @field_validator("format")
    @classmethod
    def _is_readable(cls, version: int) -> int:
        if version > FORMAT:
            raise ValueError(f"this Glassward reads formats up to {FORMAT}. Upgrade Glassward")
        return version

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        if self.alert.rule == "utility" and not self.alarms:
            raise ValueError("alert.rule `utility` needs hourly predictions and an outcome.horizon")
        if 24 * (self.outcome.long_after or float("inf")) <= self.cohort.span[0]:
            raise ValueError(
                f"outcome.days must end after the first prediction, at hour {self.cohort.span[0]}"
            )
        return self

    @property
    def alarms(self) -> bool:
        """Whether risks are followed hour by hour towards an onset."""
        return self.cohort.hourly and self.outcome.horizon is not None

    @property
    def compares_explanations(self) -> bool:
        wanted = self.interaction.compare or self.analyses == "all"
        return wanted and self.interaction.members > 0

    def section(self, *names: str) -> dict[str, Any]:
        """Some sections, or all, as plain data."""
        return self.model_dump(mode="json", include=set(names) or None)
