import pytest
from builders import TINY, run_without_ray

import glassward
from glassward.study import yaml_text

STUDY = TINY | {
    "source": {"layout": "tables"},
    "cohort": {"predict_at": 24},
    "outcome": {"builtin": "mortality"},
    "teacher": TINY["teacher"] | {"max_steps": 120},
    "xgboost": TINY["xgboost"] | {"trials": 10},
}


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A study file, its data, and the run that one undisturbed process makes of them."""
    folder = tmp_path_factory.mktemp("small")
    (study := folder / "study.yaml").write_text(yaml_text.dump(STUDY))
    data = glassward.simulate(900, folder / "data", seed=3)
    return study, data, run_without_ray(study, data, folder / "run").folder


@pytest.fixture(scope="session")
def unhurried(small):
    """The same, with a study file that names no preset, so that one machine uses Train and Tune."""
    settings = glassward.load_study(STUDY).section() | {"preset": "default"}
    (study := small[0].with_name("unhurried.yaml")).write_text(yaml_text.dump(settings))
    return study, *small[1:]
