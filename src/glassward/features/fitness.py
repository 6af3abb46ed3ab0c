"""Whether new data is close enough to a model's training data to be scored by it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from glassward.errors import InputError
from glassward.features.grid import Grid
from glassward.features.spec import FeatureSpec
from glassward.limits import masked
from glassward.sources.intake import Intake
from glassward.sources.vocabulary import vocabulary

# With fewer stays, an absent or extreme variable says more about the patients than the data.
_ENOUGH_STAYS = 10
# Another unit moves nearly all values. A more sensitive assay moves one end, and in a variable
# that carries little of the model that is no reason to refuse a hospital.
_NEARLY_ALL = 0.9
_MINOR = 0.01


@dataclass(frozen=True)
class Usage:
    stays: int
    placed: Counter[str]
    clipped: Counter[str]

    @classmethod
    def of(cls, grid: Grid) -> Usage:
        return cls(len(grid.stay_ids), grid.placed, grid.clipped)

    @classmethod
    def total(cls, parts: Iterable[Usage]) -> Usage:
        total = cls(0, Counter(), Counter())
        for each in parts:
            total = cls(
                total.stays + each.stays, total.placed + each.placed, total.clipped + each.clipped
            )
        return total


def judge_fitness(
    usage: Usage, intake: Intake, spec: FeatureSpec, importance: Mapping[str, float]
) -> list[str]:
    """Refuse data in other units or without most of the model's inputs; note lesser gaps."""
    if not usage.stays:
        return []
    recorded = Counter[str]()
    for tally in intake.tallies:
        recorded[tally.variable] = max(recorded[tally.variable], tally.stays)
    shifted = []
    for variable, clipped in usage.clipped.items():
        if recorded[variable] >= _ENOUGH_STAYS and clipped > usage.placed[variable] / 2:
            channel = next(c for c in spec.series + spec.statics if c.variable == variable)
            fact = (
                f"Most values of {variable!r} lie outside {channel.low:g} to {channel.high:g}, the "
                "range that the model was trained on"
            )
            if (
                clipped > _NEARLY_ALL * usage.placed[variable]
                or importance.get(variable, 0) > _MINOR
            ):
                raise InputError(
                    f"{fact}, so they seem to be in another unit. Give their unit under "
                    "source.variables in a study file, and pass that as --study."
                )
            shifted.append(f"{fact}, and are clipped to it. It is a minor part of the model.")
    absent = [name for name in spec.variables if not usage.placed[name] and importance.get(name)]
    absent.sort(key=lambda name: -importance[name])
    lost = sum(importance[name] for name in absent)
    strangers = sorted(set(recorded) - {*spec.variables, *vocabulary()})
    lacking = f"{', '.join(absent[:12])}{', ...' * (len(absent) > 12)} ({lost:.0%} of the model)"
    if lost > 0.5 and (usage.stays >= _ENOUGH_STAYS or strangers):
        raise InputError(
            f"The data lacks the variables that carry most of the model: {lacking}. If it has them "
            "under other names, map those under source.variables in a study file, and pass that "
            "as --study."
        )
    notes = [f"Not in the data, and scored as missing: {lacking}."] * bool(absent) + shifted
    if strangers:
        notes.append(f"Not known to the model, and ignored: {', '.join(strangers[:12])}.")
    dropped = Counter[str]()
    for read in intake.by_variable():
        if read.variable in spec.variables:
            dropped.update({why: rows for why, rows in read.dropped.items() if why != "no value"})
    if dropped:
        notes.append(
            f"Values dropped: {', '.join(f'{masked(n)} {why}' for why, n in dropped.items())}."
        )
    return notes
