"""Small changes to a stay's measurements under which a model would not have alerted.

A change limits one variable, throughout the window, at a round number that lies between the
patient's values and the usual ones. Its size is the root mean square of the measurements' moves,
in normal scores. The search is greedy, so a smaller set of changes may exist.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glassward.explaining.carrying import Carrier, Values
from glassward.explaining.wording import limit_words
from glassward.features.batch import Batch
from glassward.features.spec import NORMAL_SCORES, Channel, FeatureSpec
from glassward.models.base import Scorer, risks_of
from glassward.rounding import roundest, shown
from glassward.sources.vocabulary import describe

_MOST_VARIABLES = 10
_MOST_CHANGES = 5
_MOST_ANSWERS = 3
_LEVELS = (2, 1.5, 1, 0.5, 0)  # normal scores, from the side that is limited


@dataclass(frozen=True)
class Counterfactual:
    changes: list[str]
    risk: float
    size: float
    downstream: list[str]
    """The variables that the graph moved."""
    values: dict[str, list[tuple[int, float, float]]]
    """Every altered measurement of each variable: its hour, its value, and its new value."""


class Limit(NamedTuple):
    column: int
    low: float
    high: float


Plan = tuple[Limit, ...]


def _can_change(channel: Channel, spec: FeatureSpec) -> bool:
    known = describe(channel.variable)
    # Limiting a part, such as PaO2, would contradict what is computed from it.
    wholes = (describe(name) for name in spec.variables)
    is_part = any(known.name in whole.inputs and whole.system != "score" for whole in wholes)
    measured = channel.code is None and known.kind in ("level", "amount")
    return measured and not is_part and known.system not in ("demographics", "treatment", "score")


def _limits(column: int, channel: Channel) -> Iterable[Limit]:
    harm = describe(channel.variable).harm
    # Where only one side is harmful, the far side of the median is plausible too.
    levels = np.array([*_LEVELS, *[-0.5] * (harm in ("high", "low"))])
    for side, name in ((1, "high"), (-1, "low")):
        if harm in (name, "both", None):
            near = (side * levels + step for step in (-0.125, 0.125))
            for at in roundest(*(np.interp(z, NORMAL_SCORES, channel.quantiles) for z in near)):
                yield Limit(column, -np.inf, at) if side > 0 else Limit(column, at, np.inf)


@dataclass(frozen=True, eq=False)
class Finder:
    model: Scorer
    threshold: float
    carrier: Carrier

    @cached_property
    def _allowed(self) -> dict[str, list[Limit]]:
        spec = self.carrier.spec
        return {
            channel.variable: list(dict.fromkeys(_limits(column, channel)))
            for column, channel in enumerate(spec.series)
            if _can_change(channel, spec)
        }

    def find(
        self, values: Values, statics: Values, contributions: Mapping[str, float]
    ) -> list[Counterfactual]:
        """For a stay that alerts, given as `Batch.history` does. Empty if none was found."""
        stay, sizes, variables = _Stay(self, values, statics), dict[Limit, float](), 0
        for variable in sorted(contributions, key=lambda name: -contributions[name]):
            found = stay.sizes(self._allowed.get(variable, []))
            sizes |= found
            if (variables := variables + bool(found)) == _MOST_VARIABLES:
                break

        def size(plan: Plan) -> float:
            return sum(sizes[limit] ** 2 for limit in plan) ** 0.5

        def quiet(risks: Mapping[Plan, float]) -> list[Plan]:
            return sorted((plan for plan in risks if risks[plan] < self.threshold), key=size)

        plan: Plan = ()
        for _ in range(_MOST_CHANGES):
            taken = {limit.column for limit in plan}
            risks = stay.risks([(*plan, limit) for limit in sizes if limit.column not in taken])
            if (enough := quiet(risks)) or not risks:
                break
            plan = min(risks, key=lambda each: (risks[each], size(each)))
        if plan and enough:  # the earlier changes were the strongest, and may be more than enough
            best = enough[0]
            for early in plan:
                others = tuple(limit for limit in best if limit != early)
                milder = [(*others, limit) for limit in sizes if limit.column == early.column]
                best = min([best, *quiet(stay.risks([others, *milder]))], key=size)
            enough = [best]
        distinct = {each[-1].column: each for each in reversed(enough)}
        answers = sorted(distinct.values(), key=size)[:_MOST_ANSWERS]
        return [stay.described(each, size(each)) for each in answers]


@dataclass(frozen=True, eq=False)
class _Stay:
    finder: Finder
    values: Values
    statics: Values

    @property
    def _start(self) -> int:
        return max(len(self.values) - self.finder.carrier.spec.window_hours, 0)

    def sizes(self, limits: list[Limit]) -> dict[Limit, float]:
        """Of one variable's limits, those that alter a measurement."""
        if not limits:
            return {}
        old = self.values[self._start :, limits[0].column]
        if not len(old := old[~np.isnan(old)]):
            return {}
        _, low, high = np.array(limits, np.float32).T
        scores = self.finder.carrier.spec.series[limits[0].column].normal_scores
        moves = scores(old.clip(low[:, None], high[:, None])) - scores(old)
        sizes = np.sqrt((moves**2).mean(1)).tolist()
        return {limit: size for limit, size in zip(limits, sizes, strict=True) if size}

    def _histories(self, plans: list[Plan]) -> Values:
        histories = np.tile(self.values, (len(plans), 1, 1))
        window, held = histories[:, self._start :], np.zeros(histories.shape[::2], bool)
        for index, plan in enumerate(plans):
            for column, low, high in plan:
                window[index, :, column] = window[index, :, column].clip(low, high)
                held[index, column] = True
        window[:] = self.finder.carrier.carry(self.values[self._start :], window, held)
        return histories

    def _risks(self, histories: Values) -> NDArray[np.float64]:
        statics = np.tile(self.statics, (len(histories), 1))
        batch = Batch.of_histories(histories, statics, self.finder.carrier.spec)
        return risks_of([self.finder.model], batch)[0]

    def risks(self, plans: list[Plan]) -> dict[Plan, float]:
        found = self._risks(self._histories(plans)).tolist() if plans else []
        return dict(zip(plans, found, strict=True))

    def described(self, plan: Plan, size: float) -> Counterfactual:
        spec, histories = self.finder.carrier.spec, self._histories([plan])
        altered: dict[str, list[tuple[int, float, float]]] = {}
        for hour, column in np.argwhere(np.abs(histories[0] - self.values) > 0).tolist():
            old, new = (float(shown(each[hour, column])) for each in (self.values, histories[0]))
            altered.setdefault(spec.series[column].variable, []).append((hour + 1, old, new))
        limited = {spec.series[limit.column].variable for limit in plan}
        return Counterfactual(
            changes=[limit_words(spec.series[column], low, high) for column, low, high in plan],
            risk=float(self._risks(histories)[0]),
            size=size,
            downstream=sorted(set(altered) - limited),
            values=altered,
        )
