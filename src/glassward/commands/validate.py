"""`glassward validate`."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from glassward import parquet
from glassward.commands.run import RunResult
from glassward.errors import InputError
from glassward.features.population import Contrast
from glassward.limits import SMALLEST_COUNT
from glassward.models.base import risks_of
from glassward.models.folder import ModelFolder
from glassward.output import publish, write_records, write_table
from glassward.parquet import Columns
from glassward.reading.faults import literal_path
from glassward.report.page import write_validation_report
from glassward.sources.database import connect, run_sql
from glassward.storage.places import destination, local_path, takes_urls
from glassward.study.judging import judge, scored, write_results
from glassward.study.loading import StudyLike
from glassward.study.new_data import NewCohort, NewData, read_new_data
from glassward.study.recalibrating import cross_fitted, save_recalibrated
from glassward.study.stages.cohort import Buckets


@takes_urls
def validate(
    run: str | Path,
    data: str | Path,
    out: str | Path,
    study: StudyLike | None = None,
    recalibrate: bool = False,
) -> RunResult:
    """Judge every saved model of a run, frozen, on the stays in `data`.

    `study` says how to read `data` and find its outcome, if not as the run did. With
    `recalibrate`, `out/model` gets the student with its risks and threshold fitted to this data.
    """
    folder, out = ModelFolder.open(local_path(run)), destination(out)
    if out in folder.path.parents:
        raise InputError(f"{out} holds the model that is being validated. Choose another --out.")
    with read_new_data(folder, local_path(data), study, out, "validate") as new:
        cohort, rows = _scored_cohort(new, [])
        if seen := _seen_patients(folder, rows):
            cohort, rows = _scored_cohort(new, seen)
        entries, drafts = folder.manifest.models, new.buckets.cohort / "public"
        thresholds: dict[str, Any] = {name: entry.threshold for name, entry in entries.items()}
        if recalibrate:
            student, alert = scored(new.study, rows, "student"), new.study.alert
            moved = cross_fitted(student, rows["patient_key"], alert)
            rows["recalibrated"], thresholds["recalibrated"] = moved
            save_recalibrated(folder, student, alert, drafts / "model")
        judged = judge(
            new.study,
            "external",
            rows,
            new.buckets.canonical,
            thresholds,
            {name: entry.rival for name, entry in entries.items() if entry.rival},
            folder.manifest.net_benefit_at,
            new.workers.map,
        )
        write_results(judged, drafts)
        write_records(drafts / "population.csv", Contrast, cohort.contrasts)
        shown = {
            name: rows[name] for name in ("stay_id", "patient_id", "hour", "label", *thresholds)
        }
        write_table(drafts / "predictions.parquet", parquet.to_table(shown).to_reader())
        trained = folder.manifest.population
        write_validation_report(new.study, trained, judged, drafts, **vars(cohort))
        shutil.rmtree(out / "model", ignore_errors=True)  # an earlier recalibration's
        publish(drafts.iterdir(), out)
    return RunResult(out, judged)


def _scored_cohort(new: NewData, seen: list[str]) -> tuple[NewCohort, Columns]:
    cohort = new.cohort(labelled=True, seen=seen)
    size = cohort.flow.cohort
    if min(size.cases, size.rows - size.positive_rows) < SMALLEST_COUNT:
        raise InputError(
            f"The cohort has too few events: a validation needs {SMALLEST_COUNT} stays with the "
            f"outcome, and as many without.\n{cohort.flow.described(new.study.cohort)}"
        )
    job = partial(_score, new.folder, new.buckets)
    rows = parquet.concatenate(new.workers.map("scoring", job, new.buckets.numbers))
    return cohort, parquet.take(rows, np.argsort(rows["stay_id"], kind="stable"))


def _score(folder: ModelFolder, buckets: Buckets, bucket: int) -> Columns:
    samples, batch = buckets.read(bucket)
    names = list(folder.manifest.models)
    return samples | dict(zip(names, risks_of(list(map(folder.load, names)), batch), strict=True))


def _seen_patients(folder: ModelFolder, rows: Columns) -> list[str]:
    earlier = folder.path.parent / "predictions.parquet"
    if "network" not in rows or not earlier.is_file():
        return []
    with connect() as db:
        db.read_parquet(literal_path(earlier), hive_partitioning=False).to_view("earlier")
        if not {"split", "network"} <= set(db.table("earlier").columns):
            return []
        now = {name: rows[name] for name in ("stay_id", "patient_id", "hour", "network")}
        db.from_arrow(parquet.to_table(now)).to_view("now")
        return [patient for (patient,) in run_sql(db, "canonical/seen_patients").fetchall()]
