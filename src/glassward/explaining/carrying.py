"""A change to some variables of a stay, carried along the graph to the variables downstream."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from glassward.causal.graph import Graph
from glassward.features.spec import NORMAL_SCORES, Channel, FeatureSpec
from glassward.rounding import coarseness
from glassward.sources.vocabulary import describe

Values = NDArray[np.float32]
_LEAST_SHIFT = 0.02  # standard deviations; a smaller one is not carried


@dataclass(frozen=True, eq=False)
class Carrier:
    """The graph as a linear model of normal scores. Edges without a direction are not followed."""

    spec: FeatureSpec
    graph: Graph

    @cached_property
    def _columns(self) -> list[int]:
        """The grid's column for each of the graph's variables."""
        names = [channel.name for channel in self.spec.series]
        return [names.index(name) for name in self.graph.variables]

    @cached_property
    def _edges(self) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        edges = [edge for edge in self.graph.edges if edge.origin != "undirected"]
        place = self.graph.variables.index
        links = [(place(edge.cause), place(edge.effect), edge.lag_hours) for edge in edges]
        return np.array(links, np.int64).reshape(-1, 3), np.array(
            [e.strength for e in edges], float
        )

    @cached_property
    def _decimals(self) -> list[int]:
        """The decimals that each of the graph's variables is charted with."""
        steps = (coarseness(self.spec.series[column].quantiles).min() for column in self._columns)
        return [int(np.ceil(-np.log10(np.clip(step, 1e-6, 1)))) for step in steps]

    def carry(self, before: Values, changed: Values, held: NDArray[np.bool_]) -> Values:
        """`changed`, with the measurements downstream of its changes moved too.

        `before` is `(hour, series)` and `changed` is `(plan, hour, series)`. `held` is
        `(plan, series)`: the variables that a plan sets, which their own causes no longer move.
        """
        held, after = held[:, self._columns], changed.copy()
        shifts = np.zeros((*changed.shape[:2], len(self._columns)))
        hours = np.arange(len(before))
        for at in np.flatnonzero(held.any(0)):
            column = self._columns[at]
            scores, old = self.spec.series[column].normal_scores, before[:, column]
            latest = np.maximum.accumulate(hours * ~np.isnan(old))  # a change lasts until the next
            shifts[:, :, at] = np.nan_to_num(scores(changed[:, :, column]) - scores(old))[:, latest]
        _spread(shifts, np.ascontiguousarray(held), *self._edges)
        moved = (
            (np.abs(shifts) >= _LEAST_SHIFT) & ~held[:, None] & ~np.isnan(before[:, self._columns])
        )
        for at in np.flatnonzero(moved.any((0, 1))):
            column = self._columns[at]
            if describe((channel := self.spec.series[column]).variable).kind != "flag":
                plan, hour = np.nonzero(moved[:, :, at])
                after[plan, hour, column] = _shifted(
                    channel, before[hour, column], shifts[plan, hour, at], self._decimals[at]
                )
        return after


def _shifted(channel: Channel, values: Values, shifts: NDArray[Any], decimals: int) -> NDArray[Any]:
    scores = channel.normal_scores(values)
    old, new = (np.interp(at, NORMAL_SCORES, channel.quantiles) for at in (scores, scores + shifts))
    return (values + (new - old).round(decimals)).clip(channel.low, channel.high)


@njit(cache=True, nogil=True)
def _spread(shifts: Any, held: Any, links: Any, strengths: Any) -> None:
    # Within one hour, the sweeps repeat until edges without a lag have passed everything on.
    sums = np.empty(shifts.shape[2])
    for plan in range(len(shifts)):
        own = shifts[plan]
        for hour in range(len(own)):
            for _ in range(len(sums)):
                sums[:] = 0
                for edge in range(len(links)):
                    if hour >= links[edge, 2]:
                        cause = own[hour - links[edge, 2], links[edge, 0]]
                        sums[links[edge, 1]] += strengths[edge] * cause
                settled = True
                for variable in range(len(sums)):
                    if not held[plan, variable] and own[hour, variable] != sums[variable]:
                        own[hour, variable], settled = sums[variable], False
                if settled:
                    break
