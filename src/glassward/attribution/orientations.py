"""The ways in which a partly directed graph may run around one input. See `causal.orientation`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

import networkx as nx
import numpy as np

from glassward.attribution.results import Kind
from glassward.causal.orientation import Arcs, reaches

MOST_ORIENTATIONS = 16


@dataclass(frozen=True, eq=False)
class Orientation:
    """A graph with every edge directed, as seen from `unit`."""

    dag: nx.DiGraph
    unit: int

    def parents(self, node: int) -> tuple[int, ...]:
        return tuple(sorted(self.dag.predecessors(node)))

    @cached_property
    def descendants(self) -> list[int]:
        """Each after its parents."""
        below = self.dag.subgraph(nx.descendants(self.dag, self.unit))
        return list(nx.lexicographical_topological_sort(below))

    def paths(self) -> Iterator[tuple[int, ...]]:
        """From the unit to each descendant, shortest first."""
        paths: list[tuple[int, ...]] = [(self.unit,)]
        while paths := [(*path, child) for path in paths for child in sorted(self.dag[path[-1]])]:
            yield from paths


def kind_of(arcs: Arcs, unit: int) -> Kind:
    """An undirected edge may be a parent, so it makes both of its ends confounded."""
    return "confounded" if arcs[:, unit].any() else "pure" if arcs[unit].any() else "isolated"


def orientations(arcs: Arcs, unit: int) -> list[Orientation]:
    """One for each set of parents that `unit` may have, since its effect depends on no more."""
    open_ = np.flatnonzero(arcs[unit] & arcs[:, unit]).tolist()
    linked, found = arcs | arcs.T, []
    # Two new parents that are not neighbours would be a collider, which the search would have seen.
    cliques = nx.enumerate_all_cliques(nx.from_numpy_array(linked).subgraph(open_))
    for parents in [list[int](), *islice(cliques, 2000)]:
        settled = arcs.copy()
        for other in open_:
            settled[(unit, other) if other in parents else (other, unit)] = False
        if not reaches(settled & ~settled.T, unit, unit):
            found.append((len(parents), sorted(parents), settled))
    if not found:  # the directed edges leave no way but a new collider
        return [Orientation(_completed(arcs), unit)]
    found.sort(key=lambda each: each[:2])
    spread = np.unique(np.linspace(0, len(found) - 1, MOST_ORIENTATIONS).round().astype(int))
    return [Orientation(_completed(found[at][2]), unit) for at in spread]


def without_cycles(arcs: Arcs, by_weight: Iterable[tuple[int, int]], fixed: Arcs) -> Arcs:
    """Take directed edges in turn. One that would close a cycle loses its direction."""
    arcs, accepted = arcs.copy(), fixed.copy()
    for cause, effect in by_weight:
        if reaches(accepted, effect, cause):
            arcs[effect, cause] = True
        else:
            accepted[cause, effect] = True
    return arcs


def _completed(arcs: Arcs) -> nx.DiGraph:
    """Peel off nodes with no children, first those that make no new collider (Dor and Tarsi)."""
    dag, left = nx.empty_graph(len(arcs), nx.DiGraph), arcs.copy()
    linked = arcs | arcs.T

    def new_colliders(node: int) -> int:
        pairs = combinations(np.flatnonzero(left[:, node]), 2)
        return sum(not linked[a, b] and bool(left[node, a] or left[node, b]) for a, b in pairs)

    while left.any():
        sinks = np.flatnonzero(left.any(axis=0) & ~(left & ~left.T).any(axis=1)).tolist()
        sink = next((n for n in sinks if not new_colliders(n)), sinks[0])
        dag.add_edges_from((parent, sink) for parent in np.flatnonzero(left[:, sink]).tolist())
        left[sink] = left[:, sink] = False
    return dag
