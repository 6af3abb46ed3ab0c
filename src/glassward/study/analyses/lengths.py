"""For a length of stay: how the short stays ended, a second cut-off, and the number of days."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassward import parquet
from glassward.cluster.crew import Crew
from glassward.cohort.lengths import read_lengths
from glassward.cohort.sampling import HourSampling
from glassward.cohort.splits import SPLITS, TRAIN
from glassward.evaluation.analysis import Analysis, Row
from glassward.evaluation.lengths import cut_off_scores, day_scores, endings
from glassward.limits import SMALLEST_COUNT
from glassward.models.base import Scorer, logistic, risks_of
from glassward.models.interaction.encoding import Layout
from glassward.models.interaction.fitting import Lesson, lesson_rows
from glassward.models.rows import Rows
from glassward.models.search import Point, Search
from glassward.models.student.binning import Cuts, bin_rows
from glassward.models.trees import Trees
from glassward.parquet import Columns
from glassward.study.fitted import Fitted
from glassward.study.resume import Run
from glassward.study.stages import (
    binning,
    cohort,
    evaluation,
    features,
    interaction,
    scoring,
    student,
)
from glassward.study.stages.cohort import Buckets
from glassward.study.stages.ingest import INGEST
from glassward.study.stages.student import STUDENT

_SECTION = "lengths"
_MEMBERS = 2
_MODELS = ("student", "interaction")


@dataclass(frozen=True, eq=False)
class _Stays:
    lengths: Columns
    cut_off: float
    longest: float
    """Days are learned as a share of this, by the log loss, which estimates their mean."""

    def column(self, name: str, stay_ids: NDArray[Any]) -> NDArray[Any]:
        return self.lengths[name][np.searchsorted(self.lengths["stay_id"], stay_ids)]

    def targets(self, days: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.column_stack([days > self.cut_off, (days / self.longest).clip(0, 1)])


def _feed(
    buckets: Buckets, chances: HourSampling, layout: Layout, stays: _Stays, bucket: int
) -> Columns:
    samples, batch = features.sampled(buckets, chances, bucket)
    days = stays.column("days", samples["stay_id"])
    return parquet.take(lesson_rows(samples, batch, layout, stays.targets(days)), ~np.isnan(days))


def _distil(
    search: Search, point: Point, lesson: Lesson, rows: Columns, cuts: Cuts, job: tuple[int, Any]
) -> list[Scorer]:
    """The student's trees for one target, taught by that target's networks."""
    target, network = job
    soft = logistic(network.log_odds(lesson.readings(rows))).astype(np.float32)
    about = (rows[name] for name in ("weight", "key", "patient_key", "split"))
    both = Rows(bin_rows(rows["x"], cuts), rows["targets"][:, target], soft, *about)
    forest = both.training.grow(search.trees, point.rho, search.steering(point))
    return [Trees.of(both.validation.stop_early(forest)), network]


def _score(buckets: Buckets, split: int, models: list[Scorer], bucket: int) -> Columns:
    samples, batch = buckets.read(bucket, lambda samples: samples["split"] == split)
    return samples | {"answers": risks_of(models, batch).T}


def _fit(run: Run, stays: _Stays) -> list[Scorer]:
    """The student and the interaction model for the second cut-off, then both for the days."""
    from glassward.models.interaction.model import Interactions

    buckets, lesson = cohort.buckets(run), interaction.lesson(run)
    count = min(_MEMBERS, lesson.settings.members)
    settings = lesson.settings.model_copy(update={"members": count})
    lesson = replace(lesson, settings=settings, refit=False)
    feed = partial(_feed, buckets, interaction.sampling(run), lesson.layout, stays)
    trained = run.cluster.train_networks(
        "other lengths", feed, buckets.numbers, lesson, Crew(2 * count, run.study.teacher.threads)
    )
    members = [member for member, _ in trained]
    networks = [Interactions.averaged(members[at : at + count]) for at in (0, count)]
    rows = parquet.concatenate(run.workers.map("gathering", feed, buckets.numbers))
    rows = parquet.take(rows, np.argsort(rows["key"]))
    chosen, binned = Fitted.load(run[STUDENT]).chosen, binning.result(run)
    point = Point(*(chosen[name] for name in ("rho", "beta", "lam", "gamma")))
    job = partial(_distil, student.prepare(run, binned), point, lesson, rows, binned.binned.cuts)
    fitted = run.workers.map("their students", job, list(enumerate(networks)))
    return [model for both in fitted for model in both]


def lengths(run: Run) -> Iterator[Analysis]:
    study, buckets = run.study, cohort.buckets(run)
    if not (limit := study.outcome.long_after) or study.cohort.hourly:
        return
    read = partial(read_lengths, study.cohort, study.outcome, run[INGEST])
    found = parquet.concatenate(run.workers.map("lengths", read, buckets.numbers))
    split = evaluation.judged_split(study)
    stays = _Stays(parquet.take(found, np.argsort(found["stay_id"])), 7 if limit == 3 else 3, 0)
    yield _endings(run, stays, split, limit)
    if not study.compares_explanations:
        return
    training = stays.column("days", scoring.predictions(run, TRAIN)["stay_id"])
    training = training[~np.isnan(training)]
    stays = replace(stays, longest=float(np.quantile(training, 0.995)))
    job = partial(_score, buckets, split, _fit(run, stays))
    rows = parquet.concatenate(run.workers.map("scoring", job, buckets.numbers))
    rows["days"] = stays.column("days", rows["stay_id"])
    rows = parquet.take(rows, np.argsort(rows["key"]))
    yield from _other_targets(parquet.take(rows, ~np.isnan(rows["days"])), stays, training, run)


def _endings(run: Run, stays: _Stays, split: int, limit: float) -> Analysis:
    rows, thresholds = scoring.predictions(run, split), evaluation.result(run).thresholds
    died = stays.column("died_sooner", rows["stay_id"])
    risks = {name: rows[name] for name in thresholds if name in _MODELS}
    return Analysis(
        "endings",
        "Death ends a stay too",
        f"The {SPLITS[split]} stays by their state on day {limit:g}, with each model's mean risk "
        "of a long stay, and its AUROC for telling the long stays from that group. A low risk "
        "can mean an early death, so it is no sign that a patient is well.",
        endings(rows["label"] == 1, died, risks),
        _SECTION,
    )


def _other_targets(
    rows: Columns, stays: _Stays, training: NDArray[np.float64], run: Run
) -> Iterator[Analysis]:
    names, answers = _MODELS, rows["answers"].T
    resampling = rows["patient_key"], run.study.evaluation.bootstraps, run.study.seed
    longer, scores = rows["days"] > stays.cut_off, list[Row]()
    note = "Not done: too few stays lie on one side of it."
    if min(longer.sum(), (~longer).sum()) >= SMALLEST_COUNT:
        scores = cut_off_scores(longer, dict(zip(names, answers[:2], strict=True)), *resampling)
        note = (
            f"{longer.mean():.0%} of the stays are this long. Both models are trained again, on "
            "training patients. The student keeps its settings and priorities, and its teacher "
            "here is the interaction model."
        )
    title = f"More than {stays.cut_off:g} days"
    yield Analysis("other-cut-off", title, note, scores, _SECTION)
    days = dict(zip(names, stays.longest * answers[2:], strict=True))
    for name, usual in (("mean", training.mean()), ("median", np.median(training))):
        days[f"the training {name}"] = np.full(len(longer), usual)
    yield Analysis(
        "days",
        "The number of days",
        "The mean absolute error in days, and R², of both models trained again to estimate the "
        "mean length. Stays that have not ended are left out.",
        day_scores(rows["days"], days, *resampling),
        _SECTION,
    )
