"""The graph of a table's inputs: causal-learn's stable PC skeleton, then directions."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from causallearn.utils.cit import CIT
from causallearn.utils.PCUtils.SkeletonDiscovery import skeleton_discovery

from glassward.attribution.columns import Column
from glassward.attribution.independence import NAME
from glassward.attribution.orientations import without_cycles
from glassward.causal.orientation import Arcs, propagate
from glassward.progress import bar

_CLEARLY = 5  # how many times one p-value must exceed another to settle a triple


class _Informed:
    """The test, with background knowledge applied, and how many conditions parted each pair."""

    method = NAME

    def __init__(self, columns: Sequence[Column], allowed: Arcs, required: Arcs, alpha: float):
        self.test = CIT(np.column_stack([c.values for c in columns]), NAME, columns=columns)
        self.possible = (allowed | allowed.T).tolist()
        self.required = (required | required.T).tolist()
        self.alpha = alpha
        self.advance: Callable[[float], None] = lambda amount: None
        self._visited: set[tuple[int, int]] = set()
        self.parted: dict[tuple[int, int], int] = {}

    def __call__(self, x: int, y: int, given: Sequence[int]) -> float:
        if (x, len(given)) not in self._visited:
            self._visited.add((x, len(given)))
            self.advance(1)
        if not self.possible[x][y]:
            return 1.0
        # causal-learn tests on after a pair has parted, and one verdict is enough to remove it.
        if self.required[x][y] or (x, y) in self.parted:
            return 0.0
        if (p := self.test(x, y, given)) > self.alpha:
            self.parted[x, y] = self.parted[y, x] = len(given)
        return p


def discover(columns: Sequence[Column], allowed: Arcs, required: Arcs, alpha: float) -> Arcs:
    """`allowed` and `required` are [cause, effect]. The result's directed edges have no cycle."""
    informed = _Informed(columns, allowed, required, alpha)
    # Each further condition multiplies the tests, which only a narrow table can afford.
    depth = 5 if len(columns) <= 15 else 3 if len(columns) <= 70 else 2
    with bar("testing independence", (depth + 1) * len(columns)) as informed.advance:
        no_rows = np.empty((0, len(columns)))
        found = skeleton_discovery(
            no_rows, alpha, informed, stable=True, show_progress=False, max_k=depth
        )
    arcs = (found.G.graph != 0) & allowed & ~required.T
    heads, unsure = _judge_triples(arcs, informed, depth)
    heads &= arcs & arcs.T
    contested = heads & heads.T
    arcs = propagate(arcs & ~(heads & ~contested).T, contested, unsure)
    directed = arcs & ~arcs.T
    fixed = directed & (required | ~allowed.T)

    def weight(arc: tuple[int, int]) -> tuple[bool, float]:
        pair = np.array([columns[node].filled for node in arc])
        return not fixed[arc], -abs(float(np.corrcoef(pair).flat[1]))

    learned = sorted(((a, b) for a, b in np.argwhere(directed & ~required).tolist()), key=weight)
    arcs = without_cycles(arcs, learned, required)
    # An edge that closes a cycle, and may not be turned round, has to go.
    barred = arcs & ~allowed
    return arcs & ~(barred | barred.T)


def _judge_triples(arcs: Arcs, informed: _Informed, depth: int) -> tuple[Arcs, Arcs]:
    """Edges that point into a collider, and the ends of the triples that may or may not be one.

    The middle of an unshielded triple is a collider if its ends part clearly better without it.
    Judging all parting sets, and not the first one found, frees the result of the columns' order.
    """
    linked, heads, unsure = arcs | arcs.T, np.zeros_like(arcs), np.zeros_like(arcs)
    for a, b in combinations(range(len(arcs)), 2):
        middles = np.flatnonzero(arcs[a] & arcs[b]).tolist()
        if linked[a, b] or not middles:
            continue
        sets = {
            given
            for end in (a, b)
            for size in range(min(informed.parted.get((a, b), 0) + 1, depth) + 1)
            for given in combinations(np.flatnonzero(arcs[:, end]).tolist(), size)
        }
        p = {given: informed.test(a, b, given) for given in sets}
        for middle in middles:
            within = max((p[given] for given in sets if middle in given), default=0)
            without = max(p[given] for given in sets if middle not in given)
            parted = [each > informed.alpha for each in (within, without)]
            clear = sum(parted) == 1 or max(within, without) > _CLEARLY * min(within, without)
            if clear and without > within:
                heads[[a, b], middle] = True
            unsure[a, b] = unsure[b, a] = unsure[a, b] or not clear
    return heads, unsure
