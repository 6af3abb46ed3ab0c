"""Where the graph's variables are drawn: on a circle, with each organ system's together."""

import math

from glassward.causal.graph import Graph
from glassward.sources.vocabulary import describe


def places(graph: Graph) -> dict[str, tuple[float, float]]:
    names = sorted(graph.variables, key=lambda name: (describe(name).system, name))
    angles = ((2 * index + 0.5) * math.pi / len(names) for index in range(len(names)))
    return {name: (math.cos(at), math.sin(at)) for name, at in zip(names, angles, strict=True)}
