"""The `teacher`, `student` and `xgboost` sections of a study."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from glassward import limits
from glassward.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1000)]


class TeacherSettings(Settings):
    folds: int = Field(4, ge=2, le=20, description="Networks, each blind to one fold of patients.")
    architecture: Literal["tft", "lstm", "crisp", "cdl"] = Field(
        "tft", description="The Temporal Fusion Transformer, or a baseline's network."
    )
    max_variables: int = Field(
        48, ge=1, le=2000, description="The network reads the graph's and the strongest others."
    )
    width: int = Field(8, ge=2, le=256, description="Size of each variable's own layers.")
    hidden: int = Field(64, ge=4, le=1024, description="Size of the LSTM and the attention.")
    heads: int = Field(4, ge=1, le=16, description="Attention heads.")
    dropout: float = Field(0.1, ge=0, lt=1, description="Dropout rate.")
    gating: bool = Field(True, description="Whether the graph gates the network.")
    max_steps: int = Field(1200, ge=1, description="The most training steps of a network.")
    max_epochs: int = Field(100, ge=1, description="The most passes over its patients.")
    patience: int = Field(5, ge=1, description="Checks without a better validation AUPRC.")
    batch_size: int = Field(64, ge=1, le=8192, description="Chunks in a step.")
    learning_rate: float = Field(0.003, gt=0, le=1, description="AdamW's learning rate.")
    weight_decay: Weight = Field(0.05, description="AdamW's weight decay.")
    averaging: float = Field(0.99, ge=0, lt=1, description="Decay of the weights' moving average.")
    masking: float = Field(0.15, ge=0, lt=1, description="Share of inputs hidden in training.")
    early_hours: Weight = Field(0.5, description="Weight of the label at hours before its own.")
    forecasting: Weight = Field(0.5, description="Weight of forecasting each variable.")
    tree_share: float = Field(
        0.7, ge=0, lt=1, description="Weight of trees in the teacher's blend."
    )
    calibrate: bool = Field(True, description="Whether the blend is rescaled out of fold.")
    attribution_stays: int = Field(500, ge=10, description="Stays behind the priorities.")
    threads: int = Field(1, ge=1, le=256, description="Threads of a network. Results depend on it.")
    workers: int = Field(
        1, ge=1, le=64, description="Workers that share a network's batches. Results depend on it."
    )
    device: Literal["auto", "cpu", "gpu"] = Field(
        "auto", description="`auto` takes GPUs if the cluster has any or can start them."
    )
    max_cells: int = Field(
        100_000_000, ge=10_000, description="Above this many hours × variables, stays are sampled."
    )

    @model_validator(mode="after")
    def _heads_fit(self) -> Self:
        if self.hidden < self.heads:
            raise ValueError("hidden must be at least as large as heads")
        return self


class StudentSettings(Settings):
    n_estimators: int = Field(2000, ge=1, le=20_000, description="The most trees.")
    early_stopping: bool = Field(True, description="Whether validation chooses how many are kept.")
    max_depth: int = Field(4, ge=1, le=12, description="Depth of a tree.")
    learning_rate: float = Field(0.05, gt=0, le=1, description="Shrinkage of each tree.")
    subsample: float = Field(0.8, gt=0, le=1, description="Share of rows for each tree.")
    colsample_bytree: float = Field(
        0.12, gt=0, le=1, description="Share of features for each tree."
    )
    min_child_weight: Weight = Field(5, description="Least sum of hessians in a leaf.")
    reg_lambda: Weight = Field(10, description="L2 penalty on leaves.")
    max_bin: int = Field(64, ge=2, le=256, description="Bins of each feature.")
    rho: list[Share] = Field(
        [0.25, 0.5], min_length=1, description="ρ: the teacher's part in the soft labels."
    )
    beta: list[Weight] = Field(
        [0.1, 0.2, 0.3, 0.5, 0.7], min_length=1, description="β: reward for a variable's priority."
    )
    lam: list[Weight] = Field(
        [0.01, 0.05, 0.1, 0.2, 1, 3, 10],
        min_length=1,
        description="λ: weight of the gap between priority and use.",
    )
    gamma: list[Share] = Field(
        [0.05, 0.1, 0.15, 0.2], min_length=1, description="γ: the priority of a strong variable."
    )
    omega: Weight = Field(0.05, description="ω: weight of the consistency loss in selection.")
    max_cost: Share = Field(0.003, description="Validation AUROC that the causal terms may cost.")
    common_loss: bool = Field(
        True, description="Judge all trials' consistency with λ = γ = 0.1, and not with their own."
    )
    signed: bool = Field(True, description="Reward under-use; else penalise any gap.")
    attribution: Literal["own_and_parents", "parents"] = Field(
        "own_and_parents", description="Whose attributions make a variable's priority."
    )
    graph_share: Share = Field(0.5, description="Weight of node strengths in the priorities.")
    synthetic: int = Field(
        8, ge=0, le=100, description="Synthetic stays for each real one, within features.max_cells."
    )
    search_rows: int = Field(20_000, ge=100, description="About the most rows in the grid search.")
    search_trees: int = Field(150, ge=1, description="The most trees in the grid search.")
    calibrate: bool = Field(
        True, description="Whether trees that learn from sampled hours are rescaled on validation."
    )
    workers: int | None = Field(
        None, ge=1, le=256, description="Workers that share the final trees' rows. Empty: by size."
    )
    refit: bool = Field(
        True, description="Whether saved trees also learn from validation patients."
    )

    @model_validator(mode="after")
    def _grid_is_bounded(self) -> Self:
        points = len(self.rho) + len(self.beta) * len(self.lam) * len(self.gamma)
        if points > limits.GRID_POINTS:
            raise ValueError(f"the grid has {points:,} points; the limit is {limits.GRID_POINTS:,}")
        return self


class ScorecardSettings(Settings):
    lines: int = Field(25, ge=1, le=25, description="The most lines on the card.")
    pairs: bool = Field(True, description="Whether a line may join two conditions with `or`.")


class XGBoostSettings(Settings):
    trials: int = Field(16, ge=1, le=limits.GRID_POINTS, description="Settings that are tried.")
    n_estimators: int = Field(1500, ge=1, le=20_000, description="The most trees.")
    learning_rate: float = Field(0.03, gt=0, le=1, description="Shrinkage of each tree.")
    search_rows: int = Field(40_000, ge=100, description="About the most rows in the search.")
