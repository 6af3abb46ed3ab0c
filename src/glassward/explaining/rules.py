"""The trees' paths as rules, with their held-out figures and their subgraphs (eq 21-22)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassward.causal.graph import Graph
from glassward.evaluation.rates import GROUPS, rate
from glassward.explaining.paths import Bounds, Path, Paths
from glassward.explaining.wording import Phrase, edge_words, path_words
from glassward.limits import SMALLEST_COUNT

_SAME_ROWS = 0.9
"""Rules are near-duplicates from this share of shared rows on, among those that either selects."""


@dataclass(frozen=True)
class Rule:
    rule: str
    log_odds: float
    """What it adds to the risk, over all the paths that were folded into it."""
    coverage: float
    precision: float
    lift: float
    window_hours: int | None
    subgraph: str
    score: float
    coverage_low: float
    coverage_high: float
    precision_low: float
    precision_high: float
    lift_low: float
    lift_high: float
    paths: int
    importance: float
    """The standard deviation of what it adds."""


@dataclass(frozen=True)
class Folded:
    path: Path
    log_odds: float
    paths: int


def _selections(paths: Iterable[Path], x: NDArray[np.float32]) -> Iterator[NDArray[np.uint8]]:
    """The rows that each path selects, eight to a byte."""
    columns, known = np.ascontiguousarray(x.T), dict[Bounds, NDArray[np.uint8]]()
    for path in paths:
        for bounds in (each for each in path if each not in known):
            known[bounds] = np.packbits(bounds.holds(columns[bounds.feature]))
        yield np.bitwise_and.reduce([known[bounds] for bounds in path])


def fold(paths: Paths, x: NDArray[np.float32], variables: Sequence[str]) -> list[Folded]:
    """Join the paths that push one way, on the same variables, and select nearly the same rows.

    The path with the largest leaf speaks for its group.
    """
    leaves = np.argsort(-np.abs(paths.log_odds), kind="stable").tolist()
    listed = [(path, float(paths.log_odds[leaf])) for leaf in leaves if (path := paths[leaf])]
    kinds: dict[Any, list[tuple[Path, NDArray[np.uint8], list[float]]]] = defaultdict(list)
    for (path, value), rows in zip(listed, _selections((p for p, _ in listed), x), strict=True):
        kind = kinds[value > 0, frozenset(variables[bounds.feature] for bounds in path)]
        for other, theirs, values in kind:
            both, either = (np.bitwise_count(each).sum() for each in (rows & theirs, rows | theirs))
            if both > _SAME_ROWS * either or set(path) == set(other):
                values.append(value)
                break
        else:
            kind.append((path, rows, [value]))
    return [Folded(p, sum(values), len(values)) for kind in kinds.values() for p, _, values in kind]


def count_matches(
    paths: Sequence[Path], x: NDArray[np.float32], label: NDArray[Any], group: NDArray[np.int64]
) -> NDArray[np.int64]:
    """`(path, 2, group)`: the rows that each path selects, and the events among them.

    A last entry counts all rows.
    """
    # Each group starts on a byte of its own, so that its count is a sum over bytes.
    widths = np.bincount(group, minlength=GROUPS) // 8 + 1
    starts, order = np.cumsum(widths) - widths, np.argsort(group, kind="stable")
    ranked = group[order]
    place = 8 * starts[ranked] + np.arange(len(x)) - np.searchsorted(ranked, ranked)
    spaced = np.zeros((8 * widths.sum(), x.shape[1]), np.float32)
    wanted = np.zeros((2, len(spaced)), bool)
    spaced[place], wanted[0, place], wanted[1, place] = x[order], True, label[order] == 1
    masks = np.packbits(wanted, axis=1)
    selections = (*_selections(paths, spaced), masks[0])
    return np.array(
        [
            np.add.reduceat(np.bitwise_count(rows & masks), starts, 1, np.int64)
            for rows in selections
        ]
    )


def describe_rules(
    folded: Sequence[Folded], counts: NDArray[np.int64], words: Sequence[Phrase], graph: Graph
) -> list[Rule]:
    """The rules, most important first. That order does not look at the held-out labels."""
    (rows, events), (all_rows, all_events) = counts[:-1].swapaxes(0, 1), counts[-1]
    figures = {
        "coverage": rate(rows, all_rows),
        "precision": rate(events, rows),
        "lift": rate(events, rows, over=(all_events, all_rows)),
    }
    # Rows in ten groups are of at least ten patients.
    few = np.count_nonzero(rows, axis=1) < SMALLEST_COUNT
    columns = {
        f"{name}{end}": np.where(few, np.nan, values).tolist()
        for name, found in figures.items()
        for end, values in zip(("", "_low", "_high"), found, strict=True)
    }
    rules = []
    for index, each in enumerate(folded):
        own = {name: values[index] for name, values in columns.items()}
        used = [words[bounds.feature] for bounds in each.path]
        edges = graph.among(phrase.variable for phrase in used)
        coverage = own["coverage"]
        accuracy = own["precision"] if each.log_odds > 0 else 1 - own["precision"]
        rules.append(
            Rule(
                rule=path_words(each.path, words),
                log_odds=each.log_odds,
                window_hours=max((phrase.window_hours or 0 for phrase in used), default=0) or None,
                subgraph="; ".join(map(edge_words, edges)),
                score=coverage * accuracy * prod(1 + abs(edge.strength) for edge in edges),
                paths=each.paths,
                importance=abs(each.log_odds) * (coverage * (1 - coverage)) ** 0.5,
                **own,
            )
        )
    return sorted(rules, key=lambda rule: -np.nan_to_num(rule.importance))
