"""Figures of the interaction model over the cohort."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from glassward.evaluation.analysis import Row
from glassward.report.circle import ring
from glassward.report.colours import INK, colour
from glassward.report.drawing import short

_PAIRS = 10
_NODES = 8


def draw_pairs(nodes: Sequence[Row], pairs: Sequence[Row]) -> Figure:
    """The leading variables and pairs, each drawn to its size."""
    sizes, pairs = {row["variable"]: row["size"] for row in nodes}, pairs[:_PAIRS]
    ends = [row[end] for row in pairs for end in ("variable", "with")]
    places = ring([name for name in sizes if name in {*list(sizes)[:_NODES], *ends}])
    figure = Figure((7.5, 4.4))
    axes = figure.subplots()
    for row in pairs:
        across, up = zip(places[row["variable"]], places[row["with"]], strict=True)
        width = 0.5 + 5 * row["size"] / pairs[0]["size"]
        axes.plot(across, up, color=colour("interaction"), linewidth=width, alpha=0.55)
    for name, (x, y) in places.items():
        axes.scatter(x, y, 15 + 260 * sizes[name] / nodes[0]["size"], INK, zorder=3)
        axes.text(1.12 * x, 1.15 * y, short(name, 40), ha="left" if x > 0 else "right", va="center")
    axes.set(xlim=(-2.2, 2.2), ylim=(-1.25, 1.25), aspect="equal")
    axes.set_axis_off()
    return figure


def draw_deletion(rows: Sequence[Row]) -> Figure:
    figure = Figure((6, 3.4))
    axes = figure.subplots()
    for model in dict.fromkeys(row["model"] for row in rows):
        own = [row for row in rows if row["model"] == model]
        for name, style in (("highest", "o-"), ("at_random", "o--")):
            points = ([0, *(row[key] for row in own)] for key in ("removed", name))
            axes.plot(
                *points, style, color=colour(model), label=f"{model}, {name.replace('_', ' ')}"
            )
    axes.set(xlabel="nodes removed", ylabel="mean change in risk")
    figure.legend(loc="outside right center")
    return figure
