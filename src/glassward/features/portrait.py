"""Table 1: the cohort's stays, by split and by outcome, with no count under ten."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassward.features.grid import Grid
from glassward.limits import SMALLEST_COUNT, masked

Groups = Mapping[str, NDArray[np.bool_]]


@dataclass(frozen=True)
class Portrait:
    header: list[str]
    rows: list[list[str]]


def first_values(grid: Grid, column: int) -> NDArray[np.float32]:
    """Each stay's first recorded value of one series."""
    rows = np.flatnonzero(~np.isnan(grid.values[:, column]))
    stays, first = np.unique(np.searchsorted(grid.offsets, rows, "right") - 1, return_index=True)
    values = np.full(len(grid.stay_ids), np.nan, np.float32)
    values[stays] = grid.values[rows[first], column]
    return values


def _is_small(stays: NDArray[np.bool_], groups: Groups) -> bool:
    return any(0 < (stays & group).sum() < SMALLEST_COUNT for group in groups.values())


def _levels(trait: NDArray[Any], groups: Groups) -> dict[str, NDArray[np.bool_]]:
    """The stays with each value. Rare ones are pooled, since a blank would follow from totals."""
    values, value, counts = np.unique(trait, return_inverse=True, return_counts=True)
    common = [index for index in np.argsort(-counts) if counts[index] >= SMALLEST_COUNT]
    kept = [index for index in common if not _is_small(value == index, groups)]
    while kept and _is_small(~np.isin(value, kept), groups):
        kept.pop()
    levels = {str(values[index]): value == index for index in sorted(kept)}
    pool = next(
        (f"{values[at]}, or a rarer value" for at in common if at not in kept), "rare values"
    )
    return levels | ({pool: rest} if (rest := ~np.isin(value, kept)).any() else {})


def _quartiles(values: NDArray[np.float32]) -> str:
    if len(values := values[~np.isnan(values)]) < SMALLEST_COUNT:
        return ""
    middle, low, high = (float(f"{at:.3g}") for at in np.quantile(values, [0.5, 0.25, 0.75]))
    return f"{middle:g} ({low:g} to {high:g})"


def portray(
    groups: Groups, traits: Mapping[str, NDArray[Any]], numbers: Mapping[str, NDArray[np.float32]]
) -> Portrait:
    """A column for each group of stays, and a last one for how many stays lack a number."""
    rows = [["stays", *(masked(int(group.sum())) for group in groups.values()), ""]]
    for name, trait in traits.items():
        levels = _levels(trait, groups)
        for level, stays in levels.items() if len(levels) > 1 else ():
            cells = (f"{(stays & g).sum():,} ({stays[g].mean():.0%})" for g in groups.values())
            rows.append([f"{name}: {level}", *cells, ""])
    for name, values in numbers.items():
        lacking = int(np.isnan(values).sum())
        share = (
            masked(lacking)
            if lacking < SMALLEST_COUNT
            else f"{lacking:,} ({lacking / len(values):.0%})"
        )
        rows.append([name, *(_quartiles(values[group]) for group in groups.values()), share])
    return Portrait(["characteristic", *groups, "missing"], rows)
