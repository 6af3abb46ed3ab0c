"""A study's student as a model of one number for each graph variable: its mean over the window."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glassward.attribution.columns import Column, Floats, Rows
from glassward.attribution.orientations import without_cycles
from glassward.causal.graph import Graph
from glassward.causal.orientation import Arcs
from glassward.features.spec import FeatureSpec
from glassward.limits import SMALLEST_COUNT
from glassward.sources.vocabulary import describe

_LEVELS = ("last", "min", "max", "mean", "first", "recent")
_DIFFERENCES = ("slope", "spread", "change")
_CELLS = 1 << 22


@dataclass(frozen=True, eq=False)
class Windows:
    """Setting a variable rescales its measurements. When they were made stays as it was."""

    risk: Callable[[NDArray[np.float32]], Floats]
    features: NDArray[np.float32]
    spec: FeatureSpec
    columns: list[Column]

    @staticmethod
    def of(
        risk: Callable[[NDArray[np.float32]], Floats],
        features: NDArray[np.float32],
        spec: FeatureSpec,
        graph: Graph,
    ) -> Windows:
        """Without the variables that are too seldom measured, or too even, to be probed."""
        columns = []
        for name in sorted(graph.variables):
            # A treatment is given in the window or not, whatever its share of the hours.
            wanted = ("max" if describe(name).kind == "flag" else "mean", *_LEVELS)
            for at in _places(spec, name, wanted)[:1]:
                # To four digits, since the report shows these values.
                column = Column(name, np.char.mod("%.4g", features[:, at]).astype(float))
                if len(column.seen) >= 3 * SMALLEST_COUNT and column.varies:
                    columns.append(column)
        return Windows(risk, features, spec, columns)

    def __call__(self, values: Floats, rows: Rows) -> Floats:
        step = max(1, _CELLS // self.features.shape[1])
        parts = (slice(start, start + step) for start in range(0, len(rows), step))
        return np.concatenate([self.risk(self._moved(values[at], rows[at])) for at in parts])

    def _moved(self, values: Floats, rows: Rows) -> NDArray[np.float32]:
        features = self.features[rows]
        for column, new in zip(self.columns, values.T, strict=True):
            old = column.values[rows]
            if np.array_equal(old, new, equal_nan=True):
                continue
            # A ratio keeps a concentration positive. What is or may be zero or less is shifted.
            ratio = np.divide(new, old, out=np.ones(len(old)), where=old > 0)
            ratio = ratio.clip(0) if column.seen[0] >= 0 else np.ones(len(old))
            shift = np.nan_to_num(new - ratio * old)
            for summaries, added in ((_LEVELS, shift), (_DIFFERENCES, 0 * shift)):
                places = _places(self.spec, column.name, summaries)
                features[:, places] = features[:, places] * ratio[:, None] + added[:, None]
        return features


def _places(spec: FeatureSpec, variable: str, summaries: tuple[str, ...]) -> list[int]:
    series = [channel.name for channel in spec.series].index(variable) * len(spec.summaries)
    known = list(map(str, spec.summaries))
    return [series + known.index(each) for each in summaries if each in known]


def flattened(graph: Graph, names: list[str]) -> tuple[Arcs, Arcs]:
    """The lagged graph without its lags, and its required edges. Feedback has no direction."""
    arcs = np.zeros((len(names), len(names)), bool)
    prior, strongest = np.zeros_like(arcs), []
    for edge in sorted(graph.among(names), key=lambda edge: -abs(edge.strength)):
        strongest.append(arc := (names.index(edge.cause), names.index(edge.effect)))
        arcs[arc] = True
        arcs[arc[::-1]] |= edge.origin == "undirected"
        prior[arc] |= edge.origin == "prior"
    directed = [arc for arc in strongest if not arcs[arc[::-1]]]
    return without_cycles(arcs, directed, np.zeros_like(arcs)), prior


def expected_signs(names: list[str]) -> dict[str, int]:
    """Where the vocabulary knows that only one side is harmful."""
    signs = {"high": 1, "low": -1}
    return {name: signs[harm] for name in names if (harm := describe(name).harm) in signs}
