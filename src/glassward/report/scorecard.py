"""The scorecard as the printed page shows it."""

from dataclasses import dataclass

from glassward.explaining.wording import card_words, line_words, named, phrases
from glassward.features.spec import FeatureSpec
from glassward.models.scorecard.card import Scorecard
from glassward.report.templating import percent
from glassward.rounding import shown
from glassward.sources.vocabulary import describe


@dataclass(frozen=True)
class PrintedCard:
    systems: dict[str, list[tuple[list[tuple[str, bool]], int]]]
    """Each organ system's lines: their conditions, whether each is as expected, and the points."""
    risks: dict[int, str]
    alert_from: int | None
    ranges: list[str]
    """What a value is limited to before it enters a mean."""

    @classmethod
    def of(cls, card: Scorecard, spec: FeatureSpec, threshold: float) -> PrintedCard:
        words, systems = phrases(spec), dict[str, list[tuple[list[tuple[str, bool]], int]]]()
        window, ranges = f" in the last {spec.window_hours} h", dict[str, None]()
        for line in card.lines:
            parts = [
                (card_words(c, words).replace(window, ""), c.expected) for c in line.conditions
            ]
            system = describe(words[line.conditions[0].feature].variable).system
            systems.setdefault(system, []).append((parts, line.points))
            for channel, summary in (spec.columns[each.feature] for each in line.conditions):
                if channel and channel.code is None and summary in ("mean", "recent"):
                    ranges[f"{named(channel)[0]} {shown(channel.low)} to {shown(channel.high)}"] = (
                        None
                    )
        risks = dict(zip(card.totals, card.risks, strict=True))
        return cls(
            dict(sorted(systems.items())),
            {total: percent(risk) for total, risk in risks.items()},
            next((total for total, risk in risks.items() if risk >= threshold), None),
            list(ranges),
        )


def lines_table(card: Scorecard, spec: FeatureSpec) -> list[list[str]]:
    words = phrases(spec)
    return [[line_words(line, words), str(line.points)] for line in card.lines]
