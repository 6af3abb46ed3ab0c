"""An attribution's figures: the effects, the graph, and the intervention curves."""

from typing import Any

import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from glassward.attribution.results import Audit
from glassward.report.colours import GREY, INK, LOWERS, RAISES
from glassward.report.drawing import short

MOST_SHOWN = 24
_MARKERS = {"isolated": "o", "pure": "s", "confounded": "D"}


def _kinds() -> list[Line2D]:
    return [Line2D([], [], label=k, marker=m, color=INK, linestyle="") for k, m in _MARKERS.items()]


def draw_units(found: Audit, output: str) -> Figure:
    units = found.units[:MOST_SHOWN]
    figure = Figure(figsize=(8.5, 1.3 + 0.27 * len(units)))
    axes = figure.subplots()
    axes.axvline(0, color=GREY, linewidth=0.7)
    for at, unit in enumerate(units):
        colour = RAISES if unit.low > 0 else LOWERS if unit.high < 0 else GREY
        axes.plot([unit.low, unit.high], [at, at], color=colour)
        axes.plot(unit.effect, at, _MARKERS[unit.kind], color=colour, markersize=5)
    axes.plot([u.direct for u in units], range(len(units)), "|", color=INK, markersize=9)
    names = [
        f"{short(u.variable, 26)}: {short(u.from_value, 12)} → {short(u.to_value, 12)}"
        for u in units
    ]
    axes.set_yticks(range(len(units)), names, fontsize=9)
    axes.set(xlabel=f"Effect on the model's {short(output, 50)}", ylim=(len(units) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    alone = Line2D([], [], label="changed alone", marker="|", markersize=9, color=INK, linestyle="")
    figure.legend(handles=[*_kinds(), alone], loc="outside lower center", ncols=4)
    return figure


def draw_links(found: Audit) -> Figure:
    """On a circle, walked depth first so that neighbours sit together."""
    order = list(nx.dfs_preorder_nodes(nx.Graph([(e.cause, e.effect) for e in found.graph])))
    angles = dict(zip(order, (np.arange(len(order)) + 0.25) * 2 * np.pi / len(order), strict=True))
    place = {name: (np.cos(angle), np.sin(angle)) for name, angle in angles.items()}
    crowded = len(order) > 20
    figure = Figure(figsize=(8.5, 8.5 if crowded else 5.6))
    axes = figure.subplots()
    for name, (x, y) in place.items():
        axes.plot(x, y, _MARKERS[found.unit(name).kind], color=INK, zorder=3)
        turn = np.degrees(angles[name]) + 180 * (x < 0) if crowded else 0
        side: Any = "left" if x > 0 else "right"
        words: dict[str, Any] = {"rotation": turn, "rotation_mode": "anchor", "fontsize": 9}
        axes.text(1.07 * x, 1.07 * y, short(name, 22), ha=side, va="center", **words)
    for link in found.graph:
        undirected = link.origin == "undirected"
        # Edges bow inwards, short ones most, or those between neighbours would hide behind them.
        apart = (angles[link.effect] - angles[link.cause] + np.pi) % (2 * np.pi) - np.pi
        bow = -np.sign(apart) * min(0.08 + 0.1 / abs(apart), 0.9)
        arrow = FancyArrowPatch(
            place[link.cause],
            place[link.effect],
            arrowstyle="-" if undirected else "-|>",
            linestyle="--" if undirected else "-",
            connectionstyle=f"arc3,rad={bow}",
            color=RAISES if link.strength > 0 else LOWERS,
            linewidth=0.7 + 2.5 * abs(link.strength),
            **dict[str, Any](mutation_scale=13, shrinkA=6, shrinkB=6, alpha=0.85),
        )
        axes.add_patch(arrow)
    keys = [
        Line2D([], [], label=text, color=c) for text, c in (("raises", RAISES), ("lowers", LOWERS))
    ]
    keys.append(Line2D([], [], label="no direction", color=GREY, linestyle="--"))
    figure.legend(handles=[*keys, *_kinds()[1:]], loc="outside lower center", ncols=5)
    height = 1.55 if crowded else 1.15
    axes.set(xlim=(-1.6, 1.6), ylim=(-height, height), aspect="equal")
    axes.set_axis_off()
    return figure


def draw_curves(found: Audit, output: str) -> Figure:
    units = found.units[:MOST_SHOWN]
    lines = -(-len(units) // 3)
    figure = Figure(figsize=(8.5, 0.6 + 1.8 * lines))
    panels = figure.subplots(lines, 3, sharey=True, squeeze=False)
    for axes in panels.flat[len(units) :]:
        axes.set_axis_off()
    for axes, unit in zip(panels.flat, units, strict=False):
        points = [point for point in found.curves if point.variable == unit.variable]
        shown, named = [point.value for point in points], unit.variable in found.categorical
        x = np.arange(len(points)) if named else np.array(shown, float)
        total, alone, least, most = np.array(
            [(p.expected_output, p.direct_output, p.least, p.most) for p in points]
        ).T
        if named:
            axes.vlines(x, least, most, color=LOWERS, alpha=0.2, linewidth=8)
            slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if len(x) > 3 else {}
            axes.set_xticks(x, [short(each, 10) for each in shown], fontsize=8, **slant)
            axes.set_xlim(-0.6, len(x) - 0.4)
        else:
            axes.fill_between(x, least, most, color=LOWERS, alpha=0.2, linewidth=0)
            axes.locator_params(axis="x", nbins=4, integer=bool((x % 1 == 0).all()))
        axes.plot(x, alone, "_" if named else ":", color=INK, markersize=12)
        axes.plot(x, total, "o" if named else "o-", color=LOWERS, markersize=3 + 2 * named)
        axes.set_title(short(unit.variable, 28), fontsize=10, loc="left")
    figure.supylabel(f"Mean {short(output, 24 * lines)}", fontsize=10)
    return figure
