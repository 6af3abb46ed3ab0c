"""The ROC, precision-recall, calibration and decision curves."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from glassward.evaluation.curves import Curves
from glassward.report.colours import GREY, colour

Models = Mapping[str, Curves]
_REFERENCE: Any = {"color": GREY, "linestyle": "--", "linewidth": 1}


def _lines(
    models: Models,
    points: Callable[[Curves], tuple[Sequence[float], Sequence[float]]],
    **style: Any,
) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.8, 4.2))
    axes = figure.subplots()
    for name, curves in models.items():
        first = name == "student"
        axes.plot(
            *points(curves),
            label=name,
            color=colour(name),
            linewidth=1.1 + first,
            zorder=2 + first,
            **style,
        )
    return figure, axes


def roc(models: Models) -> Figure:
    figure, axes = _lines(models, lambda c: ([0, *c.false_positive_rate], [0, *c.sensitivity]))
    axes.plot([0, 1], [0, 1], **_REFERENCE)
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1.01))
    axes.legend(loc="lower right")
    return figure


def precision_recall(models: Models) -> Figure:
    figure, axes = _lines(models, lambda c: (c.sensitivity, c.precision))
    axes.axhline(models["student"].precision[-1], label="prevalence", **_REFERENCE)
    axes.set(xlabel="Sensitivity (recall)", ylabel="PPV (precision)", xlim=(0, 1), ylim=(0, None))
    axes.legend(loc="upper right")
    return figure


def calibration(models: Models) -> Figure:
    figure, axes = _lines(models, lambda c: (c.predicted, c.observed), marker="o", markersize=3)
    top = min(1, 1.1 * max(max(*c.predicted, *c.observed) for c in models.values()))
    axes.plot([0, top], [0, top], **_REFERENCE)
    axes.set(xlabel="Mean predicted risk", ylabel="Observed rate", xlim=(0, top), ylim=(0, top))
    axes.legend(loc="upper left")
    return figure


def decision(models: Models) -> Figure:
    figure, axes = _lines(models, lambda c: (c.thresholds, c.net_benefit))
    at, prevalence = np.array(models["student"].thresholds), models["student"].precision[-1]
    axes.plot(at, prevalence - (1 - prevalence) * at / (1 - at), label="act on all", **_REFERENCE)
    axes.axhline(0, color=GREY, linewidth=1, label="act on none")
    axes.set(xlabel="Risk at which to act", ylabel="Net benefit", xlim=(0, at[-1]))
    axes.set_ylim(-0.1 * prevalence, 1.05 * prevalence)
    axes.legend(loc="upper right")
    return figure
