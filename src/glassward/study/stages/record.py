"""The run in MLflow."""

from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from glassward.evaluation.results import Evaluation
from glassward.models.search import Trial
from glassward.report import tables
from glassward.study.fitted import Fitted
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort, evaluation, ingest
from glassward.study.stages.analyses import ANALYSES
from glassward.study.stages.cohort import COHORT
from glassward.study.stages.evaluation import EVALUATION
from glassward.study.stages.graph import GRAPH
from glassward.study.stages.model import MODEL
from glassward.study.stages.report import REPORT
from glassward.study.stages.scoring import MODEL_STAGES
from glassward.tracking.record import Fingerprint, StudyRecord, metric_name, record_study
from glassward.tracking.store import store_identity, tracking_uri

# Only these stages' outputs are aggregates, and so may leave the run folder.
_SHARED = (GRAPH, EVALUATION, ANALYSES, MODEL, REPORT)


def _work(run: Run, out: Path) -> None:
    judged, fitted = evaluation.result(run), [Fitted.load(run[stage]) for stage in MODEL_STAGES]
    metrics = {
        metric_name(each.model, each.metric + ending): value
        for each in judged.estimates
        for ending, value in (("", each.value), ("_low", each.low), ("_high", each.high))
    }
    record = StudyRecord(
        name=run.study.name,
        settings=run.study.section() | {"chosen": fitted[0].chosen},
        tags={
            "metrics_split": judged.split,
            "data_sha256": ingest.fingerprint(run),
            "glassward_version": version("glassward"),
        },
        metrics=metrics,
        curves={name: curve for each in fitted for name, curve in each.curves.items()},
        trials=[trial for each in fitted for trial in each.trials],
        artifacts=[path for stage in _SHARED for path in sorted((run[stage] / "public").iterdir())],
        datasets=_datasets(run),
        chosen=[trial for each in fitted for trial in _chosen(each)],
        summary=_summary(judged),
    )
    (out / "run_id").write_text(record_study(tracking_uri(), record), encoding="utf-8")


def _summary(judged: Evaluation) -> str:
    auroc = judged.estimate("student", "auroc")
    interval = f"{auroc.low:.3f} to {auroc.high:.3f}"
    return f"The student's AUROC is {auroc.value:.3f} ({interval}) on {judged.split} patients."


def _datasets(run: Run) -> list[Fingerprint]:
    """Each split, with its counts as the report shows them."""
    (_, *counted), rows = tables.splits(cohort.result(run).flow)
    source = {"layout": run.study.source.layout, "data_sha256": ingest.fingerprint(run)}
    return [
        Fingerprint(
            name=f"{run.study.source.layout}-{split}",
            context=split,
            # The stage's name is a hash of the files, and of all that selects and labels the stays.
            sha256=sha256(f"{run[COHORT].name} {split}".encode()).hexdigest(),
            source=source,
            counts=dict(zip(counted, counts, strict=True)),
        )
        for split, *counts in rows
    ]


def _chosen(fitted: Fitted) -> list[Trial]:
    """The last trial with the final settings, as a later step of a search may repeat a point."""
    return [t for t in fitted.trials if t.settings.items() <= fitted.chosen.items()][-1:]


RECORD = Stage(
    "record", _work, _SHARED, (), ("tracking",), lambda run: store_identity(tracking_uri())
)
