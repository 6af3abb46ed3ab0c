"""Which of a table's columns can be inputs, and what its target is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glassward.attribution.columns import Column, Floats
from glassward.attribution.sheet import Sheet
from glassward.errors import InputError, suggest
from glassward.limits import SMALLEST_COUNT

LEAST_ROWS = 50
MOST_INPUTS = 100
MOST_CATEGORIES = 30
_UNEXPLAINED = 1e-3  # a column with less variance of its own is computed from others
_ID = re.compile(
    r"(?i:(^|[\W_])(id|mrn|seqn)$|^id[\W_]|^(patient|subject|record|stay)id$)|[a-z]I[Dd]$"
)


@dataclass(frozen=True)
class Target:
    name: str
    event: str | None
    """For a binary target, the value whose probability is the model's output."""
    cell: str = ""
    """The event as the table spells it."""
    flipped: bool = False
    """Whether that is the first of the two values in order, and so a classifier's class 0."""

    def values(self, sheet: Sheet) -> Floats:
        column = sheet.columns[self.name]
        if self.event is None:
            return column.values
        return (column.values == column.levels[0 if self.flipped else 1]) * 1.0

    @property
    def output(self) -> str:
        return f"predicted {self.name}" if self.event is None else f"P({self.name} = {self.event})"


def target_of(sheet: Sheet, name: str, positive: str | None) -> Target:
    column = sheet.columns[name]
    sheet.refuse_summary_rows()
    sheet.refuse_dressed_numbers(name)
    if strays := sheet.strays.get(name):
        raise sheet.fault(name, strays[0], f"{strays[0]!r} is not a number. Correct or empty it.")
    if len(column.seen) < LEAST_ROWS:
        raise InputError(
            f"{sheet.origin} has {len(column.seen)} rows with a value of {name!r}. "
            f"At least {LEAST_ROWS} are needed."
        )
    if column.nominal:
        rarest = column.show(column.levels[column.counts.argmin()])
        raise sheet.fault(
            name,
            rarest,
            f"the target has {len(column.levels)} categories, such as {rarest!r}. "
            "It must be a number or have two values: recode it.",
        )
    if len(column.levels) > 2:
        if positive is not None:
            raise InputError(f"--positive: {name!r} is a number, and not one of two values.")
        return Target(name, None)
    if len(column.common) < 2:
        raise InputError(
            f"{sheet.origin}: the target {name!r} needs two values with {SMALLEST_COUNT} rows each."
        )
    shown = [column.show(level) for level in column.levels]
    cells = [str(sheet.stored[name][column.values == level].iloc[0]) for level in column.levels]
    if positive is None:
        return Target(name, shown[1], cells[1])
    for at, spellings in enumerate(zip(shown, cells, strict=True)):
        if positive.casefold() in map(str.casefold, spellings):
            return Target(name, shown[at], cells[at], flipped=at == 0)
    raise InputError(f"--positive: {name!r} is never {positive!r}. {suggest(positive, shown)}")


def unfit(sheet: Sheet, name: str) -> str | None:
    """Why a column cannot be an input, if it cannot."""
    column = sheet.columns[name]
    rows, levels = len(column.seen), len(column.levels)
    if name in sheet.dates:
        return "dates"
    if rows < 3 * SMALLEST_COUNT:
        return f"fewer than {3 * SMALLEST_COUNT} rows have a value"
    if is_id(column):
        return "an identifier"
    if column.labels and levels > MOST_CATEGORIES:
        return f"text with over {MOST_CATEGORIES} different values"
    if levels == 1:
        return "constant"
    if not column.varies:
        return f"nearly constant: no second value in {SMALLEST_COUNT} rows"
    return None


def is_id(column: Column) -> bool:
    rows, whole = len(column.seen), (column.seen % 1 == 0).all()
    if _ID.search(column.name):
        return bool(whole and len(column.levels) > MOST_CATEGORIES)
    if not whole or len(column.levels) < rows or not rows:
        return False
    # Whole measurements this close together would repeat, as birthdays do.
    spread = 2 * float(np.ptp(column.quantile([0.25, 0.75])))
    return rows**2 / 2 > 10 * spread


def computed(columns: Sequence[Column]) -> dict[str, list[str]]:
    """The columns that are weighted sums of others, each with those others."""
    usable: list[Column] = []
    whole = np.ones(len(columns[0].values), bool)
    for column in sorted(columns, key=lambda each: -len(each.seen)):
        enough = max(3 * len(usable) + 20, len(whole) // 10)
        if not column.nominal and (whole & column.measured).sum() >= enough:
            usable.append(column)
            whole &= column.measured
    usable = [each for each in columns if each in usable and np.ptp(each.values[whole]) > 0]
    found: dict[str, list[str]] = {}
    while len(usable) > 1:
        correlation = np.corrcoef([column.values[whole] for column in usable])
        precision = np.linalg.inv(correlation + 1e-9 * np.eye(len(usable)))
        # A total is explained more fully than any of its parts. Of two copies the later one goes.
        own = np.round(np.log(precision.diagonal()), 3)
        at = len(usable) - 1 - int(own[::-1].argmax())
        if 1 / precision[at, at] > _UNEXPLAINED:
            break
        weights = abs(precision[at] / precision[at, at])
        parts = [each.name for each, w in zip(usable, weights, strict=True) if w > 0.02]
        total = usable.pop(at).name
        found[total] = [name for name in parts if name != total]
    return found


def formula_for(target: Floats, columns: Sequence[Column]) -> list[str]:
    """The inputs of which the target is a weighted sum, if it is one."""
    # Ten times as strict as for inputs: a target that is merely well predicted is no leak.
    numbers = [column for column in columns if not column.nominal]
    design = np.hstack([np.ones((len(target), 1)), *(c.straight(c.filled) for c in numbers)])
    weights = np.linalg.lstsq(design, target / target.std())[0]
    exact = np.var(target / target.std() - design @ weights) < _UNEXPLAINED / 10
    if not exact or len(target) < 2 * design.shape[1]:
        return []
    return [c.name for c, weight in zip(numbers, weights[1:], strict=True) if abs(weight) > 0.02]
