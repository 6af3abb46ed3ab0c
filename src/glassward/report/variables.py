"""Figures of the whole model: what it relies on, and the shape of each effect."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np
from matplotlib.figure import Figure

from glassward.explaining.effects import EffectPoint
from glassward.explaining.wording import label
from glassward.report.colours import GREY, INK, colour
from glassward.report.drawing import short

_SHOWN = 22


def draw_importance(shares: Mapping[str, Mapping[str, float]]) -> Figure:
    """`shares` has each variable's share for the teacher, the student and the graph."""
    everyone = {name for own in shares.values() for name in own}
    peak = {name: max(own.get(name, 0) for own in shares.values()) for name in everyone}
    names = sorted(everyone, key=lambda name: (-peak[name], name))[:_SHOWN]
    names.sort(key=lambda name: -shares["student"].get(name, 0))
    figure = Figure(figsize=(8.5, 1 + 0.24 * len(names)))
    panels = figure.subplots(1, len(shares), sharex=True, sharey=True)
    for axes, (who, own) in zip(panels, shares.items(), strict=True):
        widths = [100 * own.get(name, 0) for name in names]
        axes.barh(range(len(names)), widths, color=INK if who == "graph" else colour(who))
        axes.set(title=who, xlabel="Share, %")
        axes.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(names)), [short(label(name)) for name in names])
    panels[0].set_ylim(len(names) - 0.4, -0.6)
    return figure


def draw_effects(points: Sequence[EffectPoint]) -> Figure:
    shapes = [list(own) for _, own in groupby(points, lambda point: point.variable)]
    rows = max(-(-len(shapes) // 3), 1)
    figure = Figure(figsize=(8.5, 2.2 * rows))
    panels = figure.subplots(rows, 3, sharey=True, squeeze=False, gridspec_kw={"wspace": 0.08})
    for axes in panels.flat[len(shapes) :]:
        axes.set_axis_off()
    for axes, shape in zip(panels.flat, shapes, strict=False):
        first = shape[0]
        known = [
            (p.value, p.log_odds, p.lower_quartile, p.upper_quartile)
            for p in shape
            if p.value is not None
        ]
        value, middle, low, high = np.array(known).reshape(-1, 4).T
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.fill_between(value, low, high, color=colour("student"), alpha=0.2, linewidth=0)
        axes.plot(value, middle, "o-", color=colour("student"), markersize=3)
        if value.tolist() == [0, 1]:
            axes.set_xticks([0, 1])
        if shape[-1].value is None:
            axes.axhline(shape[-1].log_odds, color=INK, linestyle=":")
        axes.set_title(short(label(first.variable), 28), fontsize=10, loc="left")
        words = f"{first.feature}, {first.unit}".removesuffix(", ")
        axes.set_xlabel(textwrap.fill(words, 38, max_lines=3, placeholder="…"), fontsize=8)
    figure.supylabel("Contribution to the log-odds", fontsize=10)
    return figure
