"""Partly directed graphs, held as matrices of arcs.

`arcs[a, b]` alone means a → b. With `arcs[b, a]` as well, the edge has no direction.
"""

import numpy as np
from numpy.typing import NDArray

Arcs = NDArray[np.bool_]


def reaches(arcs: Arcs, start: int, goal: int) -> bool:
    """Whether some path along `arcs` leads from `start` to `goal`."""
    seen = frontier = arcs[start]
    while frontier.any() and not seen[goal]:
        frontier = arcs[frontier].any(axis=0) & ~seen
        seen = seen | frontier
    return bool(seen[goal])


def propagate(arcs: Arcs, contested: Arcs | None = None, unsure: Arcs | None = None) -> Arcs:
    """Direct each edge whose reverse would make a cycle or a new collider (Meek's four rules).

    causal-learn's version lacks the fourth rule, which background knowledge needs. Edges that
    are `contested`, or that the rules would direct both ways, stay as they are. Nothing
    is inferred from an `unsure` pair, whose common neighbour may be a collider after all.
    """
    arcs = arcs.copy()
    apart = ~(arcs | arcs.T | np.eye(len(arcs), dtype=bool))
    if unsure is not None:
        apart &= ~unsure
    while True:
        directed, undirected = arcs & ~arcs.T, arcs & arcs.T
        open_ = undirected if contested is None else undirected & ~contested
        forced = np.zeros_like(arcs)
        for a, b in np.argwhere(open_):
            into_b = directed[:, b]
            sides = undirected[a] & into_b
            forced[a, b] = (
                (directed[:, a] & apart[b]).any()
                or reaches(directed, a, b)
                or apart[sides][:, sides].any()
                or directed[undirected[a] & apart[b]][:, into_b & (arcs[a] | arcs[:, a])].any()
            )
        forced &= ~forced.T
        if not forced.any():
            return arcs
        arcs &= ~forced.T
