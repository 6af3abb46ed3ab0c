"""A learned causal graph: the result that later stages read."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

Origin = Literal["data", "prior", "undirected"]


@dataclass(frozen=True)
class Edge:
    """`cause`, `lag_hours` earlier, acts on `effect`.

    An `undirected` edge is a same-block link whose direction the data leave open. It is listed
    once, with its ends in alphabetical order.
    """

    cause: str
    effect: str
    lag_hours: int
    strength: float  # partial correlation, given the effect's other causes and its own past
    stability: float  # the share of patient bootstraps that found it
    origin: Origin


@dataclass(frozen=True)
class Graph:
    """Edges between `variables`, and the reason why each other variable was left out.

    >>> graph = Graph(("map", "lactate"), (Edge("map", "lactate", 6, -0.3, 1.0, "data"),))
    >>> graph.adjacency().tolist(), graph.node_strength().tolist()
    ([[0.0, -0.3], [0.0, 0.0]], [0.5, 0.5])
    """

    variables: tuple[str, ...]
    edges: tuple[Edge, ...]
    left_out: dict[str, str] = field(default_factory=dict)
    replicates: tuple[tuple[float, ...], ...] = field(default=(), repr=False)

    def adjacency(self) -> NDArray[np.float64]:
        """Signed strengths as [cause, effect], summed over lags.

        An undirected edge gives half of its strength to each direction.
        """
        matrix = np.zeros((len(self.variables), len(self.variables)))
        for edge in self.edges:
            cause, effect = map(self.variables.index, (edge.cause, edge.effect))
            backwards = edge.strength / 2 if edge.origin == "undirected" else 0
            matrix[cause, effect] += edge.strength - backwards
            matrix[effect, cause] += backwards
        return matrix

    def among(self, variables: Iterable[str]) -> list[Edge]:
        """The edges with both ends in `variables`."""
        ends = set(variables)
        return [edge for edge in self.edges if edge.cause in ends and edge.effect in ends]

    def node_strength(self) -> NDArray[np.float64]:
        """Each variable's share of all |strength|, in and out; zeros if there are no edges."""
        totals = np.zeros(len(self.variables))
        for edge in self.edges:
            for name in (edge.cause, edge.effect):
                totals[self.variables.index(name)] += abs(edge.strength)
        return totals / (totals.sum() or 1)

    @property
    def replicate_node_strengths(self) -> NDArray[np.float64]:
        """`node_strength` in each patient bootstrap, as [bootstrap, variable]."""
        return np.array(self.replicates).reshape(len(self.replicates), len(self.variables))

    def shuffled(self, seed: int) -> Graph:
        """The same shape, with no variable in its own place."""
        names = [
            self.variables[i] for i in np.random.default_rng(seed).permutation(len(self.variables))
        ]
        other = dict(zip(names, names[1:] + names[:1], strict=True))
        edges = (replace(e, cause=other[e.cause], effect=other[e.effect]) for e in self.edges)
        return replace(self, edges=tuple(edges), replicates=())

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1, allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        saved = json.loads(text)
        return cls(
            variables=tuple(saved["variables"]),
            edges=tuple(Edge(**edge) for edge in saved["edges"]),
            left_out=saved["left_out"],
            replicates=tuple(map(tuple, saved["replicates"])),
        )
