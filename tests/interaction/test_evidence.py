"""The tests of explanations, against other implementations and known truth."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.stats import chi2
from sklearn.metrics import mean_absolute_error, r2_score

from glassward.evaluation.lengths import day_scores, endings
from glassward.explaining import evidence
from glassward.explaining.removal import DONORS, Remover, highest
from glassward.models.base import logistic
from glassward.models.interaction.readings import Readings
from glassward.models.interaction.terms import Terms


def product_terms(x, size=0.1):
    return Terms(0.0, x, size * x[:, :, None] * x[:, None] * (1 - np.eye(x.shape[1])))


def test_separability_is_the_mean_gap_between_distributions_of_distances():
    rng = np.random.default_rng(0)
    label = np.arange(40) % 3 == 0
    points = rng.normal(size=(40, 2)) + label[:, None]
    far = np.linalg.norm(points[:, None] - points, axis=2)
    between, gaps = far[label][:, ~label].ravel(), []
    for own in (label, ~label):
        within = far[own][:, own][np.triu_indices(own.sum(), 1)]
        gaps.append(max(abs((within <= d).mean() - (between <= d).mean()) for d in far.ravel()))
    assert evidence.separability(points, label) == pytest.approx(np.mean(gaps))


def test_the_likelihood_ratio_agrees_with_statsmodels():
    from statsmodels.discrete.discrete_model import Logit

    rng = np.random.default_rng(0)
    x = rng.normal(size=(1000, 3))
    label = rng.random(1000) < logistic(x[:, 0] + 0.2 * x[:, 1] * x[:, 2])
    terms, alone = product_terms(x), np.column_stack([np.ones(1000), x])
    few, many = (
        Logit(label, own).fit(disp=0) for own in (alone, np.hstack([alone, terms.each_pair]))
    )
    found = evidence.likelihood_ratio(terms, terms, label)
    assert found["pairs"] == 3
    assert found["aic_change"] == pytest.approx(many.aic - few.aic, abs=1e-3)
    assert found["mcfadden_with"] == pytest.approx(many.prsquared, abs=1e-6)
    statistic = 2 * (many.llf - few.llf)
    assert chi2.isf(found["p"], 3) == pytest.approx(statistic, rel=0.25)


@pytest.mark.slow
def test_without_interactions_the_likelihood_ratio_rejects_one_in_twenty():
    rng, rejected = np.random.default_rng(0), []
    for _ in range(120):
        picking, fresh = (product_terms(rng.normal(size=(250, 20))) for _ in range(2))
        label = rng.random(250) < logistic(fresh.own[:, :3].sum(1))
        rejected.append(evidence.likelihood_ratio(picking, fresh, label)["p"] < 0.05)
    assert 0.01 <= np.mean(rejected) <= 0.1


@dataclass
class Sum:
    nodes = ("a", "b")

    def log_odds(self, rows):
        return rows.x.sum(1) + rows.course.sum((1, 2, 3))


def test_removal_swaps_all_of_a_nodes_data_and_nothing_else():
    rng, count = np.random.default_rng(0), DONORS + 1
    rows = Readings(rng.normal(size=(count, 4)), rng.normal(size=(count, 3, 2, 2)))
    remover = Remover(Sum(), rows, ["a", "b", "b", "other"], ["b", "other"])
    own, whole = rows.x[:, 1:3].sum(1) + rows.course[:, :, 0].sum((1, 2)), Sum().log_odds(rows)
    after = [logistic(whole[at] - own[at] + np.delete(own, at)).mean() for at in range(count)]
    found = remover.change(highest(np.tile([0.0, 1.0], (count, 1)), 1))
    np.testing.assert_allclose(found, np.abs(after - logistic(whole)))


def test_compactness_and_agreement_of_known_terms():
    terms = Terms(0.0, np.tile([5.0, -3.5, 1.0, 0.5], (3, 1)), np.zeros((3, 4, 4)))
    assert list(evidence.compactness(terms).values()) == [2, 1, 0]
    opposite = Terms(0.0, -terms.own, terms.pairs)
    assert list(evidence.agreement([terms, opposite]).values()) == pytest.approx([-1, 4, 0])


def test_errors_in_days_are_scikit_learns():
    rng = np.random.default_rng(0)
    days = rng.gamma(2, 3, 300)
    guess = days + rng.normal(0, 2, 300)
    [row] = day_scores(days, {"model": guess}, np.arange(300) // 2, 200, 0)
    assert row["mae"] == pytest.approx(mean_absolute_error(days, guess))
    assert row["r2_low"] < row["r2"] == pytest.approx(r2_score(days, guess))


def test_a_few_early_deaths_are_masked():
    state = np.repeat([0, 1, 2], [41, 52, 3])
    rows = endings(state == 0, state == 2, {"model": 1 - state / 2})
    assert [row["stays"] for row in rows] == ["about 40", "about 50", "<10"]
    assert (rows[1]["model_risk"], rows[1]["model_auroc"]) == (0.5, 1)
    assert np.isnan(rows[2]["model_risk"])
