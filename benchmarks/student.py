"""Fitting the student, and predicting with it, beside XGBoost `hist` and LightGBM."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import xgboost
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from benchmarks.results import Disagreement, Timing, fastest
from glassward.models.student.binning import bin_rows, fit_cuts
from glassward.models.student.boosting import TreeSettings, grow_forest
from glassward.models.student.xgboost_format import to_xgboost

THREADS = 2
SETTINGS = TreeSettings(200, max_depth=6, learning_rate=0.05, subsample=0.8, colsample_bytree=0.8)
TEST_ROWS = 20_000
AUROC_TOLERANCE = 0.005

Predictor = Callable[[NDArray], Any]


@dataclass(frozen=True)
class Case:
    rows: int
    features: int
    bins: int
    repeats: int = 1


CASES = [
    Case(8_000, 230, 256, repeats=3),
    Case(8_000, 230, 64, repeats=3),
    Case(18_000, 1_872, 256),
    Case(18_000, 1_872, 64),
    Case(1_000_000, 240, 256),
]


def run() -> Iterator[Timing]:
    print("Warming up", flush=True)
    x, y = cohort(1_000, 60)
    for fit in FITS.values():
        fit(x, y, SETTINGS, 256)(x)
    for case in CASES:
        yield from compare_fits(case)
    yield compare_predictions(200_000, 230)


def cohort(rows: int, features: int) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """A table shaped like window summaries, with about one event in seven rows.

    Each variable gives five correlated measurements and a count. A third of the variables are
    always measured; the others are missing in up to 60% of rows.
    """
    rng = np.random.default_rng(0)
    x, margin = np.empty((rows, features), np.float32), np.full(rows, -3.0)
    previous = np.zeros(rows, np.float32)
    for variable, first in enumerate(range(0, features, 6)):
        level = rng.standard_normal((rows, 1), np.float32)
        summaries = level + 0.5 * rng.standard_normal((rows, 6), np.float32)
        summaries[:, 5] = rng.poisson(6, rows) + 1
        if variable % 3:
            summaries[rng.random(rows) < rng.uniform(0, 0.6)] = [np.nan] * 5 + [0]
        x[:, first : first + 6] = summaries[:, : features - first]
        if variable < 12:
            now = level[:, 0]
            margin += (now + 0.3 * (now**2 - 1) + 0.3 * now * previous) / (1 + variable / 4)
            previous = now
    return x, (rng.logistic(size=rows) < margin).astype(np.float64)


def fit_student(x: NDArray, y: NDArray, settings: TreeSettings, bins: int) -> Predictor:
    binned = bin_rows(x, fit_cuts(x, bins, THREADS), THREADS)
    return partial(grow_forest(binned, y, settings, threads=THREADS).risk, threads=THREADS)


def fit_xgboost(
    x: NDArray, y: NDArray, settings: TreeSettings, bins: int, threads: int = THREADS
) -> Predictor:
    parameters = asdict(settings) | {
        "objective": "binary:logistic",
        "tree_method": "hist",
        "max_bin": bins,
        "nthread": threads,
    }
    trees = parameters.pop("n_estimators")
    data = xgboost.QuantileDMatrix(x, y, max_bin=bins, nthread=threads)
    return xgboost.train(parameters, data, trees).inplace_predict


def fit_lightgbm(x: NDArray, y: NDArray, settings: TreeSettings, bins: int) -> Predictor:
    parameters = {
        "objective": "binary",
        "max_depth": settings.max_depth,
        "num_leaves": 2**settings.max_depth,
        "learning_rate": settings.learning_rate,
        "bagging_fraction": settings.subsample,
        "bagging_freq": 1,
        "feature_fraction": settings.colsample_bytree,
        "min_sum_hessian_in_leaf": settings.min_child_weight,
        "min_data_in_leaf": 1,
        "lambda_l2": settings.reg_lambda,
        "max_bin": bins,
        "num_threads": THREADS,
        "seed": settings.random_state,
        "verbosity": -1,
    }
    return lightgbm.train(parameters, lightgbm.Dataset(x, y), settings.n_estimators).predict


FITS = {"student": fit_student, "xgboost": fit_xgboost, "lightgbm": fit_lightgbm}


def compare_fits(case: Case) -> Iterator[Timing]:
    work = f"fit {case.rows} x {case.features} with {case.bins} bins"
    print(work, flush=True)
    x, y = cohort(case.rows + TEST_ROWS, case.features)
    train, test = slice(case.rows), slice(case.rows, None)
    seconds, auroc = {}, {}
    for name, fit in FITS.items():
        task = partial(fit, x[train], y[train], SETTINGS, case.bins)
        seconds[name], predict = fastest(task, case.repeats)
        auroc[name] = roc_auc_score(y[test], predict(x[test]))
        print(f"  {name:9}{seconds[name]:7.2f} s, AUROC {auroc[name]:.4f}", flush=True)
        if abs(auroc[name] - auroc["student"]) > AUROC_TOLERANCE:
            raise Disagreement(f"{name}'s AUROC is over {AUROC_TOLERANCE} from the student's.")
        if name != "student":
            yield Timing(work, name, seconds["student"], seconds[name])


def compare_predictions(rows: int, features: int) -> Timing:
    work = f"predict {rows} x {features}"
    print(work, flush=True)
    x, y = cohort(rows, features)
    train = slice(8_000)
    forest = grow_forest(bin_rows(x[train], fit_cuts(x[train])), y[train], SETTINGS)
    booster = xgboost.Booster(
        {"nthread": THREADS}, model_file=bytearray(to_xgboost(forest), "utf-8")
    )
    ours_seconds, ours = fastest(partial(forest.risk, x, THREADS), repeats=3)
    peer_seconds, theirs = fastest(partial(booster.inplace_predict, x), repeats=3)
    if not np.allclose(ours, theirs, rtol=0, atol=1e-5):
        raise Disagreement("XGBoost predicts other risks from the same model.")
    return Timing(work, "xgboost", ours_seconds, peer_seconds)
