import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.special import expit
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from glassward.causal.graph import Edge, Graph
from glassward.evaluation.consistency import ccs, consistency_loss
from glassward.evaluation.curves import trace
from glassward.evaluation.measure import Measurer, rank_scores
from glassward.evaluation.recalibration import fit_line
from glassward.evaluation.scored import Scored
from glassward.evaluation.settings import AlertSettings
from glassward.evaluation.threshold import choose_threshold


def cohort(seed, rows=300, decimals=6):
    rng = np.random.default_rng(seed)
    risk = rng.beta(1, 3, rows).round(decimals)
    label = (rng.random(rows) < risk).astype(int)
    label[:2], risk[:2] = (0, 1), (0.0, 0.9)
    return label, risk


def observed(scored):
    rows = len(scored.label)
    return Measurer(scored, np.arange(rows), rows).observed()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(2, 400), st.sampled_from([1, 2, 6]))
def test_metrics_equal_scikit_learn(seed, rows, decimals):
    label, risk = cohort(seed, rows, decimals)
    alert = risk >= 0.3
    happened, predicted = calibration_curve(label, risk, n_bins=10, strategy="uniform")
    sizes = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], risk))
    _, false_alerts, _, caught = metrics.confusion_matrix(label, risk >= 0.2).ravel()
    found = observed(Scored(label, risk, 0.3, 0.2))
    del found["calibration_slope"], found["calibration_intercept"]
    assert found == pytest.approx(
        {
            "auroc": metrics.roc_auc_score(label, risk),
            "auprc": metrics.average_precision_score(label, risk),
            "f1": metrics.f1_score(label, alert),
            "sensitivity": metrics.recall_score(label, alert),
            "specificity": metrics.recall_score(label, alert, pos_label=0),
            "ppv": metrics.precision_score(label, alert),
            "npv": metrics.precision_score(label, alert, pos_label=0),
            "brier": metrics.brier_score_loss(label, risk),
            "ece": np.average(abs(happened - predicted), weights=sizes[sizes > 0]),
            "net_benefit": caught / rows - false_alerts / rows * 0.2 / 0.8,
        }
    )


@pytest.mark.parametrize(("slope", "shift"), [(1, 0), (0.4, -1), (2.5, 1), (1, -4), (-1, 0)])
def test_the_calibration_line_equals_logistic_regression(slope, shift):
    rng = np.random.default_rng(0)
    x = rng.normal(-2, 1.5, 20_000)
    label = rng.random(len(x)) < expit(slope * x + shift)
    found = observed(Scored(label, expit(x)))
    fitted = LogisticRegression(C=1e12, tol=1e-10).fit(x[:, None], label)
    assert found["calibration_slope"] == pytest.approx(fitted.coef_.item(), rel=2e-3)
    in_the_large = brentq(lambda a: expit(x + a).sum() - label.sum(), -9, 9)
    assert found["calibration_intercept"] == pytest.approx(in_the_large, abs=1e-3)


@pytest.mark.parametrize("risk", [[0.3, 0.3, 0.3, 0.3], [0.1, 0.2, 0.7, 0.8]])
def test_a_slope_without_an_optimum_is_not_defined(risk):
    assert np.isnan(observed(Scored(np.array([0, 0, 1, 1]), np.array(risk)))["calibration_slope"])


def test_alarm_figures_of_a_small_ward():
    ward = [  # hours on record, onset, hours with an alert
        (40, 41, [3, 31, 35]),  # a false alarm, then caught 10 hours ahead
        (10, 8, [8, 9]),  # too late
        (20, 20.5, [20]),  # caught half an hour ahead
        (14, np.nan, range(1, 15)),  # sounds at 1, 7 and 13
        (12, np.nan, [1, 3, 8]),  # sounds at 1 and 8
        (6, np.nan, []),
    ]
    hours = [np.arange(1, length + 1) for length, _, _ in ward]
    ahead = np.concatenate([onset - h for h, (_, onset, _) in zip(hours, ward, strict=True)])
    alert = np.concatenate([np.isin(h, at) for h, (*_, at) in zip(hours, ward, strict=True)])
    stay = np.repeat(range(len(ward)), list(map(len, hours)))
    found = observed(Scored(ahead <= 6, alert * 0.9, stay=stay, to_onset=ahead))
    assert found["stays_caught"] == pytest.approx(2 / 3)
    assert found["warning_hours"] == pytest.approx(5.25)
    assert found["false_alarms_per_day"] == pytest.approx(6 / ((16 + 14 + 12 + 6) / 24))
    assert found["stays_falsely_alarmed"] == pytest.approx(2 / 3)


def test_weighted_ranking_equals_scikit_learn():
    label, risk = cohort(0, decimals=2)
    weight = np.random.default_rng(0).uniform(1, 20, len(label))
    assert rank_scores(label, risk, weight) == pytest.approx(
        {
            "auroc": metrics.roc_auc_score(label, risk, sample_weight=weight),
            "auprc": metrics.average_precision_score(label, risk, sample_weight=weight),
        }
    )


def earned(hours_from_onset, alarm):
    """The challenge's table, a line at a time."""
    t = hours_from_onset
    if np.isnan(t):
        return -0.05 if alarm else 0
    if t <= -6:
        return max((t + 12) / 6, -0.05) if alarm else 0
    if t <= 3:
        return 1 - (t + 6) / 9 if alarm else -2 * (t + 6) / 9
    return 0


def test_utility_follows_the_challenge():
    rng = np.random.default_rng(0)
    since = np.concatenate([np.arange(-30.0, 6), np.arange(-8.0, 3), np.full(80, np.nan)])
    risk = rng.random(len(since))
    ours = sum(map(earned, since, risk >= 0.4, strict=True))
    silent = sum(earned(t, False) for t in since)
    best = sum(earned(t, -12 <= t <= 3) for t in since)
    stay = np.repeat([0, 1, 2], [36, 11, 80])
    scored = Scored((since >= -6).astype(int), risk, 0.4, stay=stay, to_onset=-since)
    assert observed(scored)["utility"] == pytest.approx((ours - silent) / (best - silent))


def test_thresholds_meet_their_rules():
    label, risk = cohort(1, 500, 2)
    scored, levels = Scored(label, risk), np.unique(risk)

    def chosen(rule, target=None):
        return choose_threshold(scored, AlertSettings(rule=rule, target=target))

    best_f1 = max(metrics.f1_score(label, risk >= level) for level in levels)
    assert metrics.f1_score(label, risk >= chosen("f1")) == pytest.approx(best_f1)
    assert chosen("sensitivity", 0.8) == max(
        t for t in levels if (risk[label == 1] >= t).mean() >= 0.8
    )
    assert chosen("ppv", 0.5) == min(t for t in levels if label[risk >= t].mean() >= 0.5)
    assert chosen("alerts", 0.1) == min(t for t in levels if (risk >= t).mean() <= 0.1)


def test_curves_lie_on_the_exact_ones_and_show_no_single_row():
    label, risk = cohort(2, 2000)
    curves = trace(label, risk)
    exact = set(zip(*metrics.roc_curve(label, risk, drop_intermediate=False)[:2], strict=True))
    assert set(zip(curves.false_positive_rate, curves.sensitivity, strict=True)) <= exact
    rows = np.multiply(curves.sensitivity, label.sum()) + np.multiply(
        curves.false_positive_rate, (1 - label).sum()
    )
    assert np.diff(rows.round(), prepend=0).min() >= 9  # ties may move a step by one row


def test_recalibration_equals_logistic_regression():
    label, risk = cohort(3, 2000)
    log_odds = 2 * np.log(risk.clip(1e-3) / (1 - risk)) + 1
    fitted = LogisticRegression(C=1e12, tol=1e-10).fit(log_odds[:, None], label)
    line = fit_line(log_odds, label, np.ones(len(label)))
    assert line == pytest.approx((fitted.coef_[0, 0], fitted.intercept_[0]), abs=1e-4)


def test_ccs_is_the_cosine_over_the_graph_alone():
    edges = (Edge("a", "b", 6, -0.3, 1, "data"), Edge("b", "c", 0, 0.1, 1, "data"))
    graph = Graph(("a", "b", "c"), edges, replicates=((0.4, 0.5, 0.1), (0.3, 0.5, 0.2)) * 10)
    found = ccs("student", {"a": 0.1, "b": 0.1, "outside": 0.8}, graph)
    assert found.value == pytest.approx(0.7 / np.sqrt(2 * 0.26))
    assert found.low < found.value < found.high
    assert np.isnan(ccs("student", {"a": 1}, Graph(("a", "b"), ())).value)


def test_consistency_loss_penalises_strong_variables_twice():
    loss = consistency_loss(np.array([0.9, 0.1]), np.array([0.5, 0.5]), lam=2, gamma=0.2)
    assert loss == pytest.approx(0.4 * np.sqrt(2) + 2 * 0.4)
