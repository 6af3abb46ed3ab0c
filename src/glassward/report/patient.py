"""One patient's page. Its charts are SVG from the template, since Matplotlib is slow to start."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassward.causal.graph import Graph
from glassward.explaining.patient import Explanation
from glassward.explaining.wording import named
from glassward.features.batch import Batch
from glassward.report import sentences
from glassward.report.circle import places
from glassward.report.templating import environment, percent
from glassward.study.schema import Study

_CHARTS = 8
_BARS = 12
_PAIRS = 8
_MOST_HOURS = 336


@dataclass(frozen=True)
class _Chart:
    title: str
    low: str
    high: str
    points: list[tuple[float, float]]
    """In percent of the chart, from its top left."""
    level: float | None = None
    """Where a dashed line crosses it."""


@dataclass(frozen=True)
class _Axis:
    start: int
    end: int

    def across(self, hours: NDArray[np.int64]) -> list[float]:
        return (1 + 98 * (hours - self.start) / (self.end - self.start)).round(2).tolist()

    def points(
        self, hours: NDArray[np.int64], values: NDArray[np.floating], low: float, high: float
    ) -> list[tuple[float, float]]:
        shown = (hours >= self.start) & ~np.isnan(values)
        down = _down(values[shown], low, high).tolist()
        return list(zip(self.across(hours[shown]), down, strict=True))

    @property
    def ticks(self) -> list[tuple[float, int]]:
        step = next(step for step in (1, 2, 6, 12, 24, 48) if self.end - self.start <= 8 * step)
        hours = np.arange(-(-self.start // step) * step, self.end + 1, step)
        return list(zip(self.across(hours), hours.tolist(), strict=True))


def _down(values: NDArray[np.floating], low: float, high: float) -> NDArray[np.float64]:
    share = (values - low) / (high - low) if high > low else np.full(len(values), 0.5)
    return (90 - 80 * share.astype(np.float64)).round(1)


def _risk_chart(found: Explanation, axis: _Axis) -> _Chart:
    hours, risks = np.array(list(found.risks)), np.array(list(found.risks.values()))
    top = min(1.0, max(risks.max(), 1.2 * found.threshold))
    level = float(_down(np.array([found.threshold]), 0, top)[0])
    return _Chart("risk", "0%", percent(top), axis.points(hours, risks, 0, top), level)


def _measurements(
    found: Explanation, batch: Batch, axis: _Axis
) -> tuple[list[_Chart], dict[str, str]]:
    """Charts of the variables that contribute most, and what each variable's values were."""
    (series, statics), spec = batch.history(0), batch.spec
    hours, charts = np.arange(1, found.hour + 1), dict[str, _Chart]()
    facts = dict.fromkeys(spec.variables, "not recorded")
    for channel, values in zip(
        spec.series + spec.statics, [*series.T, *statics[:, None]], strict=True
    ):
        (name, unit), recent = named(channel), values[-spec.window_hours :]
        if not len(recent := recent[~np.isnan(recent)]):
            continue
        if channel.code is None:
            span = " to ".join(dict.fromkeys(f"{at:.4g}" for at in (recent.min(), recent.max())))
            facts[channel.variable] = f"{span} {unit}".strip()
        elif recent[-1]:
            facts[channel.variable] = channel.code
        if channel in spec.series and channel.code is None:
            low, high = (float(end(values[axis.start :])) for end in (np.nanmin, np.nanmax))
            points = axis.points(hours, values, low, high)
            title = f"{name}, {unit}" if unit else name
            charts[channel.variable] = _Chart(title, f"{low:.4g}", f"{high:.4g}", points)
    return [charts[name] for name in found.contributions if name in charts][:_CHARTS], facts


def _pairs(found: Explanation) -> dict[str, Any]:
    """The strongest pairs, and where their variables and the strongest others are drawn."""
    pairs = found.graph.pairs[:_PAIRS] if found.graph else []
    ends = (name for pair in pairs for name in (pair.first, pair.second))
    return {"pairs": pairs, "pair_places": places({*list(found.contributions)[:_CHARTS], *ends})}


def patient_page(found: Explanation, batch: Batch, graph: Graph, study: Study, model: str) -> str:
    """`batch` holds the one row that `found` explains."""
    axis = _Axis(max(0, found.hour - _MOST_HOURS), found.hour)
    charts, facts = _measurements(found, batch, axis)
    parts = [pair for pair in found.contributions.items() if pair[1]]
    others = [value for _, value in parts[_BARS:]]
    return (
        environment()
        .get_template("patient.html")
        .render(
            found=found,
            study=study,
            model=model,
            outcome=sentences.outcome(study),
            warnings=sentences.warnings(study),
            spec=batch.spec,
            risk=_risk_chart(found, axis),
            charts=charts,
            ticks=axis.ticks,
            facts=facts,
            bars=parts[:_BARS],
            others=others,
            widest=max(abs(sum(others)), abs(parts[0][1]) if parts else 1),
            graph=graph,
            places=places(graph.variables),
            **_pairs(found),
            used={edge for rule in found.rules for edge in rule.edges},
        )
    )
