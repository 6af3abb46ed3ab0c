"""The causal graph, as a drawing and as a heat map."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from glassward.causal.graph import Graph
from glassward.explaining.wording import label
from glassward.report.circle import places
from glassward.report.colours import GREY, INK, LOWERS, RAISES
from glassward.report.drawing import short


def draw_graph(graph: Graph) -> Figure:
    place = places(graph.variables)
    strength = dict(zip(graph.variables, graph.node_strength(), strict=True))
    figure = Figure(figsize=(8.5, 6.4))
    axes = figure.subplots()
    for name, (x, y) in place.items():
        axes.scatter(x, y, s=40 + 900 * min(strength[name], 0.25), color=INK, zorder=3)
        axes.text(
            1.1 * x,
            1.1 * y,
            textwrap.fill(label(name), 18, max_lines=3, placeholder="…"),
            ha="left" if x > 0.15 else "right" if x < -0.15 else "center",
            va="bottom" if y > 0.5 else "top" if y < -0.5 else "center",
            fontsize=9,
        )
    for edge in graph.edges:
        arrow = FancyArrowPatch(
            place[edge.cause],
            place[edge.effect],
            arrowstyle="-" if edge.origin == "undirected" else "-|>",
            connectionstyle=f"arc3,rad={0.22 if edge.lag_hours else 0.08}",
            mutation_scale=14,
            shrinkA=10,
            shrinkB=10,
            color=RAISES if edge.strength > 0 else LOWERS,
            linestyle="--" if edge.lag_hours else "-",
            linewidth=0.7 + 4 * abs(edge.strength),
            alpha=0.85,
        )
        axes.add_patch(arrow)
    keys: list[Any] = [
        ("raises", RAISES, "-"),
        ("lowers", LOWERS, "-"),
        ("same block", GREY, "-"),
        ("lagged", GREY, "--"),
    ]
    handles = [
        Line2D([], [], label=text, color=colour, linestyle=dashes) for text, colour, dashes in keys
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(keys))
    axes.set(xlim=(-1.75, 1.75), ylim=(-1.35, 1.35), aspect="equal")
    axes.set_axis_off()
    return figure


def draw_adjacency(graph: Graph) -> Figure:
    order = [graph.variables.index(name) for name in places(graph.variables)]
    matrix, names = (
        graph.adjacency()[np.ix_(order, order)],
        [short(label(n)) for n in places(graph.variables)],
    )
    side = 3.5 + 0.24 * len(names)
    figure = Figure(figsize=(side + 1, side))
    axes = figure.subplots()
    shades = LinearSegmentedColormap.from_list("strength", [LOWERS, "white", RAISES])
    most = np.abs(matrix).max() or 1
    cells = axes.pcolormesh(
        matrix, cmap=shades, vmin=-most, vmax=most, edgecolors="#dde1e6", linewidth=0.3
    )
    centres = np.arange(len(names)) + 0.5
    axes.set_xticks(centres, names, rotation=50, ha="right", rotation_mode="anchor", fontsize=9)
    axes.set_yticks(centres, names, fontsize=9)
    axes.set(xlabel="Effect", ylabel="Cause", ylim=(len(names), 0))
    figure.colorbar(cells, label="Strength, summed over lags", shrink=0.7)
    return figure
