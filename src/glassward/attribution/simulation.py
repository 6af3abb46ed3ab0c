"""Interventions by simulation: set an input, let its descendants follow, and ask the model."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from math import comb

import numpy as np
from scipy.special import stdtrit

from glassward.attribution.columns import Column, Floats, Rows
from glassward.attribution.mechanisms import Mechanism, World
from glassward.attribution.orientations import Orientation
from glassward.attribution.randomness import stream

Model = Callable[[Floats, Rows], Floats]
"""Outputs for `(row, input)` values. It is told which rows of the table they were made from."""

MOST_PATHS = 12
_ROWS_AT_ONCE = 20_000
_REDRAWN_ROWS = 400


@dataclass(frozen=True, eq=False)
class Simulated:
    """One input's interventions. Arrays are over its orientations, then over its probes."""

    contrast: tuple[float, float]
    curves: Floats
    direct_curve: Floats
    direct: float
    effects: Floats
    margins: Floats
    """Half the width of each effect's 95% interval."""
    paths: dict[tuple[int, ...], float]
    """The mean over the orientations. The unit alone stands for the direct path."""


class Simulator:
    def __init__(self, columns: Sequence[Column], model: Model, draws: int, seed: int) -> None:
        self.columns, self.model = columns, model
        self.table = np.column_stack([column.values for column in columns])
        random = stream(seed, "simulation")
        self._multipliers = random.standard_normal((draws, len(self.table)))
        self._shuffled = random.permutation(len(self.table))
        self._mechanism = cache(partial(Mechanism, columns, multipliers=self._multipliers))

    def simulate(self, ways: Sequence[Orientation]) -> Simulated:
        """Averages are over the rows in which the input was measured."""
        unit = ways[0].unit
        column = self.columns[unit]
        rows, probes = np.flatnonzero(column.measured), column.probes
        alone = self.ask({unit: probes[:, None]}, rows)
        outputs = np.array(
            [self.ask(self.carry(w, probes, rows), rows) if w.descendants else alone for w in ways]
        )
        curves, pairs = outputs.mean(axis=2), 1
        start, end = np.searchsorted(probes, column.contrast)
        if column.nominal and len(probes) > 2:
            ranked = np.argsort(curves.mean(axis=0), kind="stable")
            # The most different pair is chosen after the fact, so the interval covers every pair.
            start, end, pairs = ranked[0], ranked[-1], comb(len(probes), 2)
        contrast = probes[[start, end]]
        changes = outputs[:, end] - outputs[:, start]
        variances = changes.var(axis=1) / len(rows) + [self._doubt(w, contrast) for w in ways]
        paths: dict[tuple[int, ...], float] = defaultdict(float)
        for way in ways if any(way.descendants for way in ways) else ():
            for path, effect in self._paths(way, contrast, rows).items():
                paths[path] += effect / len(ways)
        return Simulated(
            (float(contrast[0]), float(contrast[1])),
            curves,
            alone.mean(axis=1),
            float(np.mean(alone[end] - alone[start])),
            changes.mean(axis=1),
            stdtrit(len(self._multipliers), 1 - 0.025 / pairs) * np.sqrt(variances),
            paths,
        )

    def carry(self, way: Orientation, values: Floats, rows: Rows, redrawn: bool = False) -> World:
        """A scenario for each of the unit's `values`."""
        world = {way.unit: values[:, None]}
        for node in way.descendants:
            world[node] = self._mechanism(node, way.parents(node)).respond(world, rows, redrawn)
        return world

    def inputs(self, world: World, rows: Rows) -> Floats:
        """`(scenario, row, input)`. What was not measured stays hidden from the model."""
        scenarios = max(map(len, world.values()))
        inputs = np.repeat(self.table[rows][None], scenarios, axis=0)
        for node, values in world.items():
            inputs[..., node] = np.where(self.columns[node].measured[rows], values, np.nan)
        return inputs

    def ask(self, world: World, rows: Rows) -> Floats:
        """The model's `(scenario, row)` outputs."""
        scenarios, step = max(map(len, world.values())), max(1, _ROWS_AT_ONCE // len(rows))
        answers = []
        for start in range(0, scenarios, step):
            inputs = self.inputs({n: v[start : start + step] for n, v in world.items()}, rows)
            answers.append(self.model(np.concatenate(inputs), np.tile(rows, len(inputs))))
        return np.concatenate(answers).reshape(scenarios, len(rows))

    def _doubt(self, way: Orientation, contrast: Floats) -> float:
        """The variance that comes of having estimated the mechanisms and the quartiles."""
        column = self.columns[way.unit]
        rows = self._shuffled[column.measured[self._shuffled]]
        multipliers, ends = self._multipliers[:, rows], []
        quartiles = not column.discrete and np.array_equal(contrast, column.quantile([0.25, 0.75]))
        if not (quartiles or way.descendants):
            return 0.0
        for share, value in zip((0.25, 0.75), contrast, strict=True):
            below = column.values[rows] <= value
            shares = share - multipliers @ (below - below.mean()) / len(rows)
            ends.append(column.quantile(shares.clip(0, 1)) if quartiles else shares * 0 + value)
        # Each draw is compared with the fit on the same rows, so a part of them is enough.
        rows = rows[: max(_REDRAWN_ROWS, len(rows) // 5)]
        start, end = (self.ask(self.carry(way, values, rows, True), rows) for values in ends)
        fitted = np.diff(self.ask(self.carry(way, contrast, rows), rows).mean(axis=1))
        return float(np.mean(((end - start).mean(axis=1) - fitted) ** 2))

    def _paths(
        self, way: Orientation, contrast: Floats, rows: Rows
    ) -> dict[tuple[int, ...], float]:
        """From the lower value, let the change reach the model along one path at a time."""
        start = self.carry(way, contrast[:1], rows)
        reached: dict[tuple[int, ...], Floats] = {(way.unit,): contrast[1:, None]}
        for path in islice(way.paths(), MOST_PATHS):
            mechanism = self._mechanism(path[-1], way.parents(path[-1]))
            reached[path] = mechanism.respond({**start, path[-2]: reached[path[:-1]]}, rows)
        base = self.ask(start, rows).mean()
        return {
            path: float(self.ask({**start, path[-1]: values}, rows).mean() - base)
            for path, values in reached.items()
        }
