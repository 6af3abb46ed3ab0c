"""The random forest baseline, with its leaf size chosen on validation patients."""

from functools import partial
from pathlib import Path
from typing import Any

from glassward.models.voting import Voting
from glassward.study.resume import Run, Stage
from glassward.study.stages.features import FEATURES
from glassward.study.tuned import fit_tuned

_LEAF_ROWS = [3, 10, 30]
_TREES = 200


def _fit(seed: int, x: Any, label: Any, weight: Any, leaf_rows: float) -> Voting:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(_TREES, min_samples_leaf=leaf_rows, random_state=seed)
    return Voting.of(forest.fit(x, label, weight))


def _work(run: Run, out: Path) -> None:
    fit_tuned(run, out, "random_forest", "voting", partial(_fit, run.study.seed), _LEAF_ROWS)


FOREST = Stage(
    "forest",
    _work,
    (FEATURES,),
    (),
    ("models", "study/tuned.py"),
    lambda run: run.study.student.refit,
)
