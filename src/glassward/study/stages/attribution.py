"""What an intervention on each of the graph's variables would do to the student's risk."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glassward import records
from glassward.attribution.results import Audit
from glassward.cluster.loop import Loop
from glassward.cohort.sampling import one_row_each
from glassward.cohort.splits import SPLITS, VALIDATION
from glassward.parquet import Columns
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort, graph, student
from glassward.study.stages.evaluation import judged_split
from glassward.study.stages.student import STUDENT

_FEW_REPLICATES = 20


def result(run: Run) -> Audit | None:
    """None if no variable was measured in enough held-out patients."""
    path = run[ATTRIBUTION] / "audit.json"
    return records.load(path, Audit) if path.is_file() else None


def _one_hour_each(split: int, share: float, samples: Columns) -> NDArray[np.bool_]:
    """A row for each patient, since the intervals take rows to be independent."""
    return np.isin(np.arange(len(samples["key"])), one_row_each(samples, split, share))


def _work(run: Run, out: Path) -> None:
    from glassward.attribution import windows
    from glassward.attribution.audit import audit

    study, buckets, learned = run.study, cohort.buckets(run), graph.result(run)
    settings, split = study.attribution, judged_split(study)
    share = settings.max_rows / cohort.result(run).flow.splits[SPLITS[split]].patients
    samples, batch = buckets.gather(run.workers, "gathering", partial(_one_hour_each, split, share))
    features = batch.features[np.argsort(samples["key"])[: settings.max_rows]]
    trees = student.result(run, selected=split == VALIDATION)
    model = windows.Windows.of(trees.forest.risk, features, buckets.spec, learned)
    if not (names := [column.name for column in model.columns]):
        return
    brief = study.analyses != "all" and not settings.learner_replicates
    if brief:
        settings = settings.model_copy(update={"learner_replicates": _FEW_REPLICATES})
    arcs, prior = windows.flattened(learned, names)
    found = audit(
        model.columns,
        model,
        arcs,
        prior=prior,
        # A bad sign can lengthen a stay or, through death, shorten it.
        expected={} if study.outcome.long_after else windows.expected_signs(names),
        settings=settings,
        seed=study.seed,
        # So few refits are done before Tune would have started its processes.
        spread=Loop().map if brief or not settings.learner else run.cluster.trials,
    )
    records.save(out / "audit.json", found)


ATTRIBUTION = Stage("attribution", _work, (STUDENT,), ("attribution", "analyses"), ("attribution",))
