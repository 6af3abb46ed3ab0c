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


def _bag(rows: Columns, bags: int, refit: bool, rounds: int, seed: int, bag: int) -> Bag:
    held = held_out(rows, bag, bags, refit)
    arrays = rows["x"], rows["label"], rows["weight"], held
    return Bag.of(fit_ebm(*arrays, seed_of(seed, bag), max_rounds=rounds))


def _settings(run: Run) -> tuple[int, bool, int, int]:
    own = run.study.interaction
    return max(own.members, 1), run.study.student.refit, own.ebm_rounds, own.max_rows


def _work(run: Run, out: Path) -> None:
    count, refit, rounds, most_rows = _settings(run)
    variables = cohort.buckets(run).spec.feature_variables
    rows = features.within(run, most_rows * len(variables))
    job = partial(_bag, rows, count, refit, rounds, run.study.seed)
    bags = run.workers.map("boosting", job, range(count))
    model = Additive(variables, bags)
    selected = model.apart()[0] if refit and count > 1 else None
    Fitted([keep(out, "ebm", "additive", model, selected)]).save(out)


EBM = Stage("ebm", _work, (FEATURES,), (), ("models",), _settings)
