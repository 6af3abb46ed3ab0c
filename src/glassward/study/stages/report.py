"""`report.html`, its figures, and the study with every default filled in."""

from pathlib import Path

from glassward.report.findings import Findings
from glassward.study import yaml_text
from glassward.study.fitted import Fitted
from glassward.study.resume import Run, Stage
from glassward.study.schema import Study
from glassward.study.stages import (
    analyses,
    attribution,
    cohort,
    evaluation,
    features,
    graph,
    ingest,
    portrait,
    rules,
    scorecard,
)
from glassward.study.stages.analyses import ANALYSES
from glassward.study.stages.attribution import ATTRIBUTION
from glassward.study.stages.portrait import PORTRAIT
from glassward.study.stages.rules import RULES
from glassward.study.stages.student import STUDENT


def findings(run: Run) -> Findings:
    found, summarised, digest = cohort.result(run), features.result(run), rules.result(run)
    return Findings(
        study=run.study,
        fingerprint=ingest.fingerprint(run),
        intake=ingest.result(run).intake,
        flow=found.flow,
        spec=cohort.buckets(run).spec,
        left_out=found.left_out,
        clipped=summarised.clipped,
        sampling=summarised.sampling,
        graph=graph.result(run),
        chosen=Fitted.load(run[STUDENT]).chosen,
        evaluation=evaluation.result(run),
        analyses=analyses.result(run),
        rule_count=digest.count,
        rules=digest.leading,
        scorecard=scorecard.result(run),
        **vars(portrait.result(run)),
    )


def _work(run: Run, out: Path) -> None:
    from glassward.report.page import write_report

    write_report(findings(run), attribution.result(run), out / "public", run.workers)
    (out / "public" / "study.yaml").write_text(
        yaml_text.dump(run.study.section()), encoding="utf-8"
    )


REPORT = Stage(
    "report",
    _work,
    (ANALYSES, RULES, PORTRAIT, ATTRIBUTION),
    tuple(Study.model_fields),
    ("report",),
)
