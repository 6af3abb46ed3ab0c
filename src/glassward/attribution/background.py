"""What the user knows beforehand: tiers, edges, a whole graph, and expected directions."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import numpy as np

from glassward.attribution.sheet import Sheet
from glassward.causal.orientation import Arcs
from glassward.errors import InputError
from glassward.reading.table import open_table
from glassward.reading.text import folded
from glassward.sources.database import connect

Pair = tuple[str, str]
Edges = Iterable[str | Pair]
"""Each as `("cause", "effect")` or `"cause->effect"`."""

_MOST_GRAPH_BYTES = 1 << 20
_HEADERS = (("cause", "effect"), ("source", "target"), ("from", "to"))
_SIGNS = dict.fromkeys(("+", "+1", "1", "up", "raises", "positive"), 1) | dict.fromkeys(
    ("-", "−", "-1", "down", "lowers", "negative"), -1
)


@dataclass(frozen=True)
class Background:
    """Names are spelt as in the table. Those that are not inputs have no bearing."""

    tiers: dict[str, int]
    required: list[Pair]
    forbidden: list[Pair]
    graph: list[Pair] | None
    """An edge that is listed both ways has no direction."""
    expected: dict[str, int]

    def allowed(self, inputs: Sequence[str]) -> Arcs:
        tier = np.array([self.tiers.get(name, np.nan) for name in inputs])
        barred = (tier[:, None] > tier) | as_arcs(self.forbidden, inputs)
        return ~barred & ~np.eye(len(inputs), dtype=bool)

    @property
    def named(self) -> set[str]:
        edges = [*self.required, *(self.graph or ())]
        return {*self.expected, *(end for edge in edges for end in edge)}


def as_arcs(edges: Iterable[Pair], inputs: Sequence[str]) -> Arcs:
    given = set(edges)
    return np.array([[(cause, effect) in given for effect in inputs] for cause in inputs])


def listed(sheet: Sheet, given: str | Iterable[str], role: str) -> list[str]:
    """Columns by name. A text that is no column's name may be several, with commas between."""
    names = [given] if isinstance(given, str) else given
    parts = (part for n in names for part in ([n] if sheet.find(n) else str(n).split(",")))
    return [sheet.require(part, role) for part in parts if part.strip()]


def gather(
    sheet: Sheet,
    tiers: Iterable[str | Iterable[str]],
    required: Edges,
    forbidden: Edges,
    graph: Path | Edges | None,
    expected: Mapping[str, str | int] | Iterable[str],
) -> Background:
    ranks: dict[str, int] = {}
    for rank, tier in enumerate(tiers):
        for name in listed(sheet, tier, "--tier"):
            if ranks.setdefault(name, rank) != rank:
                raise InputError(f"--tier: {name!r} is in two tiers. Keep it in one.")
    must, never = _pairs(sheet, required, "--require"), _pairs(sheet, forbidden, "--forbid")
    whole = None
    if graph is not None:
        if ranks or must or never:
            raise InputError(
                "--graph replaces the search, which --tier, --require and --forbid would guide. "
                "Give one or the other."
            )
        from_file = isinstance(graph, Path)
        edges = _read_graph(graph) if isinstance(graph, Path) else graph
        whole = _pairs(sheet, edges, str(graph) if from_file else "--graph")
        _refuse_cycles([edge for edge in whole if edge[::-1] not in whole], "The graph's edges")
    for cause, effect in must:
        if (cause, effect) in never or ranks.get(cause, -1) > ranks.get(effect, np.inf):
            raise InputError(
                f"--require: {cause} -> {effect} is also ruled out, by --forbid or --tier. "
                "Remove one of the two."
            )
    _refuse_cycles(must, "The required edges")
    return Background(ranks, must, never, whole, _signs(sheet, expected))


def _pairs(sheet: Sheet, edges: Edges, role: str) -> list[Pair]:
    pairs = []
    for edge in [edges] if isinstance(edges, str) else edges:
        ends = re.split(r"\s*(?:->|→)\s*", edge) if isinstance(edge, str) else edge
        if len(ends) != 2:
            raise InputError(f"{role}: got {edge!r}, expected an edge such as 'age->weight'.")
        cause, effect = (sheet.require(end, role) for end in ends)
        if cause == effect:
            raise InputError(f"{role}: {cause} -> {effect} leads to itself. Remove it.")
        pairs.append((cause, effect))
    return pairs


def _refuse_cycles(edges: Iterable[Pair], what: str) -> None:
    if cycle := next(nx.simple_cycles(nx.DiGraph(list(edges))), None):
        start = cycle.index(min(cycle))
        loop = " -> ".join([*cycle[start:], *cycle[: start + 1]])
        raise InputError(f"{what} form a cycle: {loop}. Remove one of them.")


def _signs(sheet: Sheet, expected: Mapping[str, str | int] | Iterable[str]) -> dict[str, int]:
    if isinstance(expected, Mapping):
        pairs = list(expected.items())
    else:
        texts = [expected] if isinstance(expected, str) else expected
        pairs = [text.rpartition("=")[::2] for text in texts]
    signs = {}
    for name, direction in pairs:
        if not name or (sign := _SIGNS.get(str(direction).strip().lower())) is None:
            given = f"{name}={direction}".removeprefix("=")
            raise InputError(f"--expect: got {given!r}, expected such as age=+ or age=-.")
        column = sheet.columns[sheet.require(name, "--expect")]
        if column.nominal and len(column.common) > 2:
            raise InputError(f"--expect: the categories of {name!r} have no order. Leave it out.")
        signs[column.name] = sign
    return signs


def _read_graph(path: Path) -> list[Pair]:
    """A row for each edge, as in `graph.csv`, whose `origin` may say `undirected`."""
    if path.is_file() and path.stat().st_size > _MOST_GRAPH_BYTES:
        raise InputError(f"{path} is over {_MOST_GRAPH_BYTES >> 20} MB, the limit for a graph.")
    for cause, effect in _HEADERS:
        table = open_table([path], cause)
        if table.find(cause) and table.find(effect):
            break
    else:
        raise InputError(f"{path} needs the columns `cause` and `effect`, and a row for each edge.")
    with connect() as db:
        table.load(db, "edges", {"a": cause, "b": effect, "origin": table.find("origin")})
        rows = db.execute("FROM edges").fetchall()
    if any(None in row[:2] for row in rows):
        raise table.fault([cause, effect], None, "an edge lacks one end. Complete or remove it.")
    both_ways = [(b, a) for a, b, origin in rows if folded(origin or "") == "undirected"]
    return [(a, b) for a, b, _ in rows] + both_ways
