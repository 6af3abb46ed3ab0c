"""The run in MLflow."""

from importlib.metadata import version
from pathlib import Path

from glassward.study.fitted import Fitted
from glassward.study.resume import Run, Stage
from glassward.study.stages import evaluation, ingest
from glassward.study.stages.analyses import ANALYSES
from glassward.study.stages.evaluation import EVALUATION
from glassward.study.stages.graph import GRAPH
from glassward.study.stages.model import MODEL
from glassward.study.stages.report import REPORT
from glassward.study.stages.scoring import MODEL_STAGES
from glassward.tracking.store import store_identity, tracking_uri

# Only these stages' outputs are aggregates, and so may leave the run folder.
_SHARED = (GRAPH, EVALUATION, ANALYSES, MODEL, REPORT)


def _work(run: Run, out: Path) -> None:
    from glassward.tracking.record import StudyRecord, metric_name, record_study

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
    )
    (out / "run_id").write_text(record_study(tracking_uri(), record), encoding="utf-8")


RECORD = Stage(
    "record", _work, _SHARED, (), ("tracking",), lambda run: store_identity(tracking_uri())
)
