"""The refuters, their fast paths, and the estimators that they refit."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression

from glassward.attribution.blend import Blend
from glassward.attribution.learner import Learner, Propensity
from glassward.attribution.linear import Linear, replicate_batch
from glassward.attribution.refuters import REFUTERS, Sample, refute, replicate

SLOPE = Linear(np.ones(1))


def confounded(rows=1000, effect=1.0, seed=0):
    random = np.random.default_rng(seed)
    z = random.normal(size=(rows, 2))
    treated = (z[:, 0] + random.logistic(size=rows) > 0) * 1.0
    outcome = effect * treated + 2 * z[:, 0] + np.sin(2 * z[:, 1]) + random.normal(0, 0.5, rows)
    return Sample(treated[:, None], z, outcome)


def failed(estimator, sample):
    return {name for name, each in refute(estimator, sample, 40).items() if not each.passed}


def test_least_squares_is_that_of_scikit_learn():
    sample = confounded()
    fitted = LinearRegression().fit(np.hstack([sample.treatment, sample.adjusters]), sample.outcome)
    assert SLOPE(sample) == pytest.approx(fitted.coef_[0])


def test_a_batch_equals_refitting_one_by_one_however_it_is_cut():
    wide = confounded(300)
    wide = replace(wide, treatment=np.hstack([wide.treatment, wide.adjusters[:, 1:] ** 2]))
    problems = [(Linear(np.array([1, -0.5])), wide), (SLOPE, confounded(200))]
    plain = [replicate(*problem, 12, seed=5) for problem in problems]
    for name in REFUTERS:
        parts = [replicate_batch(problems, name, part, 5) for part in (range(5), range(5, 12))]
        np.testing.assert_allclose(np.hstack(parts), [each[name] for each in plain], atol=1e-8)


@pytest.mark.parametrize("effect", [1, 0])
def test_sound_estimators_pass_even_where_there_is_no_effect(effect):
    sample = confounded(effect=effect)
    assert failed(SLOPE, sample) == failed(Learner(np.arange(2.0)), sample) == set()


@pytest.mark.parametrize(
    ("broken", "caught_by"),
    [
        (lambda s: SLOPE(s) + 0.5, {"placebo_treatment", "dummy_outcome"}),
        (lambda s: SLOPE(replace(s, adjusters=s.adjusters[:, :0])), {"dummy_outcome"}),
        (lambda s: SLOPE(s) * len(s.outcome) / 1000, {"data_subset"}),
        (lambda s: SLOPE(s) / s.adjusters.shape[1], {"random_common_cause"}),
        (lambda s: SLOPE(s) * len(np.unique(s.outcome)) / 1000, {"bootstrap", "data_subset"}),
    ],
    ids=["offset", "unadjusted", "sum", "shrunk by each adjuster", "thrown by ties"],
)
def test_broken_estimators_fail(broken, caught_by):
    assert failed(broken, confounded()) == caught_by


def test_a_confounder_as_strong_as_the_robustness_erases_the_effect():
    sample = confounded(effect=0.4)
    share = SLOPE.sensitivity(sample).robustness

    def rest(values, given):
        left = values - LinearRegression().fit(given, values).predict(given)
        return left / np.linalg.norm(left)

    known = np.hstack([sample.treatment, sample.adjusters])
    noise = np.random.default_rng(1).normal(size=1000)
    of_outcome = share**0.5 * rest(sample.outcome, known)
    of_outcome += (1 - share) ** 0.5 * rest(noise, np.column_stack([known, sample.outcome]))
    hidden = share**0.5 * rest(known[:, 0], sample.adjusters) + (1 - share) ** 0.5 * of_outcome
    adjusted = replace(sample, adjusters=np.column_stack([sample.adjusters, hidden]))
    assert 0.1 < share < 0.9 and SLOPE(adjusted) == pytest.approx(0, abs=1e-5)


def test_the_refuters_learner_is_that_of_econml():
    sample, learner = confounded(), Learner(np.arange(4.0))
    arm = sample.treatment.copy()
    arm[::5], arm[1::7] = -1, 2
    sample = replace(sample, treatment=arm)
    assert learner(sample) == pytest.approx(learner.curve(sample)[1], abs=1e-9)
    assert learner(sample) == pytest.approx(1, abs=0.15)


def test_the_r_score_tells_an_uneven_effect_from_an_even_one():
    even = confounded(2000)
    varied = even.outcome + 2 * even.treatment[:, 0] * even.adjusters[:, 1]
    learner = Learner(np.arange(2.0))
    assert learner.r_score(even, 0) < 0.02 < 0.4 < learner.r_score(replace(even, outcome=varied), 0)


def test_the_blend_and_the_propensity_match_scikit_learn():
    train, test = confounded(2000), confounded(2000, seed=1)
    theirs = GradientBoostingRegressor(init=LinearRegression(), n_estimators=40, random_state=0)
    ours, theirs = (
        model.fit(train.adjusters, train.outcome).score(test.adjusters, test.outcome)
        for model in (Blend(), theirs)
    )
    assert ours > theirs - 0.01
    ours, theirs = (
        model.fit(train.adjusters, train.treatment[:, 0]).predict_proba(test.adjusters)
        for model in (Propensity(), LogisticRegression())
    )
    np.testing.assert_allclose(ours, theirs.clip(0.05, 0.95), atol=1e-3)


@pytest.mark.slow
def test_the_replicates_are_distributed_as_dowhy_s():
    """In a process of its own, since the oracle is another release of DoWhy."""
    code = "from benchmarks.refuters import *; [*compare_linear(200), *compare_learners(30)]"
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("against") == 3 * len(REFUTERS)
