"""An attribution's files: its tables, its own page, and its section of a study's report."""

from functools import partial
from pathlib import Path
from typing import Any

from glassward.attribution import results
from glassward.attribution.results import Audit
from glassward.cluster.loop import Loop
from glassward.output import write_records
from glassward.report import attribution_figures, attribution_tables
from glassward.report.drawing import Drawing, render
from glassward.report.templating import environment


def write_tables(found: Audit, out: Path) -> None:
    for name, kind, rows in (
        ("units", results.Unit, found.units),
        ("curves", results.CurvePoint, found.curves),
        ("paths", results.PathPart, found.paths),
        ("graph", results.Link, found.graph),
        ("estimates", results.Estimate, found.estimates),
        ("refutations", results.Refutation, found.refutations),
        ("bins", results.BinPoint, found.bins),
    ):
        write_records(out / f"{name}.csv", kind, rows)


def drawings(found: Audit, output: str) -> dict[str, Drawing]:
    return {
        "attribution-effects": partial(attribution_figures.draw_units, found, output),
        "attribution-curves": partial(attribution_figures.draw_curves, found, output),
    }


def write_page(out: Path, audit: Audit, output: str, **about: Any) -> None:
    wanted = drawings(audit, output)
    if audit.graph:
        wanted["attribution-graph"] = partial(attribution_figures.draw_links, audit)
    figures = render(wanted, out / "figures", Loop())
    template = environment().get_template("attribution.html")
    page = template.render(
        **about, audit=audit, output=output, figures=figures, audited=attribution_tables
    )
    (out / "report.html").write_text(page, encoding="utf-8")
