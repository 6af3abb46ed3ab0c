"""The cohort's flow diagram."""

import textwrap
from typing import Any

from matplotlib.figure import Figure

from glassward.cohort.flow import Flow
from glassward.cohort.settings import CohortSettings
from glassward.limits import masked_alike
from glassward.report.colours import GREY, INK

_BOX: Any = {"boxstyle": "round,pad=0.5", "facecolor": "#f1f6fa", "edgecolor": INK}
_ARROW: Any = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0}
_ROW_INCHES = 0.55


def draw_flow(flow: Flow, cohort: CohortSettings) -> Figure:
    steps = flow.steps(cohort)
    sizes = {name: size for name, size in flow.splits.items() if size.stays}
    last, depth = 2 * len(steps) - 2, 2 * len(steps) + 1.5
    figure = Figure(figsize=(7, _ROW_INCHES * depth))
    axes = figure.subplots()
    axes.set(xlim=(0, 1), ylim=(depth - 0.5, -0.5))
    axes.set_axis_off()

    def box(x: float, y: float, text: str, **style: Any) -> None:
        axes.text(x, y, text, ha="center", va="center", bbox=_BOX | style, zorder=4)

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        axes.annotate("", end, start, arrowprops=_ARROW)

    middle = 0.3 if len(steps) > 1 else 0.5
    for index, (words, removed, left) in enumerate(steps):
        ending = " read" * (index == 0) + (", all eligible" if index == 0 else " in the cohort") * (
            2 * index == last
        )
        box(middle, 2 * index, f"{left} stays{ending}")
        if index:
            arrow((middle, 2 * index - 2), (middle, 2 * index - 0.27))
            axes.plot([middle, 0.7], [2 * index - 1] * 2, color=INK, linewidth=1)
            text = textwrap.fill(f"{removed} left out: {words}", 36)
            box(0.7, 2 * index - 1, text, facecolor="white", edgecolor=GREY)
    across = [(index + 0.5) / len(sizes) for index in range(len(sizes))]
    axes.plot([middle] * 2, [last, last + 0.9], color=INK, linewidth=1)
    axes.plot([across[0], across[-1]], [last + 0.9] * 2, color=INK, linewidth=1)
    stays, cases = (
        masked_alike([getattr(s, n) for s in sizes.values()]) for n in ("stays", "cases")
    )
    for x, name, count, events in zip(across, sizes, stays, cases, strict=True):
        arrow((x, last + 0.9), (x, last + 1.62))
        box(x, last + 2.2, f"{name}\n{count} stays\n{events} with the outcome")
    return figure
