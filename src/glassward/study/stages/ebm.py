"""The EBM baseline: a bag for each member of the interaction model, on the same patients."""

from functools import partial
from pathlib import Path

from glassward.models.additive import Additive, Bag, fit_ebm
from glassward.models.interaction.fitting import held_out, seed_of
from glassward.parquet import Columns
from glassward.study.fitted import Fitted, keep
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort, features
from glassward.study.stages.features import FEATURES

_MOST_CELLS = 10_000_000  # its search for pairs grows with rows × features²


def _bag(rows: Columns, bags: int, refit: bool, rounds: int, seed: int, bag: int) -> Bag:
    held = held_out(rows, bag, bags, refit)
    arrays = rows["x"], rows["label"], rows["weight"], held
    return Bag.of(fit_ebm(*arrays, seed_of(seed, bag), max_rounds=rounds))


def _settings(run: Run) -> tuple[int, bool, int]:
    own = run.study.interaction
    return max(own.members, 1), run.study.student.refit, own.ebm_rounds


def _work(run: Run, out: Path) -> None:
    count, refit, rounds = _settings(run)
    job = partial(_bag, features.within(run, _MOST_CELLS), count, refit, rounds, run.study.seed)
    bags = run.workers.map("boosting", job, range(count))
    model = Additive(cohort.buckets(run).spec.feature_variables, bags)
    selected = model.apart()[0] if refit and count > 1 else None
    Fitted([keep(out, "ebm", "additive", model, selected)]).save(out)


EBM = Stage("ebm", _work, (FEATURES,), (), ("models",), _settings)
