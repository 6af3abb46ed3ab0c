"""The student's rules, judged on patients that it never learned from."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glassward import records
from glassward.cohort.splits import VALIDATION
from glassward.evaluation.rates import GROUPS
from glassward.explaining import paths, rules
from glassward.explaining.wording import phrases
from glassward.hashing import mix
from glassward.limits import SMALLEST_COUNT
from glassward.output import write_records
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort, features, graph, student
from glassward.study.stages.cohort import Buckets
from glassward.study.stages.evaluation import judged_split
from glassward.study.stages.student import STUDENT

_FOLDING_ROWS = 8000
_SHOWN_EACH_WAY = 6


@dataclass(frozen=True)
class Digest:
    count: int
    leading: list[rules.Rule]
    """The most important in each direction, among those that imply no count under ten."""


def result(run: Run) -> Digest:
    return records.load(run[RULES] / "digest.json", Digest)


def _count(buckets: Buckets, found: list[paths.Path], split: int, bucket: int) -> NDArray[np.int32]:
    samples, batch = buckets.read(bucket, lambda samples: samples["split"] == split)
    group = (mix(samples["patient_key"], 6) % np.uint64(GROUPS)).astype(np.int64)
    counts, done = np.zeros((len(found) + 1, 2, GROUPS), np.int32), 0
    for piece in batch.pieces():
        rows = slice(done, done := done + len(piece))
        counts += rules.count_matches(found, piece.features, samples["label"][rows], group[rows])
    return counts


def _count_several(
    buckets: Buckets, found: list[paths.Path], split: int, numbers: range
) -> NDArray[np.int32]:
    return sum(
        (_count(buckets, found, split, bucket) for bucket in numbers[1:]),
        _count(buckets, found, split, numbers[0]),
    )


def _work(run: Run, out: Path) -> None:
    buckets, split = cohort.buckets(run), judged_split(run.study)
    forest, spec = student.result(run, selected=split == VALIDATION).forest, buckets.spec
    sample = features.matrix(run, _FOLDING_ROWS)
    folded = rules.fold(paths.Paths.of(forest), sample, spec.feature_variables)
    job = partial(_count_several, buckets, [each.path for each in folded], split)
    # A bucket's counts take some 20 MB, so a task adds up those of several.
    shares = [buckets.numbers[at::16] for at in buckets.numbers[:16]]
    counts = np.sum(run.workers.map("counting", job, shares), axis=0)
    described = rules.describe_rules(folded, counts, phrases(spec), graph.result(run))
    write_records(out / "public" / "rules.csv", rules.Rule, described)

    def is_safe(rule: rules.Rule) -> bool:
        rows = rule.coverage * counts[-1, 0].sum()
        cells = rows * rule.precision, rows * (1 - rule.precision)
        return all(cell < 0.5 or cell > SMALLEST_COUNT - 0.5 for cell in cells)

    safe = list(filter(is_safe, described))
    ways = ([rule for rule in safe if sign * rule.log_odds > 0] for sign in (1, -1))
    leading = [rule for way in ways for rule in way[:_SHOWN_EACH_WAY]]
    records.save(out / "digest.json", Digest(len(described), leading))


RULES = Stage("rules", _work, (STUDENT,), (), ("explaining",))
