"""The scorecard as the printed page shows it."""

from dataclasses import dataclass

from glassward.explaining.wording import item_words, named, phrases
from glassward.features.spec import FeatureSpec
from glassward.models.scorecard.card import Scorecard
from glassward.report.templating import percent, signed
from glassward.rounding import shown
from glassward.sources.vocabulary import describe


@dataclass(frozen=True)
class PrintedCard:
    systems: dict[str, list[tuple[str, int, bool]]]
    """Each organ system's conditions, with their points and whether their direction is expected."""
    risks: dict[int, str]
    alert_from: int | None
    ranges: list[str]
    """What a value is limited to before it enters a mean."""

    @classmethod
    def of(cls, card: Scorecard, spec: FeatureSpec, threshold: float) -> PrintedCard:
        words, systems = phrases(spec), dict[str, list[tuple[str, int, bool]]]()
        ranges: dict[str, None] = {}
        for item in card.items:
            line = item_words(item, words), item.points, item.expected
            systems.setdefault(describe(words[item.feature].variable).system, []).append(line)
            channel, summary = spec.columns[item.feature]
            if channel and channel.code is None and summary in ("mean", "recent"):
                ranges[f"{named(channel)[0]} {shown(channel.low)} to {shown(channel.high)}"] = None
        risks = dict(zip(card.totals, card.risks, strict=True))
        return cls(
            dict(sorted(systems.items())),
            {total: percent(risk) for total, risk in risks.items()},
            next((total for total, risk in risks.items() if risk >= threshold), None),
            list(ranges),
        )

    @property
    def lines(self) -> list[list[str]]:
        return [
            [system, words, signed(points, 0).replace("−", "-")]
            for system, own in self.systems.items()
            for words, points, _ in own
        ]
