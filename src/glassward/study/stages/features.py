"""The window summaries of the training and validation rows, screened for leaks."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glassward import parquet, records
from glassward.cohort.sampling import HourSampling, developing, some_patients
from glassward.cohort.splits import TRAIN
from glassward.errors import InputError
from glassward.features.batch import Batch
from glassward.features.screening import Screen, screen
from glassward.parquet import Columns
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort
from glassward.study.stages.cohort import COHORT, Buckets


@dataclass(frozen=True)
class Features:
    screen: Screen
    sampling: HourSampling
    clipped: dict[str, int]


def result(run: Run) -> Features:
    return records.load(run[FEATURES] / "features.json", Features)


def rows(run: Run) -> Columns:
    """`label`, `weight`, `split`, `key` and `patient_key` of the sampled rows, sorted by key."""
    return parquet.read_columns(run[FEATURES] / "rows.parquet")


def matrix(run: Run, rows: int | None = None) -> NDArray[np.float32]:
    """The features of all rows, or of the first ones, which are a random sample."""
    return np.array(np.load(run[FEATURES] / "x.npy", mmap_mode="r")[:rows])


def within(run: Run, cells: int) -> Columns:
    """The `rows` with their features as `x`, of as many patients as fill about `cells`."""
    found: Columns = rows(run) | {"x": matrix(run)}
    return parquet.take(found, some_patients(found["patient_key"], cells / found["x"].size))


def shortage(run: Run) -> str | None:
    """Why nothing can be trained on this cohort, if that is so."""
    found = cohort.result(run)
    if message := found.flow.shortage(run.study.cohort, run.study.split.test > 0):
        return message
    if found.spec is None:
        return (
            "No variable is recorded in enough training stays before the prediction time. "
            "Check that the events' stay ids and times match the stays table."
        )
    return None


def sampled(buckets: Buckets, sampling: HourSampling, bucket: int) -> tuple[Columns, Batch]:
    """One bucket's share of the rows that trees learn from."""
    samples, batch = buckets.read(bucket, developing)
    samples["weight"] = sampling.weights(samples)
    kept = samples["weight"] > 0
    return parquet.take(samples, kept), batch.take(kept)


def _summarise(
    buckets: Buckets, sampling: HourSampling, bucket: int
) -> tuple[Columns, Counter[str]]:
    samples, batch = sampled(buckets, sampling, bucket)
    names = ("label", "weight", "split", "key", "patient_key", "end_hour")
    return {name: samples[name] for name in names} | {"x": batch.features}, batch.grid.clipped


def _work(run: Run, out: Path) -> None:
    if message := shortage(run):
        raise InputError(message)
    buckets, settings = cohort.buckets(run), run.study.features
    budget = settings.max_cells // len(buckets.spec.feature_names)
    sampling = HourSampling.within(max(budget, 1000), cohort.result(run).flow)
    parts = run.workers.map("summarising", partial(_summarise, buckets, sampling), buckets.numbers)
    clipped = sum((counts for _, counts in parts), Counter[str]())
    found = parquet.concatenate(parts.pop()[0] for _ in range(len(parts)))
    found = parquet.take(found, np.argsort(found["key"]))
    x, training = found.pop("x"), found["split"] == TRAIN
    screened = screen(
        x[training],
        found["label"][training],
        found["end_hour"][training],
        buckets.spec,
        settings.trusted,
    )
    screened.refuse_leaks()
    np.save(out / "x.npy", x)
    parquet.write_columns(out / "rows.parquet", found)
    records.save(out / "features.json", Features(screened, sampling, dict(sorted(clipped.items()))))


FEATURES = Stage("features", _work, (COHORT,), (), ())
