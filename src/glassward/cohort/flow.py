"""How many stays each criterion left out, and who remains in each split."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from glassward.cohort.eligibility import exclusions
from glassward.cohort.settings import CohortSettings
from glassward.limits import SMALLEST_COUNT, masked, roughly

_COUNTS = ("patients", "stays", "cases", "rows", "positive_rows")


@dataclass(frozen=True)
class SplitSize:
    patients: int = 0
    stays: int = 0
    cases: int = 0
    """Stays with at least one positive prediction time."""
    rows: int = 0
    positive_rows: int = 0

    def __add__(self, other: SplitSize) -> SplitSize:
        return SplitSize(*(getattr(self, name) + getattr(other, name) for name in _COUNTS))


@dataclass(frozen=True)
class Flow:
    excluded: dict[str, int]
    splits: dict[str, SplitSize]

    @classmethod
    def total(cls, parts: Iterable[Flow]) -> Flow:
        excluded: Counter[str] = Counter()
        splits: dict[str, SplitSize] = {}
        for each in parts:
            excluded.update(each.excluded)
            splits = {k: size + splits.get(k, SplitSize()) for k, size in each.splits.items()}
        return cls(dict(sorted(excluded.items())), splits)

    @property
    def cohort(self) -> SplitSize:
        return sum(self.splits.values(), SplitSize())

    def steps(self, cohort: CohortSettings) -> list[tuple[str, str, str]]:
        """Each step's words, the stays that it removed, and those that remain, ready to show."""
        steps = [("stays read", 0)] + [
            (words, self.excluded[reason])
            for reason, words in exclusions(cohort).items()
            if self.excluded.get(reason)
        ]
        # A masked count could be worked out from exact totals on both sides of it.
        rounded = any(0 < count < SMALLEST_COUNT for count in self.excluded.values())
        remaining, shown = self.cohort.stays + sum(self.excluded.values()), []
        for words, count in steps:
            remaining -= count
            left = roughly if rounded and remaining > self.cohort.stays else masked
            shown.append((words, masked(count) if count else "", left(remaining)))
        return shown

    def described(self, cohort: CohortSettings) -> str:
        return "\n".join(
            f"  {words}: {f'-{removed}, leaving ' if removed else ''}{left}"
            for words, removed, left in self.steps(cohort)
        )

    def shortage(self, cohort: CohortSettings, tested: bool) -> str | None:
        """Why no model can be fitted and judged on this cohort, if that is so."""
        lines = self.described(cohort)
        if not self.cohort.stays:
            step = self.steps(cohort)[-1][0]
            return f"The cohort is empty. The last stays went at: {step}.\n{lines}"
        needs = {"train": 3 * SMALLEST_COUNT, "validation": 5, "test": 5 * tested}
        for name, least in needs.items():
            size = self.splits[name]
            if size.cases < least or size.rows - size.positive_rows < least:
                return (
                    f"The cohort has too few events: the {name} split has {size.cases} stays "
                    f"with the outcome among {size.stays}, and needs at least {least} with it and "
                    f"as many without. Use more data, or widen the cohort or the horizon.\n{lines}"
                )
        return None
