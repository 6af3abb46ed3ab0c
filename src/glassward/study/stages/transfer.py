"""The transfer set: the real rows with their soft labels, and synthetic stays with theirs."""

import operator
from functools import partial, reduce
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glassward.cohort.sampling import developing
from glassward.cohort.splits import TRAIN, VALIDATION, assign_folds
from glassward.features.batch import Batch
from glassward.hashing import mix
from glassward.models.base import logistic
from glassward.models.rows import Rows
from glassward.models.student.binning import Cuts, bin_rows
from glassward.models.synthetic import synthesise
from glassward.parquet import Columns
from glassward.study.resume import Run, Stage
from glassward.study.stages import binning, cohort, teacher
from glassward.study.stages.teacher import TEACHER


def result(run: Run, refitted: bool = False) -> Rows:
    """With `refitted`, the synthetic stays have the labels of the saved teacher.

    Those carry what it learned from validation patients, so they must not be used to choose.
    """
    rows = Rows.load(run[TRANSFER] / "rows.npz")
    return rows.taught(np.load(run[TRANSFER] / "refitted.npy")) if refitted else rows


def _synthetic_rows(
    stage: Path,
    samples: Columns,
    real: Batch,
    cuts: Cuts,
    folds: int,
    seed: int,
    job: tuple[int, int],
) -> tuple[Rows, NDArray[np.float32]]:
    # Both parents come from one fold of the training patients, or both from the validation
    # patients (fold -1), so the network that labels their child has seen neither.
    fold, copy = job
    own = np.where(samples["split"] == VALIDATION, -1, assign_folds(samples["patient_key"], folds))
    mine = own == fold
    children = synthesise(real.take(mine), np.random.default_rng([seed, fold + 1, copy]))
    soft, refitted = (
        logistic(blend.log_odds(children, None if fold < 0 else fold, all_trees=True)).astype(
            np.float32
        )
        for blend in (teacher.result(stage, selected=True), teacher.result(stage))
    )
    rows = Rows(
        binned=bin_rows(children.features, cuts),
        label=np.full_like(soft, np.nan),
        soft=soft,
        weight=np.ones_like(soft),
        key=mix(samples["key"][mine], 100 + copy),
        patient_key=samples["patient_key"][mine],
        split=np.full(len(soft), VALIDATION if fold < 0 else TRAIN, np.int8),
    )
    return rows, refitted


def _work(run: Run, out: Path) -> None:
    study, buckets = run.study, cohort.buckets(run)
    rows = binning.result(run).taught(teacher.soft_labels(run))
    refitted = [rows.soft]
    room = study.features.max_cells // (len(rows) * rows.binned.n_features) - 1
    # An hourly task already shows each stay at many shifts.
    if (copies := min(study.student.synthetic, room)) > 0 and not study.cohort.hourly:
        samples, real = buckets.gather(run.workers, "gathering", developing)
        folds = study.teacher.folds
        job = partial(
            _synthetic_rows, run[TEACHER], samples, real, rows.binned.cuts, folds, study.seed
        )
        jobs = [(fold, copy) for fold in range(-1, folds) for copy in range(copies)]
        parts, labels = zip(*run.workers.map("synthetic stays", job, jobs), strict=True)
        rows, refitted = reduce(operator.add, parts, rows), [*refitted, *labels]
    np.save(out / "refitted.npy", np.concatenate(refitted))
    rows.save(out / "rows.npz")


TRANSFER = Stage("transfer", _work, (TEACHER,), (), (), lambda run: run.study.student.synthetic)
