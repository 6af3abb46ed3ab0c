"""Each of the trees' columns, defined well enough to compute it again elsewhere."""

from dataclasses import dataclass

from glassward.explaining.wording import phrases
from glassward.features.spec import FeatureSpec

_NO_VALUE = "missing with no value in the window; never filled in"
_ONE_VALUE = "missing with under two hourly values in the window; never filled in"
_IMPUTATION = {
    None: "missing if not known by the stay's first prediction; never filled in",
    "missing": "never missing",
    "recent": "missing with no value in its hours; never filled in",
} | dict.fromkeys(("slope", "spread", "change"), _ONE_VALUE)


@dataclass(frozen=True)
class Definition:
    position: int
    name: str
    variable: str
    summary: str | None
    definition: str
    unit: str
    window_hours: int | None
    each_hour: str | None
    """What becomes of several values in one hour."""
    clip_low: float | None
    clip_high: float | None
    imputation: str


def definitions(spec: FeatureSpec) -> list[Definition]:
    found = []
    for position, ((channel, summary), words) in enumerate(
        zip(spec.columns, phrases(spec), strict=True)
    ):
        found.append(
            Definition(
                position=position,
                name=spec.feature_names[position],
                variable=words.variable,
                summary=summary,
                definition=words.words,
                unit=words.unit,
                window_hours=words.window_hours,
                each_hour=("sum" if channel.adds_up else "last value")
                if channel and summary
                else None,
                clip_low=channel.low if channel else None,
                clip_high=channel.high if channel else None,
                imputation=_IMPUTATION.get(summary, _NO_VALUE) if channel else "never missing",
            )
        )
    return found
