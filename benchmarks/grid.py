"""The paper's 80-point β/λ/γ grid, beside 80 XGBoost fits. Both run as Ray Tune trials."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from benchmarks.results import Disagreement, Timing, fastest
from benchmarks.student import AUROC_TOLERANCE, SETTINGS, cohort, fit_xgboost
from glassward.cluster.workers import Cluster
from glassward.cohort.splits import TRAIN, VALIDATION
from glassward.models.rows import Rows
from glassward.models.search import Search
from glassward.models.settings import StudentSettings
from glassward.models.student.binning import bin_rows, fit_cuts

GRID = StudentSettings(lam=[0.01, 0.05, 0.1, 0.2], early_stopping=False)
TRAINING, HELD, FEATURES = 8_000, 4_000, 230
# Falling from 0.30, so that each γ makes other variables strong and no point is skipped.
PRIORITY = np.array([0.3, 0.18, 0.12, 0.08, *[0.04] * 8])


def run() -> Iterator[Timing]:
    points = len(GRID.beta) * len(GRID.lam) * len(GRID.gamma)
    work = f"{points} points on {TRAINING} x {FEATURES}"
    print(work, flush=True)
    x, y = cohort(TRAINING + HELD, FEATURES)
    with TemporaryDirectory(prefix="glassward-bench-") as name, Cluster(Path(name)) as cluster:
        cluster.trials("starting Ray", abs, range(2))
        ours_seconds, ours = fastest(partial(by_student, cluster, x, y))
        fits = partial(cluster.trials, "xgboost", partial(by_xgboost, x, y), range(points))
        peer_seconds, theirs = fastest(fits)
    print(f"  mean AUROC {np.mean(ours):.4f}, and the peer's {np.mean(theirs):.4f}", flush=True)
    if len(ours) != points or np.mean(ours) < np.mean(theirs) - AUROC_TOLERANCE:
        raise Disagreement("The student's trials are fewer or less accurate than XGBoost's.")
    yield Timing(work, "xgboost under tune", ours_seconds, peer_seconds)


def by_student(cluster: Cluster, x: NDArray, y: NDArray) -> list[float]:
    binned, key = bin_rows(x, fit_cuts(x[:TRAINING], GRID.max_bin)), np.arange(len(y), dtype="u8")
    label, split = y.astype(np.float32), np.where(key < TRAINING, TRAIN, VALIDATION)
    rows = Rows(binned, label, label, np.ones_like(label), key, key, split)
    variable = np.arange(FEATURES) // 6
    variable[variable >= len(PRIORITY)] = -1
    search = Search(rows.training, rows.validation, SETTINGS, GRID, variable, PRIORITY, PRIORITY)
    return [each["auroc"] for each in cluster.trials("student", search.scores, search.grid(0.5))]


def by_xgboost(x: NDArray, y: NDArray, _: int) -> float:
    predict = fit_xgboost(x[:TRAINING], y[:TRAINING], SETTINGS, GRID.max_bin, threads=1)
    return roc_auc_score(y[TRAINING:], predict(x[TRAINING:]))
