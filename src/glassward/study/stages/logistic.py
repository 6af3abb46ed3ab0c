"""The L1 logistic regression baseline, with its penalty chosen on validation patients."""

from pathlib import Path

from glassward.models.linear import Linear
from glassward.study.resume import Run, Stage
from glassward.study.stages.features import FEATURES
from glassward.study.tuned import fit_tuned

_PENALTIES = [3e-2, 1e-2, 5e-3, 2e-3, 1e-3, 3e-4, 1e-4]


def _work(run: Run, out: Path) -> None:
    fit_tuned(run, out, "logistic", "linear", Linear.fit, _PENALTIES)


LOGISTIC = Stage(
    "logistic",
    _work,
    (FEATURES,),
    (),
    ("models", "study/tuned.py"),
    lambda run: run.study.student.refit,
)
