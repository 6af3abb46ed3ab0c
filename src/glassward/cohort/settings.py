"""The `cohort`, `outcome` and `split` sections of a study."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from glassward import limits
from glassward.cohort.builtin import BUILTIN_OUTCOMES
from glassward.errors import suggest
from glassward.settings import Settings

Hour = Annotated[int, Field(ge=1, le=limits.STAY_HOURS)]


class CohortSettings(Settings):
    min_age: float = Field(18, ge=0, description="Younger patients are left out.")
    stays: Literal["first", "all"] = Field("all", description="Each patient's first stay, or all.")
    predict_at: Hour | Literal["hourly"] = Field(
        48, description="The hour of the one prediction, from ICU admission, or `hourly`."
    )
    min_history: Hour = Field(4, description="The first hour of hourly predictions.")
    last_hour: Hour | None = Field(None, description="The last hour of hourly predictions.")

    @property
    def hourly(self) -> bool:
        return self.predict_at == "hourly"

    @property
    def span(self) -> tuple[int, int | None]:
        """The first and the last hour at which any stay is scored."""
        if self.predict_at == "hourly":
            return self.min_history, self.last_hour
        return self.predict_at, self.predict_at


class OutcomeSettings(Settings):
    builtin: str | None = Field(None, description=f"One of: {', '.join(BUILTIN_OUTCOMES)}.")
    column: str | None = Field(None, description="A yes/no column of the stays table.")
    onset_column: str | None = Field(None, description="A stays column with the time of onset.")
    file: str | None = Field(
        None, description="A file in the data folder, with `stay_id` and `label` or `onset`."
    )
    sql: str | None = Field(
        None, description="A query on `stays` and `events` for `stay_id` and `label` or `onset`."
    )
    horizon: Hour | None = Field(
        None, description="Onset within this many hours counts. Empty: any later onset."
    )
    days: float | None = Field(
        None, gt=0, le=365, description="A long stay lasts more than this many days. Empty: 7."
    )
    not_predictors: list[str] = Field(
        [], description="Variables that may not predict it, nor may those computed from them."
    )
    if_death: Literal["negative", "positive", "exclude"] = Field(
        "negative", description="What death inside the horizon, before onset, counts as."
    )
    if_discharge: Literal["negative", "positive", "exclude"] = Field(
        "negative", description="What leaving the ICU alive inside the horizon counts as."
    )

    @field_validator("builtin")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        if name is not None and name not in BUILTIN_OUTCOMES:
            raise ValueError(f"{name!r} is not built in. {suggest(name, BUILTIN_OUTCOMES)}")
        return name

    @model_validator(mode="after")
    def _has_one_definition(self) -> Self:
        if sum(getattr(self, key) is not None for key in OUTCOME_DEFINITIONS) != 1:
            raise ValueError(f"give exactly one of {', '.join(OUTCOME_DEFINITIONS)}")
        if self.days and not self.long_after:
            raise ValueError("`days` is for the outcomes long-stay and long-hospital-stay")
        if self.horizon and self.long_after:
            raise ValueError("a length of stay takes `days`, and no `horizon`")
        return self

    @property
    def long_after(self) -> float | None:
        """The days after which a stay is long, if that is the outcome."""
        counts = self.builtin and BUILTIN_OUTCOMES[self.builtin].counts_days
        return (self.days or 7) if counts else None

    @property
    def title(self) -> str:
        if self.builtin and self.long_after:
            return f"{BUILTIN_OUTCOMES[self.builtin].title} of more than {self.long_after:g} days"
        if self.builtin:
            return BUILTIN_OUTCOMES[self.builtin].title
        return self.column or self.onset_column or "the study's own outcome"

    @property
    def banned(self) -> set[str]:
        """The variables that define the label, as the study and the built-in outcome name them."""
        defining = BUILTIN_OUTCOMES[self.builtin].not_predictors if self.builtin else ()
        return {*self.not_predictors, *defining}


OUTCOME_DEFINITIONS = ("builtin", "column", "onset_column", "file", "sql")


class SplitSettings(Settings):
    validation: float = Field(
        0.15, gt=0, lt=1, description="Share of patients that choose settings."
    )
    test: float = Field(0.2, ge=0, lt=1, description="Share of patients kept for the report.")
    by: Literal["patient", "site", "period"] = Field(
        "patient", description="Test patients are drawn at random, or are whole sites or periods."
    )
    hold_out: list[str] = Field(
        [], description="The sites or periods that are tested on, in place of a share."
    )

    @model_validator(mode="after")
    def _holds_out_what_it_divides_by(self) -> Self:
        if self.by == "patient" and self.hold_out:
            raise ValueError("hold_out needs `by: site` or `by: period`")
        if self.by != "patient" and not self.test:
            raise ValueError(f"`by: {self.by}` keeps test patients, so test cannot be 0")
        return self

    @model_validator(mode="after")
    def _leaves_training_patients(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("validation and test leave no patients for training")
        return self
