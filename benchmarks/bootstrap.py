"""A paired bootstrap of two models, beside a loop over scikit-learn's AUROC and AUPRC."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.results import Disagreement, Timing, fastest
from glassward.evaluation.bootstrap import Replicates, replicate
from glassward.evaluation.measure import Measurer, resample
from glassward.evaluation.scored import Scored

REPLICATES = 1_000
METRICS = {"auroc": roc_auc_score, "auprc": average_precision_score}


def run() -> Iterator[Timing]:
    yield compare(patients=5_000, hours=1, looped=REPLICATES)
    yield compare(patients=6_000, hours=50, looped=100)


def compare(patients: int, hours: int, looped: int) -> Timing:
    """The loop runs `looped` replicates, and its time is scaled to all."""
    work = f"{REPLICATES} paired replicates of {patients * hours} rows"
    print(work, flush=True)
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(patients), hours)
    margin = rng.normal(size=patients)[patient] + rng.normal(size=len(patient)) - 3
    label = (rng.logistic(size=len(patient)) < margin).astype(np.int8)
    models = {name: Scored(label, expit(rng.normal(margin, 0.5))) for name in ("one", "other")}
    ours_seconds, ours = fastest(partial(by_sums, models, patient, patients), repeats=3)
    peer_seconds, theirs = fastest(partial(by_loop, models, patient, patients, looped))
    if not all(np.allclose(ours[key][:looped], theirs[key], 0, 1e-9) for key in theirs):
        raise Disagreement("scikit-learn finds other scores on the same resamples.")
    return Timing(work, "scikit-learn loop", ours_seconds, peer_seconds * REPLICATES / looped)


def by_sums(models: Mapping[str, Scored], patient: NDArray, patients: int) -> Replicates:
    measurers = {name: Measurer(scored, patient, patients) for name, scored in models.items()}
    return replicate(measurers, 0, range(REPLICATES))


def by_loop(
    models: Mapping[str, Scored], patient: NDArray, patients: int, replicates: int
) -> Replicates:
    found = {(model, metric): np.empty(replicates) for model in models for metric in METRICS}
    for number in range(replicates):
        draws = resample(patients, [number], 0)[:, 0].astype(np.int64)
        rows = np.repeat(np.arange(len(patient)), draws[patient])
        for (model, metric), values in found.items():
            values[number] = METRICS[metric](models[model].label[rows], models[model].risk[rows])
    return found
