"""An attribution's tables and sentences, for the report and the terminal."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from glassward.attribution.results import OUTPUT, Audit, Estimate, Score, Unit

Table = tuple[list[str], list[list[str]]]


def number(value: float | None, like: float | None = None) -> str:
    """Signed, with the decimals that give `like` three digits.

    >>> number(-0.12345), number(0.0004, like=0.2), number(1234.5)
    ('−0.123', '+0.000', '+1,234')
    """
    if value is None or math.isnan(value):
        return ""
    size = abs(value if like is None else like)
    decimals = min(max(2 - math.floor(math.log10(size or 1)), 0), 9)
    return f"{value:+z,.{decimals}f}".replace("-", "−")


def interval(row: Unit | Estimate, like: float | None = None) -> str:
    like = like or max(abs(row.low), abs(row.high))
    return f"{number(row.effect, like)} ({number(row.low, like)} to {number(row.high, like)})"


def _scale(found: Audit) -> float:
    """The size to which all effects are rounded: the largest, unless it dwarfs the rest."""
    sizes = [abs(unit.effect) for unit in found.units]
    return max(min(sizes[0], 10 * sizes[len(sizes) // 2]), sizes[0] / 100)


def _tally(found: Audit, key: tuple[str, ...]) -> str:
    own = [
        r
        for r in found.refutations
        if (r.variable, r.outcome, r.parents, r.estimator)[: len(key)] == key
    ]
    failed = sorted({r.refuter.replace("_", " ") for r in own if not r.passed})
    return f"fails {', '.join(failed)}" if failed else "passes"


def effects(found: Audit) -> Table:
    like, doubted = _scale(found), {e.variable for e in found.estimates if e.agrees is False}
    columns = {
        "input": lambda u: u.variable,
        "kind": lambda u: u.kind,
        "change": lambda u: f"{u.from_value} → {u.to_value}",
        "effect (95% interval)": lambda u: interval(u, like),
        "alone": lambda u: number(u.direct, like),
        "over orientations": lambda u: (
            f"{number(u.least, like)} to {number(u.most, like)}" * (u.orientations > 1)
        ),
        "Taylor's error": lambda u: number(u.taylor_error, like),
        "expected": lambda u: f"{u.expected}: {u.verdict}" * bool(u.expected),
        "refuters": lambda u: _tally(found, (u.variable, OUTPUT)),
        "cross-check": lambda u: "differs" if u.variable in doubted else "agrees",
    }
    filled = {title: cell for title, cell in columns.items() if any(map(cell, found.units))}
    return list(filled), [[cell(unit) for cell in filled.values()] for unit in found.units]


def paths(found: Audit) -> Table:
    like, rows = _scale(found), []
    for unit in found.units:
        own = [part for part in found.paths if part.variable == unit.variable]
        rows += [
            [unit.variable * (at == 0), part.path, number(part.effect, like)]
            for at, part in enumerate(own)
            if at == 0 or abs(part.effect) > like / 200
        ]
    return ["input", "path", "part of the effect"], rows


def estimates(found: Audit) -> Table:
    like = _scale(found)
    header = ["input", "parents", "estimator", "effect (95% interval)", "simulated", "R-score"]
    return [*header, "robustness", "bias bound", "refuters"], [
        [
            *(e.variable, e.parents, e.estimator.replace("_", " "), interval(e, like)),
            number(e.simulated, like) + ("" if e.agrees else ", differs"),
            number(e.r_score, 1),
            "" if e.robustness is None else f"{e.robustness:.0%}",
            number(e.bias_bound, like).replace("+", "±"),
            _tally(found, (e.variable, e.outcome, e.parents, e.estimator)),
        ]
        for e in found.estimates
        if e.outcome == OUTPUT
    ]


def edges(found: Audit) -> Table:
    slopes = {(e.variable, e.outcome): e for e in found.estimates}
    header = ["cause", "effect", "origin", "strength", "slope over the cause's change"]
    return [*header, "robustness", "refuters"], [
        [
            *(link.cause, link.effect, link.origin, number(link.strength, 1)),
            interval(slope := slopes[link.cause, link.effect]),
            f"{slope.robustness:.0%}",
            _tally(found, (link.cause, link.effect)),
        ]
        for link in found.graph
    ]


def refuters(found: Audit) -> Table:
    """Each refuter's passes, among the estimates of each sort."""
    names = list(dict.fromkeys(r.refuter for r in found.refutations))
    sorts: dict[tuple[str, int], Counter[tuple[str, bool]]] = {}
    for r in found.refutations:
        sort = "edges" if r.outcome != OUTPUT else f"effects, {r.estimator.partition('_')[0]}"
        sorts.setdefault((sort, r.replicates), Counter())[r.refuter, r.passed] += 1
    return ["estimates", "replicates", *(name.replace("_", " ") for name in names)], [
        [sort, f"{count:,}", *(f"{n[r, True]} of {n[r, True] + n[r, False]}" for r in names)]
        for (sort, count), n in sorted(sorts.items())
    ]


def failures(found: Audit) -> Table:
    return ["input", "on", "estimator", "refuter", "estimate", "replicates' mean", "p"], [
        [
            *(r.variable, r.outcome, r.estimator.replace("_", " "), r.refuter.replace("_", " ")),
            *(number(r.estimate), number(r.new_effect), f"{r.p:.3f}"),
        ]
        for r in found.failures
    ]


def scores(measured: Sequence[Score]) -> Table:
    return ["model", *dict.fromkeys(each.metric for each in measured)], [
        [model.replace("_", " "), *(f"{each.value:.3f} ± {each.sd:.3f}" for each in own)]
        for model, own in groupby(measured, lambda each: each.model)
    ]


def findings(found: Audit) -> list[str]:
    failed, tried = len(found.failures), len(found.refutations)
    said = [
        f"{failed} of {tried:,} refutations fail." if failed else f"All {tried:,} refutations pass."
    ]
    if doubted := list(dict.fromkeys(e.variable for e in found.estimates if e.agrees is False)):
        said.append(f"The cross-check differs from the simulation for {', '.join(doubted)}.")
    if wrong := ", ".join(unit.variable for unit in found.contradictions):
        said.append(f"The model contradicts the expected direction of {wrong}.")
    elif any(unit.expected for unit in found.units):
        said.append("No expected direction is contradicted.")
    return said
