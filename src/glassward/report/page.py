"""`report.html` and the other pages of a run. Each is one file that opens offline."""

from functools import partial
from importlib.metadata import distributions
from pathlib import Path
from platform import python_version
from typing import Any

import pyarrow as pa

from glassward.attribution.results import Audit
from glassward.cluster.loop import Loop
from glassward.cohort.flow import Flow
from glassward.evaluation.consistency import ccs
from glassward.evaluation.metrics import alarms
from glassward.evaluation.results import Evaluation
from glassward.explaining.effects import EffectPoint
from glassward.features.population import Contrast, Population
from glassward.output import write_records, write_table
from glassward.report import attribution, attribution_tables, curves, sentences, tables, tripod
from glassward.report.cohort import draw_flow
from glassward.report.drawing import Drawing, render
from glassward.report.findings import Findings
from glassward.report.graph import draw_adjacency, draw_graph
from glassward.report.interactions import draw_deletion, draw_pairs
from glassward.report.scorecard import PrintedCard, lines_table
from glassward.report.templating import environment
from glassward.report.variables import draw_effects, draw_importance
from glassward.study.schema import Study

_LIBRARIES = (
    "glassward",
    "ray",
    "torch",
    "duckdb",
    "causal-learn",
    "numba",
    "numpy",
    "scipy",
    "xgboost",
    "xgboost-cpu",
)


def write_report(found: Findings, audit: Audit | None, out: Path, workers: Loop) -> None:
    graph, judged = found.graph, found.evaluation
    shares = {name: judged.importance[name] for name in ("teacher", "student")}
    shares["graph"] = dict(zip(graph.variables, graph.node_strength().tolist(), strict=True))
    drawings = _curves(judged) | {
        "cohort-flow": partial(draw_flow, found.flow, found.study.cohort),
        "importance": partial(draw_importance, shares),
        "effects": partial(draw_effects, found.effects),
        "graph": partial(draw_graph, graph),
    }
    if graph.edges:
        drawings["adjacency"] = partial(draw_adjacency, graph)
    ranked = {each.name: each.rows for each in found.analyses if each.rows}
    if "interaction-pairs" in ranked:
        parts = ranked["interaction-nodes"], ranked["interaction-pairs"]
        drawings["interaction-pairs"] = partial(draw_pairs, *parts)
    if "deletion" in ranked:
        drawings["deletion"] = partial(draw_deletion, ranked["deletion"])
    if audit:
        drawings |= attribution.drawings(audit, "risk")
        attribution.write_tables(audit, out / "attribution")
    card = PrintedCard.of(found.scorecard, found.spec, judged.thresholds["scorecard"])
    about: dict[str, Any] = vars(found) | {"card": card, "limits": sentences.limits(found)}
    shown: dict[str, Any] = {
        "cohort-flow": (
            ["step", "stays left out", "remaining"],
            found.flow.steps(found.study.cohort),
        ),
        "splits": tables.splits(found.flow),
        "table-1": (found.table_one.header, found.table_one.rows),
        "importance": tables.importance(shares),
        "scorecard": (["rule", "points"], lines_table(found.scorecard, found.spec)),
        "scorecard-risks": (["points", "risk"], [[str(k), v] for k, v in card.risks.items()]),
        "variables": tables.variables(
            found.intake, found.flow, found.spec, found.left_out, found.clipped
        ),
        "tripod-ai": tripod.checklist(found),
    }
    for name, (header, rows) in shown.items():
        columns = {title: [row[at] for row in rows] for at, title in enumerate(header)}
        write_table(out / "tables" / f"{name}.csv", pa.table(columns).to_reader())
    write_records(out / "tables" / "effects.csv", EffectPoint, found.effects)
    _write("scorecard.html", out / "scorecard.html", **about)
    _write(
        "run.html",
        out / "report.html",
        **about,
        figures=render(drawings, out / "figures", workers),
        shown=shown,
        audit=audit,
        audited=attribution_tables,
        ccs_floor=ccs("equal", dict.fromkeys(graph.variables, 1.0), graph).value,
        graph_gain=sum(shares["student"].get(name, 0) for name in graph.variables),
    )


def write_model_card(found: Findings, path: Path) -> None:
    _write("model-card.html", path, **vars(found), limits=sentences.limits(found))


def write_validation_report(
    study: Study,
    trained: Population,
    evaluation: Evaluation,
    out: Path,
    flow: Flow,
    contrasts: list[Contrast],
    notes: list[str],
) -> None:
    about = {"trained": trained, "flow": flow, "contrasts": contrasts, "notes": notes}
    figures = render(_curves(evaluation), out / "figures", Loop())
    _write(
        "validation.html", out / "report.html", evaluation, study=study, figures=figures, **about
    )


def _curves(judged: Evaluation) -> dict[str, Drawing]:
    return {
        "roc": partial(curves.roc, judged.curves),
        "precision-recall": partial(curves.precision_recall, judged.curves),
        "calibration": partial(curves.calibration, judged.curves),
        "decision-curve": partial(curves.decision, judged.curves),
    }


def _write(template: str, path: Path, evaluation: Evaluation, **about: Any) -> None:
    pages = environment()
    pages.filters.update(estimate=tables.estimate, difference=tables.difference)
    measured = {each.metric for each in evaluation.estimates}
    page = pages.get_template(template).render(
        **about,
        evaluation=evaluation,
        tables=tables,
        say=sentences,
        alarms=alarms,
        metrics={key: title for key, title in tables.METRICS.items() if key in measured},
        models=list(evaluation.curves),
        versions={name: each.version for name in _LIBRARIES for each in distributions(name=name)}
        | {"Python": python_version()},
    )
    path.write_text(page, encoding="utf-8")
