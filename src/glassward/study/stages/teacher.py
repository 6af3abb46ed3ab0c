"""The teacher, one member to a fold, and its out-of-fold risks for the rows that trees learn."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray

from glassward import parquet
from glassward.cohort.sampling import HourSampling
from glassward.cohort.splits import TRAIN, assign_folds
from glassward.evaluation.recalibration import fit_line
from glassward.models.base import logistic
from glassward.models.rows import Rows
from glassward.models.student.boosting import TreeSettings
from glassward.models.trees import Trees
from glassward.parquet import Columns
from glassward.study.fitted import SAVED, Fit, Fitted, keep
from glassward.study.resume import Run, Stage
from glassward.study.stages import binning, cohort, features
from glassward.study.stages.binning import BINNING
from glassward.study.stages.cohort import Buckets
from glassward.study.stages.networks import ALONE, NETWORKS

if TYPE_CHECKING:
    from glassward.models.blend import Blend

NETWORK = Fit("network", "networks", "teacher.network")


def result(stage: Path, selected: bool = False) -> Blend:
    """The saved teacher, or the one that never learned from validation patients."""
    return cast("Blend", Fitted.load(stage).fits[0].load(stage, selected))


def soft_labels(run: Run) -> NDArray[np.float64]:
    return np.load(run[TEACHER] / "soft.npy")


def _grow_member(rows: Rows, folds: int, seed: int, refit: bool, fold: int) -> list[Trees]:
    """Trees from the training patients outside `fold`; with `refit`, then with validation ones."""
    others = rows.take(assign_folds(rows.patient_key, folds) != fold)
    training = others.training
    settings = TreeSettings(
        n_estimators=700,
        max_depth=5,
        learning_rate=0.025,
        colsample_bytree=0.15,
        min_child_weight=max(3.0, float(training.label @ training.weight) / 150),
        reg_lambda=10,
        random_state=seed * folds + fold,
    )
    forests = [rows.validation.stop_early(training.grow(settings))]
    if refit:  # more patients bear more trees
        count = round(forests[0].n_trees * len(others) / len(training))
        forests.append(others.grow(replace(settings, n_estimators=count)))
    return list(map(Trees.of, forests))


def _ask(blend: Blend, buckets: Buckets, sampling: HourSampling, bucket: int) -> Columns:
    samples, batch = features.sampled(buckets, sampling, bucket)
    folds = assign_folds(samples["patient_key"], len(blend.networks.weights))
    log_odds = blend.out_of_fold(batch, np.where(samples["split"] == TRAIN, folds, -1))
    return {"key": samples["key"], "log_odds": log_odds}


def _work(run: Run, out: Path) -> None:
    from glassward.models.blend import Blend, Mixture
    from glassward.models.networks import Networks

    settings, buckets, rows = run.study.teacher, cohort.buckets(run), binning.result(run)
    networks = Networks.load(run[NETWORKS] / SAVED, ALONE.stem)
    refit = run.study.student.refit and settings.tree_share > 0
    grow = partial(_grow_member, rows, settings.folds, run.study.seed, refit)
    trees = run.workers.map(
        "growing trees", grow, range(settings.folds if settings.tree_share else 0)
    )
    blend = Blend(networks, tuple(each[0] for each in trees), Mixture(settings.tree_share))
    ask = partial(_ask, blend, buckets, features.result(run).sampling)
    answers = parquet.concatenate(run.workers.map("soft labels", ask, buckets.numbers))
    log_odds = answers["log_odds"][np.argsort(answers["key"])]
    slope, intercept = (
        fit_line(log_odds, rows.label, rows.weight) if settings.calibrate else (1.0, 0.0)
    )
    np.save(out / "soft.npy", logistic(slope * log_odds + intercept))
    blend = replace(blend, mixture=Mixture(settings.tree_share, slope, intercept))
    saved = replace(blend, trees=tuple(each[-1] for each in trees))
    fit = keep(out, "teacher", "blend", saved, blend if refit else None)
    Fitted([fit, NETWORK], curves=Fitted.load(run[NETWORKS]).curves).save(out)


TEACHER = Stage(
    "teacher", _work, (NETWORKS, BINNING), ("teacher",), (), lambda run: run.study.student.refit
)
