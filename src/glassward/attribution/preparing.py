"""From a table as it was read to the rows and inputs that are audited, with what was left out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glassward.attribution import screening
from glassward.attribution.background import Background, Pair, as_arcs
from glassward.attribution.columns import Column
from glassward.attribution.randomness import stream
from glassward.attribution.screening import MOST_INPUTS, Target
from glassward.attribution.settings import TableSettings
from glassward.attribution.sheet import Sheet
from glassward.causal.orientation import Arcs, reaches
from glassward.errors import InputError
from glassward.limits import SMALLEST_COUNT, masked, masked_alike
from glassward.reading.text import folded


@dataclass(frozen=True)
class Prepared:
    sheet: Sheet
    inputs: list[str]
    computed: dict[str, list[str]]
    """The inputs that are sums of others, and are kept because the user's model reads them."""
    left_out: dict[str, str]
    notes: list[str]
    warnings: list[str]

    @property
    def columns(self) -> list[Column]:
        return [self.sheet.columns[name] for name in self.inputs]


def prepare(
    sheet: Sheet,
    target: Target,
    dropped: Sequence[str],
    read_by_model: Sequence[str] | None,
    settings: TableSettings,
) -> Prepared:
    """Columns and rows are put in an order of their own, so the file's order decides nothing."""
    names = sorted(set(sheet.columns) - {target.name}, key=lambda name: (folded(name), name))
    left_out = {name: "dropped on request" for name in names if name in dropped}
    if read_by_model is not None:
        left_out |= {
            name: "the model does not read it" for name in names if name not in read_by_model
        }
    for name in names:
        if name not in left_out:
            sheet.refuse_dressed_numbers(name)
    notes, warnings, labelled = [], [], sheet.columns[target.name].measured
    if not labelled.all():
        notes.append(f"{masked(int((~labelled).sum()))} rows have no target, and are left out.")
        sheet = sheet.take(np.flatnonzero(labelled))
    for column in map(sheet.columns.__getitem__, names):
        if screening.is_id(column) and len(column.levels) < len(column.seen):
            warnings.append(
                f"{column.name} repeats. Rows are taken to be independent, so if several belong "
                "to one patient the intervals are too narrow and the cross-validation flatters."
            )
    left_out |= _unfit(sheet, names, left_out)
    keys = [sheet.columns[name].values for name in (target.name, *names) if name not in left_out]
    order = np.lexsort(keys)
    if len(order) > settings.max_rows:
        notes.append(f"A random {settings.max_rows:,} of the {len(order):,} rows are used.")
        order = order[
            np.sort(stream(settings.seed, "rows").permutation(len(order))[: settings.max_rows])
        ]
    sheet = sheet.take(order)
    left_out |= _unfit(sheet, names, left_out)  # what is rare may be missing from the sample
    screening.target_of(sheet, target.name, None)

    def kept() -> list[Column]:
        columns = [sheet.columns[name] for name in names if name not in left_out]
        if not 0 < len(columns) <= MOST_INPUTS:
            reasons = "; ".join(f"{name}: {why}" for name, why in list(left_out.items())[:10])
            fix = "Leave some out with --drop" if columns else f"Left out: {reasons or 'nothing'}"
            raise InputError(
                f"{sheet.origin} has {len(columns)} usable inputs. "
                f"From 1 to {MOST_INPUTS} are allowed. {fix}."
            )
        return columns

    outcome = target.values(sheet)
    if read_by_model is None:
        copies = [c.name for c in kept() if screening.formula_for(outcome, [c])]
        left_out |= dict.fromkeys(copies, "a copy of the target")
    computed = screening.computed(kept())
    sums = {name: f"computed from {', '.join(parts)}" for name, parts in computed.items()}
    if read_by_model is None:
        left_out, computed = left_out | sums, {}
    else:
        notes += [f"{name} is {why}, and follows them in the graph." for name, why in sums.items()]
    if parts := screening.formula_for(outcome, kept()):
        warnings.append(
            f"{target.name} can be computed from {', '.join(parts)}, so the model may only have "
            "learned that arithmetic. Unless you meant this, leave one out with --drop."
        )
    inputs = [column.name for column in kept()]
    notes += [
        f"{column.name}: categories with under {SMALLEST_COUNT} rows get no estimate."
        for column in kept()
        if column.labels and len(column.common) < len(column.levels)
    ]
    return Prepared(sheet, inputs, computed, left_out, sheet.notes(inputs) + notes, warnings)


def _unfit(sheet: Sheet, names: Sequence[str], known: dict[str, str]) -> dict[str, str]:
    return {n: why for n in names if n not in known and (why := screening.unfit(sheet, n))}


def graph_of(prepared: Prepared, background: Background, alpha: float) -> tuple[Arcs, Arcs]:
    """The inputs' graph, and those of its edges that were not learned."""
    from glassward.attribution.discovery import discover

    inputs = prepared.inputs
    given = as_arcs(background.required if background.graph is None else background.graph, inputs)
    arcs = given.copy()
    # A sum would make its parts look independent of everything, so the search goes without it.
    free = [at for at, name in enumerate(inputs) if name not in prepared.computed]
    if background.graph is None and len(free) > 1:
        among = np.ix_(free, free)
        columns = [prepared.columns[at] for at in free]
        arcs[among] = discover(columns, background.allowed(inputs)[among], given[among], alpha)
    formulas: list[Pair] = [(p, name) for name, parts in prepared.computed.items() for p in parts]
    for part, total in np.argwhere(as_arcs(formulas, inputs) & background.allowed(inputs)).tolist():
        if not reaches(arcs, total, part):
            arcs[part, total] = given[part, total] = True
    return arcs, given


def describe_inputs(prepared: Prepared) -> list[list[str]]:
    """A row for each input: its name, its type, and how many rows lack it."""
    rows = []
    for column in prepared.columns:
        kind = f"{len(column.levels)} categories" if column.labels else "number"
        gaps = int((~column.measured).sum())
        rows.append([column.name, kind, masked_alike([gaps, len(column.seen)])[0]])
    return rows
