"""From a model, its inputs and their graph to every effect, with its checks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from glassward.attribution import checks
from glassward.attribution.checks import Check, Spread
from glassward.attribution.columns import Column
from glassward.attribution.linear import Linear
from glassward.attribution.orientations import Orientation, kind_of, orientations
from glassward.attribution.results import Audit, CurvePoint, Estimate, Link, PathPart, Unit
from glassward.attribution.settings import AuditSettings
from glassward.attribution.simulation import Model, Simulated, Simulator
from glassward.attribution.taylor import taylor_effect
from glassward.causal.orientation import Arcs
from glassward.progress import bar

REMAINDER = "other paths and interactions"


def audit(
    columns: Sequence[Column],
    model: Model,
    arcs: Arcs,
    *,
    prior: Arcs,
    expected: Mapping[str, int],
    settings: AuditSettings,
    seed: int,
    spread: Spread,
) -> Audit:
    """`prior` marks the edges that were given and not learned. `expected` holds signs."""
    simulator = Simulator(columns, model, settings.draws, seed)
    table, rows = simulator.table, np.arange(len(simulator.table))
    usual = np.where(np.isnan(table), np.nan, [column.usual for column in columns])
    outputs = model(table, rows), model(usual, rows)
    ways = [orientations(arcs, unit) for unit in range(len(columns))]
    simulated, planned = [], list[Check]()
    with bar("intervening", len(columns)) as advance:
        for own in ways:
            simulated.append(found := simulator.simulate(own))
            for way, effect, margin in zip(own, found.effects, found.margins, strict=True):
                result = float(effect), float(margin)
                planned += checks.unit_checks(
                    columns, way, found.contrast, result, outputs, settings
                )
            advance(1)

    links = []
    for cause, effect in np.argwhere(arcs & ~np.tril(arcs.T)).tolist():
        edge = checks.edge_check(columns, arcs, cause, effect, simulated[cause].contrast)
        assert isinstance(edge.estimator, Linear)
        origin = (
            "undirected" if arcs[effect, cause] else "prior" if prior[cause, effect] else "data"
        )
        strength = edge.estimator.sensitivity(edge.sample).correlation
        links.append(Link(columns[cause].name, columns[effect].name, strength, origin))
        planned.append(edge)

    replicates, concluded = checks.replicate_all(planned, settings, seed, spread), []
    with bar("estimating", len(planned)) as advance:
        for check, values in zip(planned, replicates, strict=True):
            concluded.append(checks.conclude(check, values, seed))
            advance(1)
    estimates = [estimate for estimate, _, _ in concluded]

    units, curves, paths = [], list[CurvePoint](), list[PathPart]()
    for column, own, found in zip(columns, ways, simulated, strict=True):
        curves += _curve(column, found)
        paths += _paths(columns, column, found)
        taylor = None
        if settings.taylor:
            taylor = float(np.mean([taylor_effect(simulator, w, found.contrast) for w in own]))
        if settings.headline == "learner":
            found = _as_learned(columns, own, found, estimates)
        units.append(_unit(column, arcs, own, found, expected.get(column.name, 0), taylor))
    return Audit(
        rows=len(rows),
        units=sorted(units, key=lambda unit: -abs(unit.effect)),
        curves=curves,
        paths=paths,
        graph=links,
        estimates=estimates,
        refutations=[each for _, refutations, _ in concluded for each in refutations],
        bins=[each for _, _, points in concluded for each in points],
        categorical=[column.name for column in columns if column.labels],
    )


def _unit(
    column: Column,
    arcs: Arcs,
    ways: Sequence[Orientation],
    found: Simulated,
    sign: int,
    taylor: float | None,
) -> Unit:
    effects = found.effects
    # Any one orientation may be the true one, so the interval spans them all.
    low, high = float(min(effects - found.margins)), float(max(effects + found.margins))
    learned = (low > 0) - (high < 0)
    return Unit(
        column.name,
        kind_of(arcs, ways[0].unit),
        effect=float(effects.mean()),
        low=low,
        high=high,
        from_value=column.show(found.contrast[0]),
        to_value=column.show(found.contrast[1]),
        direct=found.direct,
        orientations=len(ways),
        least=float(effects.min()),
        most=float(effects.max()),
        expected={1: "raises", -1: "lowers", 0: ""}[sign],
        verdict={1: "agrees", -1: "contradicts", 0: "unclear"}[sign * learned] if sign else "",
        taylor=taylor,
        taylor_error=None if taylor is None else taylor - float(effects.mean()),
    )


def _as_learned(
    columns: Sequence[Column],
    ways: Sequence[Orientation],
    found: Simulated,
    estimates: Sequence[Estimate],
) -> Simulated:
    """With the learner's estimate for each orientation that has one."""
    effects, margins = found.effects.copy(), found.margins.copy()
    for at, way in enumerate(ways):
        key = columns[way.unit].name, checks.names(columns, way.parents(way.unit))
        own = (e for e in estimates if (e.variable, e.parents) == key and e.estimator != "linear")
        if learned := next(own, None):
            effects[at], margins[at] = learned.effect, learned.high - learned.effect
    return replace(found, effects=effects, margins=margins)


def _curve(column: Column, found: Simulated) -> Iterator[CurvePoint]:
    for value, outputs, direct in zip(
        column.probes, found.curves.T, found.direct_curve, strict=True
    ):
        numbers = outputs.mean(), direct, outputs.min(), outputs.max()
        yield CurvePoint(column.name, column.show(value), *map(float, numbers))


def _paths(columns: Sequence[Column], column: Column, found: Simulated) -> Iterator[PathPart]:
    for path, effect in found.paths.items():
        through = " → ".join(columns[node].name for node in path[1:])
        yield PathPart(column.name, f"through {through}" if through else "direct", effect)
    if found.paths:
        rest = float(found.effects.mean()) - sum(found.paths.values())
        yield PathPart(column.name, REMAINDER, rest)
