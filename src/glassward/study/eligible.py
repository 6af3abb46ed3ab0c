"""The stays of new data that a model can score. No outcome is needed."""

from pathlib import Path

import numpy as np

from glassward import parquet
from glassward.cohort.eligibility import create_eligibility, exclusions, open_bucket
from glassward.cohort.labels import prediction_times
from glassward.cohort.settings import CohortSettings
from glassward.features.batch import Batch
from glassward.features.spec import FeatureSpec
from glassward.models.base import Scorer, risks_of
from glassward.parquet import Columns
from glassward.sources.canonical import part
from glassward.sources.database import connect


def read_eligible(
    cohort: CohortSettings, spec: FeatureSpec, canonical: Path, bucket: int
) -> tuple[Batch, Columns]:
    """One bucket's prediction times, and the `stay_id`, `hour` and `reason` of its other stays."""
    with connect() as db:
        open_bucket(db, canonical, bucket)
        create_eligibility(db, cohort)
        table = db.sql("FROM eligibility SELECT stay_id, first, last, reason ORDER BY stay_id")
        stays = parquet.to_columns(table.to_arrow_table())
    eligible, others = (
        parquet.take(stays, (stays["reason"] == "") == wanted) for wanted in (True, False)
    )
    stay, hour = prediction_times(eligible["first"], eligible["last"])
    events = parquet.read_table(part(canonical, "events", bucket))
    words = exclusions(cohort)
    return Batch.of(events, eligible["stay_id"][stay], hour, spec), {
        "stay_id": others["stay_id"],
        "hour": others["first"],
        "reason": np.array([words[reason] for reason in others["reason"]], object),
    }


def score_eligible(model: Scorer, threshold: float, batch: Batch) -> Columns:
    """The `stay_id`, `hour`, `risk` and `alert` of each prediction time."""
    [risk] = risks_of([model], batch)
    stay_id, alert = batch.grid.stay_ids[batch.stay], (risk >= threshold).astype(np.int8)
    return {"stay_id": stay_id, "hour": batch.hour, "risk": risk, "alert": alert}
