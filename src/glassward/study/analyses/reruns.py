"""Analyses that carry out the whole study again: other splits, horizons or predictors."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from glassward.cohort.splits import SPLITS
from glassward.evaluation.analysis import Analysis, Row
from glassward.evaluation.results import Evaluation
from glassward.progress import console
from glassward.sources.vocabulary import describe
from glassward.study.resume import Run
from glassward.study.stages import cohort, evaluation, features
from glassward.study.stages.cohort import COHORT
from glassward.study.stages.evaluation import EVALUATION

_SHOWN = ("auroc", "auprc", "utility", "ece", "ccs")
_MODELS = ("student", "kd", "teacher", "xgboost", "scorecard", "interaction", "ebm", "no_graph")


def _again(run: Run, changes: dict[str, Any]) -> Evaluation | None:
    """None if the changed cohort has too few events."""
    console.print(f"  {', '.join(f'{k}={v}' for k, v in changes.items())}", style="bold")
    if features.shortage(run.variant(changes, COHORT)):
        return None
    return evaluation.result(run.variant(changes, EVALUATION))


def _rows(about: Row, judged: Evaluation) -> list[Row]:
    rows = {model: about | {"model": model} for model in _MODELS if model in judged.thresholds}
    for each in judged.estimates:
        if each.model in rows and each.metric in _SHOWN:
            ends = {f"{each.metric}_low": each.low, f"{each.metric}_high": each.high}
            rows[each.model] |= {each.metric: each.value} | ends
    return list(rows.values())


def _by_setting(
    run: Run, key: str, own: int | None, values: list[int]
) -> tuple[dict[int, Evaluation], str]:
    """The study at each value of a setting, and a sentence on those that could not be run."""
    tried = {v: evaluation.result(run) if v == own else _again(run, {key: v}) for v in values}
    short = ", ".join(str(value) for value, judged in tried.items() if not judged)
    note = f" These had too few events: {short}." if short else ""
    return {value: judged for value, judged in tried.items() if judged}, note


def repeats(run: Run) -> Iterator[Analysis]:
    first, count = run.study.seed, run.study.evaluation.repeats
    if count == 1:
        return
    found, short = _by_setting(run, "seed", first, [(first + i) % 2**31 for i in range(count)])
    rows = [row for seed, judged in found.items() for row in _rows({"seed": seed}, judged)]
    summary: list[Row] = []
    for model in dict.fromkeys(row["model"] for row in rows):
        if any(model not in judged.thresholds for judged in found.values()):
            continue
        for metric in (each for each in _SHOWN if each in rows[0]):
            values, own = (
                np.array([judged.estimate(name, metric).value for judged in found.values()])
                for name in (model, "student")
            )
            lead = own - values
            summary.append(
                {"model": model, "metric": metric, "mean": float(values.mean())}
                | {f"student_lead_{f.__name__}": float(f(lead)) for f in (np.mean, np.min, np.max)}
            )
    yield Analysis(
        "repeats-summary",
        f"Over {len(found)} seeds",
        "Each seed draws the split and trains every model again. The splits share patients, so "
        f"the range is given and no interval.{short}",
        summary,
    )
    split = SPLITS[evaluation.judged_split(run.study)]
    yield Analysis("repeats", "Each seed", f"On that seed's {split} patients.", rows)


def horizons(run: Run) -> Iterator[Analysis]:
    study = run.study
    if study.analyses != "all":
        return
    rows, note = list[Row](), "Not done: the outcome has no horizon."
    if own := study.outcome.horizon:
        wanted = sorted({own, *study.evaluation.horizons})
        found, short = _by_setting(run, "outcome.horizon", own, wanted)
        rows = [row for hours, judged in found.items() for row in _rows({"horizon": hours}, judged)]
        note = f"Every model is trained again for each horizon, in hours.{short}"
    yield Analysis("horizons", "Horizons", note, rows)


def without_scores(run: Run) -> Iterator[Analysis]:
    if run.study.analyses != "all":
        return
    scores = [v for v in cohort.buckets(run).spec.variables if describe(v).system == "score"]
    rows, note = list[Row](), "Not done: no such score is among the predictors."
    changes = {"outcome.not_predictors": [*run.study.outcome.not_predictors, *scores]}
    if scores and (judged := _again(run, changes)):
        rows = _rows({"predictors": "all"}, evaluation.result(run))
        rows += _rows({"predictors": "no scores"}, judged)
        note = f"Every model is trained again without {', '.join(scores)}. Their inputs stay."
    yield Analysis("sofa-excluded", "Without SOFA and qSOFA", note, rows)
