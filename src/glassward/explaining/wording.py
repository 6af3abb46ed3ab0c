"""Features and conditions in clinical words and units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glassward.causal.graph import Edge
from glassward.explaining.paths import Path
from glassward.features.spec import HOURS_IN_ICU, Channel, FeatureSpec
from glassward.features.summaries import RECENT_HOURS
from glassward.models.scorecard.card import Condition, Line
from glassward.rounding import shown
from glassward.sources.vocabulary import describe

_PHRASES = {
    "last": ("latest {name} in the last {window} h", "{unit}"),
    "min": ("lowest {name} in the last {window} h", "{unit}"),
    "max": ("highest {name} in the last {window} h", "{unit}"),
    "mean": ("mean {name} in the last {window} h", "{unit}"),
    "slope": ("trend of {name} over the last {window} h", "{unit} per h"),
    "missing": ("share of the last {window} h with no {name} recorded", ""),
    "first": ("earliest {name} in the last {window} h", "{unit}"),
    "spread": ("standard deviation of {name} in the last {window} h", "{unit}"),
    "recent": (f"mean {{name}} in the last {RECENT_HOURS} h", "{unit}"),
    "since": ("time since {name} was last recorded", "h"),
    "change": ("latest change in {name}", "{unit}"),
}


@dataclass(frozen=True)
class Phrase:
    words: str
    unit: str
    variable: str
    window_hours: int | None
    can_be_missing: bool = True
    answers: tuple[str, str] | None = None
    """For a column that holds only 0 and 1: what each of them means."""


def label(variable: str) -> str:
    return "hours in the ICU" if variable == HOURS_IN_ICU else describe(variable).label


def phrases(spec: FeatureSpec) -> list[Phrase]:
    """A phrase for each of the trees' columns."""
    found = []
    for channel in spec.series:
        name, unit = named(channel)
        for summary in spec.summaries:
            words, units = _PHRASES[summary]
            hourly = f"{unit} per h" if channel.adds_up and summary in ("mean", "recent") else unit
            text = words.format(name=name, window=spec.window_hours)
            found.append(
                Phrase(
                    text.replace("mean mean", "average mean"),
                    units.format(unit=hourly).strip(),
                    channel.variable,
                    min(RECENT_HOURS, spec.window_hours)
                    if summary == "recent"
                    else spec.window_hours,
                    can_be_missing=summary != "missing",
                    answers=_answers(channel, summary, spec.window_hours),
                )
            )
    found += [
        Phrase(*named(channel), channel.variable, None, answers=_answers(channel, None, 0))
        for channel in spec.statics
    ]
    return found + [Phrase(label(HOURS_IN_ICU), "", HOURS_IN_ICU, None, False)] * spec.hourly


def named(channel: Channel) -> tuple[str, str]:
    """A channel's name and unit."""
    known = describe(channel.variable)
    if channel.code is not None:
        return f"“{known.label} is {channel.code}”", "(1 = yes)"
    return known.label, "" if known.unit in ("pH", "ratio") else known.unit.replace("10^9", "×10⁹")


def _answers(channel: Channel, summary: str | None, window: int) -> tuple[str, str] | None:
    name = label(channel.variable)
    if summary is None and channel.code is not None:
        return f"{name} is not {channel.code}", f"{name} is {channel.code}"
    if summary == "max" and describe(channel.variable).kind == "flag":
        return (
            f"{name} recorded as no throughout the last {window} h",
            f"{name} in the last {window} h",
        )
    return None


def condition(phrase: Phrase, low: float, high: float, missing: bool) -> str:
    """`low <= value < high`, or missing if allowed, with thresholds exactly as the trees hold them.

    >>> condition(Phrase("age", "years", "age", None), 65, np.inf, missing=True)
    '(age ≥ 65 years, or not available)'
    """
    if low >= high:
        return f"{phrase.words} not available"
    bounds = [f"{sign} {shown(at)}" for sign, at in (("≥", low), ("<", high)) if np.isfinite(at)]
    if not bounds:
        return f"{phrase.words} available"
    text = f"{phrase.words} {' and '.join(bounds)} {phrase.unit}".strip()
    if phrase.answers and (is_yes := low <= 1 < high) != (low <= 0 < high):
        text = phrase.answers[int(is_yes)]
    return f"({text}, or not available)" if missing and phrase.can_be_missing else text


def path_words(path: Path, words: Sequence[Phrase]) -> str:
    return " AND ".join(condition(words[bounds.feature], *bounds[1:]) for bounds in path)


def card_words(asked: Condition, words: Sequence[Phrase]) -> str:
    phrase = words[asked.feature]
    if asked.test in ("recorded", "not recorded"):
        window = f" in the last {phrase.window_hours} h" if phrase.window_hours else ""
        return f"{label(phrase.variable)} {asked.test}{window}"
    ends = (asked.threshold, np.inf) if asked.test == "at least" else (-np.inf, asked.threshold)
    return condition(phrase, *ends, missing=False)


def line_words(line: Line, words: Sequence[Phrase]) -> str:
    return " OR ".join(card_words(each, words) for each in line.conditions)


def limit_words(channel: Channel, low: float, high: float) -> str:
    name, unit = named(channel)
    limit = f"at least {shown(low)}" if np.isfinite(low) else f"at most {shown(high)}"
    return f"{name} {limit} {unit}".strip() + " in each hour with an entry" * channel.adds_up


def edge_words(edge: Edge) -> str:
    sign = "--" if edge.origin == "undirected" else "->"
    return f"{edge.cause} {sign} {edge.effect} ({edge.lag_hours} h)"
