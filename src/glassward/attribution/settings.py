"""The settings of an attribution: `--set` for a table, the `attribution` section for a study."""

from typing import Literal

from pydantic import Field

from glassward.settings import Settings

_DRAWS = "Redraws of the fitted mechanisms behind each interval."


class AuditSettings(Settings):
    max_rows: int = Field(
        20_000, ge=50, le=200_000, description="Beyond this many rows, a random sample is used."
    )
    draws: int = Field(50, ge=10, le=1000, description=_DRAWS)
    replicates: int = Field(
        1000, ge=20, le=10_000, description="Of each refuter, for each linear estimate."
    )
    learner: bool = Field(
        True, description="Also estimate confounded inputs with the domain-adaptation learner."
    )
    learner_replicates: int | None = Field(
        None,
        ge=20,
        le=10_000,
        description="Of each refuter, where it refits the learner. Left out, it follows from "
        "the table's size.",
    )
    bins: int | None = Field(
        None,
        ge=2,
        le=50,
        description="The learner's bins. Left out: 10 from 1,000 rows, 6 from 300, else 2.",
    )
    headline: Literal["simulation", "learner"] = Field(
        "simulation",
        description="Which estimate is a confounded input's `effect`. The paper's is `learner`.",
    )
    taylor: bool = Field(
        False, description="Also give the paper's second-order approximation, and its error."
    )


class TableSettings(AuditSettings):
    seed: int = Field(0, ge=0, lt=2**31, description="Fixes every random draw.")
    alpha: float = Field(0.01, ge=1e-12, le=0.5, description="The level of the graph's tests.")
    folds: int = Field(5, ge=2, le=10, description="Of the cross-validation.")


class StudyAuditSettings(AuditSettings):
    max_rows: int = Field(
        1000, ge=50, le=20_000, description="How many held-out patients are used, at most."
    )
    draws: int = Field(30, ge=10, le=1000, description=_DRAWS)
    learner_replicates: int | None = Field(
        None,
        ge=20,
        le=10_000,
        description="Of each refuter, where it refits the learner. Left out it is 20, and with "
        "`analyses=all` it follows from the number of patients.",
    )
