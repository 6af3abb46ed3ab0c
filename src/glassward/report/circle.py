"""Where a graph's variables are drawn: on a circle, with each organ system's together."""

import math
from collections.abc import Iterable, Sequence

from glassward.sources.vocabulary import describe


def places(variables: Iterable[str]) -> dict[str, tuple[float, float]]:
    return ring(sorted(variables, key=lambda name: (describe(name).system, name)))


def ring(names: Sequence[str]) -> dict[str, tuple[float, float]]:
    angles = ((2 * index + 0.5) * math.pi / len(names) for index in range(len(names)))
    return {name: (math.cos(at), math.sin(at)) for name, at in zip(names, angles, strict=True)}
