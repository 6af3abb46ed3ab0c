"""The scorecard, distilled from the same transfer set as the student."""

from functools import partial
from pathlib import Path

from glassward.cohort.sampling import some_patients
from glassward.features.spec import FeatureSpec
from glassward.models.rows import Rows
from glassward.models.scorecard.card import Scorecard
from glassward.study.fitted import Fitted, keep
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort, teacher, transfer
from glassward.study.stages.teacher import TEACHER
from glassward.study.stages.transfer import TRANSFER

_MOST_VARIABLES = 40
_MOST_ROWS = 80_000
_RHO = 0.75


def result(run: Run) -> Scorecard:
    """The saved card."""
    card = Fitted.load(run[SCORECARD]).fits[0].load(run[SCORECARD])
    assert isinstance(card, Scorecard)
    return card


def _fit(spec: FeatureSpec, variables: list[str], lines: int, rows: Rows) -> Scorecard:
    from glassward.models.scorecard.candidates import Candidates
    from glassward.models.scorecard.selection import fit_scorecard

    candidates = Candidates.of(rows.binned, spec, variables)
    return fit_scorecard(candidates, rows.targets(_RHO), rows.weight, lines)


def _work(run: Run, out: Path) -> None:
    spec = cohort.buckets(run).spec
    reliance = teacher.result(run[TEACHER], selected=True).importance(spec)
    variables = sorted(reliance, key=lambda name: -reliance[name])[:_MOST_VARIABLES]
    sets = [transfer.result(run, refitted=True)] * run.study.student.refit
    sets.append(transfer.result(run).training)
    sets = [rows.take(some_patients(rows.key, _MOST_ROWS / len(rows))) for rows in sets]
    job = partial(_fit, spec, variables, run.study.scorecard.lines)
    Fitted([keep(out, "scorecard", "scorecard", *run.workers.map("choosing", job, sets))]).save(out)


SCORECARD = Stage("scorecard", _work, (TRANSFER,), ("scorecard",), ("sources/vocabulary.yaml",))
