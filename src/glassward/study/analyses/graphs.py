"""How far the graph depends on its variables, and how far the student follows the teacher on it."""

from collections.abc import Iterator

import numpy as np

from glassward.causal.graph import Edge, Graph
from glassward.evaluation.analysis import Analysis, Row
from glassward.evaluation.consistency import shares_of
from glassward.study.resume import Run
from glassward.study.stages import evaluation, graph
from glassward.study.stages.graph import GRAPH

_SIZES = (10, 12, 15)
_TOP = 20


def _strongest(found: Graph, among: set[str]) -> list[Edge]:
    return sorted(found.among(among), key=lambda edge: -abs(edge.strength))[:_TOP]


def agreement(main: Graph, other: Graph) -> Row:
    """Over the variables that both graphs have."""
    shared = sorted({*main.variables} & {*other.variables})
    tops, cells = [], []
    for each in (main, other):
        tops.append({(e.cause, e.effect, e.lag_hours) for e in _strongest(each, set(shared))})
        places = np.array([each.variables.index(name) for name in shared], np.int64)
        cells.append(each.adjacency()[np.ix_(places, places)][~np.eye(len(shared), dtype=bool)])
    varied = all(each.any() for each in cells)
    return {
        "variables": len(other.variables),
        "edges": len(other.edges),
        "top_edge_overlap": len(tops[0] & tops[1]) / len(tops[0]) if tops[0] else np.nan,
        "adjacency_correlation": float(np.corrcoef(cells[0], cells[1])[0, 1]) if varied else np.nan,
    }


def stability(run: Run) -> Iterator[Analysis]:
    if run.study.analyses != "all":
        return
    main, rows = graph.result(run), []
    for size in _SIZES:
        changes = {"graph.variables": list(main.variables[:size]), "graph.max_variables": size}
        rows.append(agreement(main, graph.result(run.variant(changes, GRAPH))))
    yield Analysis(
        "graph-stability",
        "Stability of the graph over its variables",
        f"The graph is learned again on fewer or more variables than its {len(main.variables)}. "
        f"Among shared variables, overlap is the share of its {_TOP} strongest edges that are also "
        "among the other's.",
        rows,
    )


def alignment(run: Run) -> Iterator[Analysis]:
    if run.study.analyses != "all":
        return
    learned, importance = graph.result(run), evaluation.result(run).importance
    shares = [shares_of(importance[name], learned.variables) for name in ("network", "student")]
    rows: list[Row] = []
    for edge in _strongest(learned, set(learned.variables)):
        ends = [learned.variables.index(name) for name in (edge.cause, edge.effect)]
        taught, used = (float(each[ends].sum()) for each in shares)
        rows.append(
            {"cause": edge.cause, "effect": edge.effect, "lag_hours": edge.lag_hours}
            | {"teacher": taught, "student": used, "aligned": taught / 2 <= used <= 2 * taught}
        )
    yield Analysis(
        "alignment",
        "Teacher and student on the strongest edges",
        "The share of the graph variables' importance at an edge's two ends: integrated gradients "
        "for the teacher's network, gain for the student. They are within a factor of two for "
        f"{sum(bool(row['aligned']) for row in rows)} of {len(rows)} edges.",
        rows,
    )
