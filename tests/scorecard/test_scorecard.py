import numpy as np
import pytest
from builders import channel, spec_of
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from glassward.explaining.wording import line_words, phrases
from glassward.features.batch import Batch
from glassward.models.scorecard.candidates import Candidates
from glassward.models.scorecard.card import Condition
from glassward.models.scorecard.fitting import fit_scorecard
from glassward.models.settings import ScorecardSettings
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


def fitted(log_odds, **settings):
    return fit_scorecard(
        CANDIDATES, expit(log_odds), np.ones(len(X)), ScorecardSettings(**settings)
    )


def conditions(card):
    return [each for line in card.lines for each in line.conditions]


def test_a_planted_card_is_recovered_whole():
    truth = 2 * (COLUMN["lactate:max"] >= 4) + (COLUMN["map:min"] < 65) + (COLUMN["age"] >= 70) - 3
    card = fitted(truth)
    points = {line_words(line, phrases(SPEC)): line.points for line in card.lines}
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
    card = fitted(truth, lines=lines, pairs=False)
    assert len(card.lines) == lines and all(each.expected for each in conditions(card))
    assert card.risk(BATCH).mean() == pytest.approx(expit(truth).mean(), abs=0.002)
    label = RNG.random(len(X)) < expit(truth)
    gap = roc_auc_score(label, truth) - roc_auc_score(label, card.risk(BATCH))
    assert gap < 0.2 / lines


def test_a_direction_against_physiology_needs_strong_evidence_and_is_marked():
    age = (COLUMN["age"] >= 70) * 3.0 - 3
    weak, strong = (fitted(age + size * (COLUMN["lactate:last"] < 2)) for size in (0.25, 2))
    assert all(each.expected for each in conditions(weak))
    assert [each.threshold for each in conditions(strong) if not each.expected] == [2]


def test_nothing_to_learn_gives_an_empty_card():
    card = fitted(np.full(len(X), -2.0))
    assert card.lines == () and set(card.risk(BATCH)) == {0.119}


def test_a_mean_that_is_on_the_threshold_on_paper_meets_it():
    for tenths in range(11, 400):
        pair = np.float32([tenths - 1, tenths + 1]) / np.float32(10)
        mean = np.float32([[pair.astype(float).mean()]])
        assert Condition(0, "at least", tenths / 10).holds(mean)
        assert not Condition(0, "under", tenths / 10).holds(mean)


def test_the_sums_that_rate_conditions_are_those_over_their_rows():
    values = RNG.normal(size=(len(X), 2))
    columns = np.array([CANDIDATES.column(at) for at in range(len(CANDIDATES.all))])
    np.testing.assert_allclose(CANDIDATES.sums(values), columns @ values, atol=1e-3)
    shared = (columns & columns[5]) @ values
    np.testing.assert_allclose(CANDIDATES.sums(values, among=5), shared, atol=1e-3)


def test_two_conditions_share_a_line_only_when_the_card_is_full():
    truth = 2 * (COLUMN["lactate:max"] >= 5) + 2 * (COLUMN["map:min"] < 55) - 3
    assert [len(line.conditions) for line in fitted(truth).lines] == [1, 1]
    assert len(conditions(fitted(truth, lines=1, pairs=False))) == 1
    [line] = fitted(truth, lines=1).lines
    assert sorted(each.threshold for each in line.conditions) == [5, 55]
