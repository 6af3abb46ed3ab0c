import numpy as np
import pytest
import xgboost
from builders import random_batch
from scipy.special import expit

from glassward.explaining.contributions import reasoner
from glassward.explaining.effects import effects
from glassward.explaining.paths import Paths
from glassward.explaining.shapley import expected_log_odds, tree_shapley
from glassward.models.linear import Linear
from glassward.models.recalibrated import Recalibrated
from glassward.models.scorecard.card import Condition, Line, Scorecard
from glassward.models.student.binning import bin_rows, fit_cuts
from glassward.models.student.boosting import TreeSettings, grow_forest
from glassward.models.trees import Trees

BATCH = random_batch(1, [30] * 30, window=4)
X = BATCH.features
LABEL = (np.nan_to_num(X[:, 0], nan=2) * np.nan_to_num(X[:, 13], nan=1) > 0.3).astype(int)


def grown(depth, label=LABEL):
    return Trees.of(grow_forest(bin_rows(X, fit_cuts(X, 16)), label, TreeSettings(15, depth, 0.3)))


@pytest.mark.parametrize("depth", [1, 2, 5, 8])
def test_shapley_values_are_xgboosts(depth):
    trees = grown(depth)
    paths, booster = (
        Paths.of(trees.forest),
        xgboost.Booster(model_file=bytearray(trees.text.encode())),
    )
    values, taken = tree_shapley(paths, X, trees.forest.n_trees)
    theirs = booster.predict(xgboost.DMatrix(X), pred_contribs=True)
    np.testing.assert_allclose(values, theirs[:, :-1], atol=1e-5)
    base = trees.forest.base_margin
    assert base + expected_log_odds(paths) == pytest.approx(theirs[0, -1], abs=1e-5)
    np.testing.assert_allclose(base + paths.log_odds[taken].sum(1), trees.forest.margin(X))


CARD = Scorecard(
    (
        Line((Condition(0, "at least", 0.5), Condition(22, "under", 0)), 2, 0.3),
        Line((Condition(13, "under", 0),), -2, 0.3),
    ),
    (0.011, 0.03, 0.08, 0.2, 0.43),
)


@pytest.mark.parametrize(
    "model",
    [
        grown(4),
        Trees.of(
            grow_forest(bin_rows(X, fit_cuts(X)), LABEL, TreeSettings(2, min_child_weight=999))
        ),
        Recalibrated(grown(4), 0.7, -1),
        CARD,
        Linear.fit(X, LABEL, np.ones(len(X)), 1e-3),
    ],
    ids=["trees", "stumps", "recalibrated", "scorecard", "linear"],
)
def test_contributions_add_up_to_the_risk(model):
    batch = BATCH.take(slice(0, None, 23))
    found = list(reasoner(model, batch.spec)(batch))
    sums = [each.base + sum(each.contributions.values()) for each in found]
    np.testing.assert_allclose(expit(sums), model.risk(batch), atol=1e-9)


def test_an_effects_shape_is_the_true_one_and_no_group_is_small():
    forest = grown(2, expit(2 * np.nan_to_num(X[:, 0]))).forest
    points = [each for each in effects(forest, X, BATCH.spec) if each.variable == "map"]
    assert points[0].feature.startswith("latest mean arterial")
    *known, absent = points
    assert absent.value is None and abs(absent.log_odds) < 0.3
    assert np.corrcoef([p.value for p in known], [p.log_odds for p in known])[0, 1] > 0.98
    assert effects(forest, X[:9], BATCH.spec) == []
