"""The scorecard, distilled from the same transfer set as the student."""

from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from glassward.features.spec import FeatureSpec
from glassward.hashing import mix, uniform
from glassward.models.rows import Rows
from glassward.models.scorecard.card import Scorecard
from glassward.models.settings import ScorecardSettings
from glassward.study.fitted import Fitted, keep
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort, teacher, transfer
from glassward.study.stages.teacher import TEACHER
from glassward.study.stages.transfer import TRANSFER

_MOST_VARIABLES = 40
_MOST_ROWS = 30_000
_REAL_WEIGHT = 3
_RHO = 0.75


def result(run: Run) -> Scorecard:
    """The saved card."""
    card = Fitted.load(run[SCORECARD]).fits[0].load(run[SCORECARD])
    assert isinstance(card, Scorecard)
    return card


def _abridged(rows: Rows) -> Rows:
    """About `_MOST_ROWS` rows. Synthetic ones go first."""
    real = int(rows.real.sum())
    share = np.where(rows.real, _MOST_ROWS / real, (_MOST_ROWS - real) / max(len(rows) - real, 1))
    return rows.take(uniform(mix(rows.key, 7)) < share)


def _fit(
    spec: FeatureSpec, variables: list[str], settings: ScorecardSettings, rows: Rows
) -> Scorecard:
    from glassward.models.scorecard.candidates import Candidates
    from glassward.models.scorecard.fitting import fit_scorecard

    candidates = Candidates.of(rows.binned, spec, variables)
    weight = rows.weight * np.where(rows.real, _REAL_WEIGHT, 1)
    with threadpool_limits(1):  # sums then round alike on every worker
        return fit_scorecard(candidates, rows.targets(_RHO), weight, settings)


def _work(run: Run, out: Path) -> None:
    spec = cohort.buckets(run).spec
    reliance = teacher.result(run[TEACHER], selected=True).importance(spec)
    variables = sorted(reliance, key=lambda name: -reliance[name])[:_MOST_VARIABLES]
    sets = [transfer.result(run, refitted=True)] * run.study.student.refit
    sets.append(transfer.result(run).training)
    sets = list(map(_abridged, sets))
    job = partial(_fit, spec, variables, run.study.scorecard)
    Fitted([keep(out, "scorecard", "scorecard", *run.workers.map("choosing", job, sets))]).save(out)


SCORECARD = Stage("scorecard", _work, (TRANSFER,), ("scorecard",), ("sources/vocabulary.yaml",))
