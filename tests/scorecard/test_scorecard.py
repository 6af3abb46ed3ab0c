import numpy as np
import pytest
from builders import channel, spec_of
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from glassward.explaining.wording import item_words, phrases
from glassward.features.batch import Batch
from glassward.models.scorecard.candidates import Candidates
from glassward.models.scorecard.card import Item
from glassward.models.scorecard.selection import fit_scorecard
from glassward.models.student.binning import bin_rows, fit_cuts

SPEC = spec_of(map(channel, ["lactate", "map", "sodium"]), [channel("age")], 6, hourly=False)
RNG = np.random.default_rng(0)
VALUES = (RNG.normal(size=(4000, 6, 3)) * [1, 12, 4] + [3, 75, 140]).round(1)
VALUES[RNG.random(VALUES.shape) < 0.4] = np.nan
BATCH = Batch.of_histories(VALUES, RNG.integers(20, 95, (4000, 1)), SPEC)
X = BATCH.features
COLUMN = dict(zip(SPEC.feature_names, X.T, strict=True))
CANDIDATES = Candidates.of(
    bin_rows(X, fit_cuts(X, 64).rounded(np.fmin.reduce(X))), SPEC, SPEC.variables
)


def fitted(log_odds, lines=25):
    return fit_scorecard(CANDIDATES, expit(log_odds), np.ones(len(X)), lines)


def test_a_planted_card_is_recovered_whole():
    truth = 2 * (COLUMN["lactate:max"] >= 4) + (COLUMN["map:min"] < 65) + (COLUMN["age"] >= 70) - 3
    card = fitted(truth)
    points = {item_words(item, phrases(SPEC)): item.points for item in card.items}
    unit = points["age ≥ 70 years"]
    assert points == {
        "highest lactate in the last 6 h ≥ 4 mmol/L": 2 * unit,
        "lowest mean arterial pressure in the last 6 h < 65 mmHg": unit,
        "age ≥ 70 years": unit,
    }
    np.testing.assert_allclose(card.risk(BATCH), expit(truth), atol=0.001)


@pytest.mark.parametrize("lines", [1, 8])
def test_a_smooth_risk_gets_a_short_calibrated_card(lines):
    truth = np.nan_to_num(COLUMN["lactate:mean"] - 3) * 2 + (COLUMN["age"] - 60) / 20 - 2
    card = fitted(truth, lines)
    assert len(card.items) == lines and all(item.expected for item in card.items)
    assert card.risk(BATCH).mean() == pytest.approx(expit(truth).mean(), abs=0.002)
    label = RNG.random(len(X)) < expit(truth)
    gap = roc_auc_score(label, truth) - roc_auc_score(label, card.risk(BATCH))
    assert gap < 0.2 / lines


def test_a_direction_against_physiology_needs_strong_evidence_and_is_marked():
    age = (COLUMN["age"] >= 70) * 3.0 - 3
    weak, strong = (fitted(age + size * (COLUMN["lactate:last"] < 2)) for size in (0.25, 2))
    assert all(item.expected for item in weak.items)
    assert [item.threshold for item in strong.items if not item.expected] == [2]


def test_nothing_to_learn_gives_an_empty_card():
    card = fitted(np.full(len(X), -2.0))
    assert card.items == () and set(card.risk(BATCH)) == {0.119}


def test_a_mean_that_is_on_the_threshold_on_paper_meets_it():
    for tenths in range(11, 400):
        pair = np.float32([tenths - 1, tenths + 1]) / np.float32(10)
        mean = np.float32([[pair.astype(float).mean()]])
        assert Item(0, "at least", tenths / 10, 1, 0.5, True).holds(mean)
        assert not Item(0, "under", tenths / 10, 1, 0.5, True).holds(mean)


def test_the_sums_that_rate_conditions_are_those_over_their_rows():
    values = RNG.normal(size=(len(X), 2))
    columns = np.array([CANDIDATES.column(at) for at in range(len(CANDIDATES.conditions))])
    np.testing.assert_allclose(CANDIDATES.sums(values), columns @ values, atol=1e-3)
