"""Who is in the cohort, and how the student treats its leading variables."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from glassward import parquet, records
from glassward.cohort.sampling import one_row_each
from glassward.cohort.splits import SPLITS, VALIDATION
from glassward.explaining.effects import EffectPoint, effects
from glassward.explaining.wording import named
from glassward.features.portrait import Portrait, first_values, portray
from glassward.parquet import Columns
from glassward.study.judging import traits_of
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort, student
from glassward.study.stages.cohort import Buckets
from glassward.study.stages.evaluation import judged_split
from glassward.study.stages.ingest import INGEST
from glassward.study.stages.student import STUDENT

_LEADING = 14
_EFFECT_PATIENTS = 1500


@dataclass(frozen=True)
class Portrayed:
    table_one: Portrait
    effects: list[EffectPoint]


def result(run: Run) -> Portrayed:
    return records.load(run[PORTRAIT] / "portrait.json", Portrayed)


def _look(
    buckets: Buckets, series: list[int], split: int, share: float, bucket: int
) -> tuple[Columns, Columns]:
    """A row for each stay; and the features at one random hour of some held-out patients."""
    samples, batch = buckets.read(bucket)
    grid, starts = batch.grid, np.unique(batch.stay, return_index=True)[1]
    stays = {
        "stay_id": grid.stay_ids,
        "split": samples["split"][starts],
        "case": np.bincount(batch.stay, samples["label"], len(starts)) > 0,
        "values": np.column_stack([grid.statics, *(first_values(grid, at) for at in series)]),
    }
    rows = one_row_each(samples, split, share)
    return stays, {"key": samples["key"][rows], "x": batch.take(rows).features}


def _work(run: Run, out: Path) -> None:
    buckets, split = cohort.buckets(run), judged_split(run.study)
    spec, trees = buckets.spec, student.result(run, selected=split == VALIDATION)
    gain = trees.importance(spec)
    numeric = [at for at, channel in enumerate(spec.series) if channel.code is None]
    series = sorted(numeric, key=lambda at: -gain[spec.series[at].variable])[:_LEADING]
    share = _EFFECT_PATIENTS / cohort.result(run).flow.splits[SPLITS[split]].patients
    parts = run.workers.map(
        "describing", partial(_look, buckets, series, split, share), buckets.numbers
    )
    stays, sample = map(parquet.concatenate, zip(*parts, strict=True))
    channels = [*spec.statics, *(spec.series[at] for at in series)]
    numbers = {
        ", ".join(filter(None, named(channel))): values
        for channel, values in zip(channels, stays["values"].T, strict=True)
        if channel.code is None
    }
    held = stays["split"] == split
    groups = {
        "training" if split == VALIDATION else "development": ~held,
        SPLITS[split]: held,
        "without the outcome": ~stays["case"],
        "with the outcome": stays["case"],
    }
    table = portray(groups, traits_of(stays["stay_id"], run[INGEST]), numbers)
    shapes = effects(trees.forest, sample["x"][np.argsort(sample["key"])], spec)
    records.save(out / "portrait.json", Portrayed(table, shapes))


PORTRAIT = Stage("portrait", _work, (STUDENT,), (), ("explaining", "study/judging.py"))
