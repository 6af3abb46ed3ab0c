"""Every model's risk at every prediction time, streamed a bucket at a time."""

from functools import partial
from pathlib import Path

import numpy as np

from glassward import parquet
from glassward.cohort.splits import SPLITS, VALIDATION
from glassward.models.base import risks_of
from glassward.output import write_table
from glassward.parquet import Columns
from glassward.sources.canonical import in_stay_order, part
from glassward.study.fitted import Fit, Fitted
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort, comparators
from glassward.study.stages.baselines import BASELINES
from glassward.study.stages.cohort import Buckets
from glassward.study.stages.comparators import COMPARATORS
from glassward.study.stages.interaction import INTERACTION
from glassward.study.stages.scorecard import SCORECARD
from glassward.study.stages.student import STUDENT
from glassward.study.stages.teacher import TEACHER
from glassward.study.stages.xgboost import XGBOOST

MODEL_STAGES = (STUDENT, TEACHER, XGBOOST, SCORECARD, INTERACTION, BASELINES)


def fits(run: Run) -> list[tuple[Fit, Path]]:
    """Each model of the run, with the folder of the stage that fitted it."""
    return [(fit, run[stage]) for stage in MODEL_STAGES for fit in Fitted.load(run[stage]).fits]


def predictions(run: Run, split: int) -> Columns:
    """One split's samples, with a column for each model, sorted by stay and hour."""
    parts = (
        parquet.read_columns(part(run[SCORING], "risks", n)) for n in cohort.buckets(run).numbers
    )
    found = parquet.concatenate(
        parquet.take(each, each["split"] == SPLITS[split]) for each in parts
    )
    return parquet.take(found, np.argsort(found["stay_id"], kind="stable"))


def _score(
    buckets: Buckets, models: list[tuple[Fit, Path]], scores: Path, out: Path, bucket: int
) -> None:
    samples, batch = buckets.read(bucket)
    risks = np.empty((len(models), len(batch)))
    # Refitted models have seen the validation patients, who get the version from before that.
    for selected in (False, True):
        rows = (samples["split"] == VALIDATION) == selected
        risks[:, rows] = risks_of(
            [fit.load(stage, selected) for fit, stage in models], batch.take(rows)
        )
    samples["split"] = np.array(SPLITS, object)[samples["split"]]
    named = {fit.name: risk for (fit, _), risk in zip(models, risks, strict=True)}
    if (compared := part(scores, "risks", bucket)).exists():
        named |= parquet.read_columns(compared)
    parquet.write_columns(part(out, "risks", bucket), samples | named)


def _work(run: Run, out: Path) -> None:
    buckets, models = cohort.buckets(run), fits(run)
    job = partial(_score, buckets, models, run[COMPARATORS], out)
    run.workers.map("scoring", job, buckets.numbers)
    columns = ["stay_id", "patient_id", "hour", "split", "label", *(fit.name for fit, _ in models)]
    with in_stay_order(out, "risks", [*columns, *comparators.described(run)]) as rows:
        write_table(out / "public" / "predictions.parquet", rows)


SCORING = Stage("scoring", _work, (*MODEL_STAGES, COMPARATORS), (), ())
