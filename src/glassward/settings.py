"""The base of every section of a study file."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Validated once, at the edge, and read-only after that. Unknown keys are errors."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
        validate_default=True,  # or a default of 6 and a file's 6.0 would key different stages
    )
