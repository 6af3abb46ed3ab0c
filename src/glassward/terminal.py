"""What commands print when they are done."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table

from glassward.report import attribution_tables, tables

if TYPE_CHECKING:
    from glassward.commands.attribute import AttributionResult
    from glassward.commands.check import CheckResult
    from glassward.commands.drift import DriftResult
    from glassward.commands.run import RunResult


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 160
    return console


def _show(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(
        title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD, pad_edge=False
    )
    for name in header:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*row)
    _console().print(table)


def show_run(result: RunResult) -> None:
    judged = result.evaluation
    print()
    _show(
        f"On {judged.split} patients, with 95% intervals",
        *tables.by_model(judged, judged.thresholds, "auroc", "auprc", "utility"),
    )
    print(f"Report: {result.report}")


def show_drift(result: DriftResult) -> None:
    update = result.update
    print()
    if update.moves:
        rows = (
            [m.cause, m.effect, str(m.lag_hours), f"{m.before:+.2f}", f"{m.after:+.2f}"]
            for m in update.moves
        )
        _show("Links that moved", ["cause", "effect", "lag (h)", "before", "after"], rows)
    if result.moved:
        _show("Variables that moved", *tables.populations(result.moved))
    for note in result.notes:
        print(note)
    if update.untested:
        print(
            f"{len(update.untested)} edges could not be tested: too few patients have their data."
        )
    verdict = "the graph has changed. Retrain" if update.retrain else "no sign of a changed graph"
    print(f"Frobenius norm {update.frobenius:.3f}, threshold {update.threshold:.3f}: {verdict}.")
    print(f"Details: {result.folder / 'drift.json'}")


def show_attribution(result: AttributionResult) -> None:
    print()
    _show(
        f"Effects on the model's {result.output}, not on patients",
        *attribution_tables.effects(result.audit),
    )
    if result.left_out:
        _show("Left out", ["column", "why"], result.left_out.items())
    for note in (*result.notes, *attribution_tables.findings(result.audit)):
        _console().print(note)
    for warning in result.warnings:
        _console().print(f"Warning: {warning}")
    print(f"Report: {result.report}")


def show_check(result: CheckResult) -> None:
    found = result.cohort
    print()
    _show("Cohort flow", ["step", "left out", "remaining"], found.flow.steps(result.study.cohort))
    _show("Splits", *tables.splits(found.flow))
    _show(
        "Variables",
        *tables.variables(result.intake, found.flow, found.spec, found.left_out, result.clipped),
    )
    if result.intake.notes:
        _show("While reading", *tables.notes(result.intake))
    print(
        f"Problem: {result.shortage.splitlines()[0]}" if result.shortage else "No problems found."
    )
