"""Tables for a length of stay. Intervals come from resampled patients."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassward.evaluation.analysis import Row
from glassward.evaluation.bootstrap import interval, shares
from glassward.evaluation.measure import rank_scores, resample
from glassward.evaluation.scored import Floats
from glassward.limits import SMALLEST_COUNT, masked_alike

Measure = Callable[[Floats, Floats], dict[str, float]]
"""From a model's answers and each row's weight."""


def endings(
    long: NDArray[np.bool_], died: NDArray[np.bool_], risks: Mapping[str, Floats]
) -> list[Row]:
    groups = {"still there": long, "discharged alive": ~long & ~died, "died": ~long & died}
    counts, rows = masked_alike([int(own.sum()) for own in groups.values()]), list[Row]()
    for (state, own), count in zip(groups.items(), counts, strict=True):
        rows.append({"state": state, "stays": count})
        shown, both = own.sum() >= SMALLEST_COUNT, own | long
        for model, risk in risks.items():
            auroc = rank_scores(long[both], risk[both], np.ones(both.sum()))["auroc"]
            rows[-1][f"{model}_risk"] = float(risk[own].mean()) if shown else np.nan
            rows[-1][f"{model}_auroc"] = auroc if shown else np.nan
    return rows


def cut_off_scores(label: NDArray[np.bool_], risks: Mapping[str, Floats], *draws: Any) -> list[Row]:
    return _with_intervals(partial(rank_scores, label), risks, *draws)


def day_scores(days: Floats, estimates: Mapping[str, Floats], *draws: Any) -> list[Row]:
    def measure(estimate: Floats, weight: Floats) -> dict[str, float]:
        errors, spread = estimate - days, days - np.average(days, weights=weight)
        return {
            "mae": float(np.average(np.abs(errors), weights=weight)),
            "r2": float(1 - weight @ errors**2 / (weight @ spread**2)),
        }

    return _with_intervals(measure, estimates, *draws)


def _with_intervals(
    measure: Measure, answers: Mapping[str, Floats], patients: NDArray[Any], count: int, seed: int
) -> list[Row]:
    keys, patient = np.unique(patients, return_inverse=True)
    rows = list[Row]()
    for model, answer in answers.items():
        replicates = [
            measure(answer, drawn[patient])
            for numbers in shares(count)
            for drawn in resample(len(keys), numbers, seed).T
        ]
        rows.append({"model": model})
        for name, value in measure(answer, np.ones(len(answer))).items():
            low, high = interval(np.array([each[name] for each in replicates]))
            rows[-1] |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return rows
