"""The `interaction` section of a study."""

from typing import Literal

from pydantic import Field

from glassward.models.settings import Weight
from glassward.settings import Settings


class InteractionSettings(Settings):
    compare: bool = Field(
        False, description="Adds EBM and three other comparators, and the tests of explanations."
    )
    members: int = Field(4, ge=0, le=20, description="Networks, averaged. 0 leaves the model out.")
    max_nodes: int = Field(
        64, ge=2, le=256, description="Above this many variables, the strongest become nodes."
    )
    blocks: int = Field(4, ge=1, le=336, description="Steps in which an LSTM reads the window.")
    summaries: bool = Field(True, description="Whether a node also reads its window summaries.")
    width: int = Field(12, ge=2, le=256, description="Size of a node's vector.")
    memory: int = Field(4, ge=1, le=256, description="Size of a node's LSTM.")
    dropout: float = Field(0.3, ge=0, lt=1, description="Dropout rate.")
    attention: Literal["gatv2", "gat"] = Field("gatv2", description="The attention's score.")
    messages: Literal["products", "plain", "none"] = Field(
        "products", description="What an edge carries: both nodes' product, the sender, or nothing."
    )
    max_steps: int = Field(1200, ge=1, description="The most training steps of a network.")
    epochs: int = Field(15, ge=1, description="Passes over the rows; more for a small cohort.")
    batch_size: int = Field(128, ge=8, le=8192, description="Rows in a step.")
    learning_rate: float = Field(0.015, gt=0, le=1, description="AdamW's first learning rate.")
    weight_decay: Weight = Field(0.15, description="AdamW's weight decay.")
    node_penalty: Weight = Field(3.6, description="Keeps a patient's weak nodes near 0.")
    pair_penalty: Weight = Field(6, description="Keeps weak pairs near 0.")
    ebm_rounds: int = Field(50_000, ge=1, description="The most boosting rounds of EBM.")
    max_rows: int = Field(40_000, ge=100, description="Above this many rows, they are sampled.")
