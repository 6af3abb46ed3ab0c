"""A baseline on the trees' features, with one setting that validation patients choose."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from glassward import parquet
from glassward.cohort.splits import TRAIN, VALIDATION
from glassward.evaluation.measure import log_loss
from glassward.parquet import Columns
from glassward.study.fitted import Fitted, keep
from glassward.study.resume import Run
from glassward.study.stages import features

_MOST_CELLS = 25_000_000  # a fit may hold dense copies of the rows, at 8 bytes a cell

Fitter = Callable[[Any, Any, Any, float], Any]
"""From features, labels, weights and the setting to a model that has `risk_of`."""


def _trial(fit: Fitter, rows: Columns, setting: float) -> tuple[float, Any]:
    training, held = (parquet.take(rows, rows["split"] == each) for each in (TRAIN, VALIDATION))
    model = fit(training["x"], training["label"], training["weight"], setting)
    return log_loss(held["label"], model.risk_of(held["x"]), held["weight"]), model


def fit_tuned(
    run: Run, out: Path, name: str, kind: str, fit: Fitter, settings: Sequence[float]
) -> None:
    rows = features.within(run, _MOST_CELLS)
    tried = run.cluster.trials("searching", partial(_trial, fit, rows), settings)
    best = int(np.argmin([loss for loss, _ in tried]))
    models = [tried[best][1]]
    if run.study.student.refit:
        models.insert(0, fit(rows["x"], rows["label"], rows["weight"], settings[best]))
    Fitted([keep(out, name, kind, *models)]).save(out)
