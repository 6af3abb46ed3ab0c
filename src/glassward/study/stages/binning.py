"""The rows as bytes, cut at round numbers near the training rows' quantiles, once for all trees."""

from pathlib import Path

import numpy as np

from glassward.cohort.splits import TRAIN
from glassward.models.rows import Rows
from glassward.models.student.binning import bin_rows, fit_cuts
from glassward.study.resume import Run, Stage
from glassward.study.stages import features
from glassward.study.stages.features import FEATURES


def result(run: Run) -> Rows:
    return Rows.load(run[BINNING] / "rows.npz")


def _work(run: Run, out: Path) -> None:
    x, rows = features.matrix(run), features.rows(run)
    training = x[rows["split"] == TRAIN]
    cuts = fit_cuts(training, run.study.student.max_bin).rounded(np.fmin.reduce(training))
    del training
    label, untaught = rows["label"].astype(np.float32), np.full(len(x), np.nan, np.float32)
    about = (rows[name] for name in ("weight", "key", "patient_key", "split"))
    Rows(bin_rows(x, cuts), label, untaught, *about).save(out / "rows.npz")


BINNING = Stage(
    "binning",
    _work,
    (FEATURES,),
    (),
    ("models", "rounding.py"),
    lambda run: run.study.student.max_bin,
)
