import re

import numpy as np
import pytest
from builders import random_batch

from glassward.causal.graph import Edge, Graph
from glassward.evaluation.rates import GROUPS, rate
from glassward.explaining import rules
from glassward.explaining.paths import Paths
from glassward.explaining.wording import path_words, phrases
from glassward.models.student.binning import bin_rows, fit_cuts
from glassward.models.student.boosting import TreeSettings, grow_forest

BATCH = random_batch(0, [30] * 40, window=4)
X = BATCH.features
LABEL = (np.nan_to_num(X[:, 0], nan=2) + np.nan_to_num(X[:, 13]) > 1).astype(int)
CUTS = fit_cuts(X, 16).rounded(np.fmin.reduce(X))
FOREST = grow_forest(bin_rows(X, CUTS), LABEL, TreeSettings(30, 4, 0.1))
PATHS = Paths.of(FOREST)
WORDING = phrases(BATCH.spec)
FOLDED = rules.fold(PATHS, X, BATCH.spec.feature_variables)


def selected_by(text):
    """Apply a rule as a reader would, from its words alone."""
    rows = np.ones(len(X), bool)
    for condition in text.split(" AND "):
        body = condition.removeprefix("(")
        [column] = [
            i for i, p in enumerate(WORDING) if re.match(f"{re.escape(p.words)} [≥<an]", body)
        ]
        values = X[:, column]
        holds = np.isnan(values) if body.endswith(" not available") else ~np.isnan(values)
        for sign, number in re.findall(r"([≥<]) (-?[\d.]+)", body):
            holds &= values >= np.float32(number) if sign == "≥" else values < np.float32(number)
        rows &= holds | np.isnan(values) if body.endswith("or not available)") else holds
    return rows


def test_the_printed_paths_are_the_model():
    added = [
        value * selected_by(path_words(PATHS[leaf], WORDING))
        for leaf, value in enumerate(PATHS.log_odds)
    ]
    np.testing.assert_allclose(FOREST.base_margin + sum(added), FOREST.margin(X), atol=1e-9)


def test_each_printed_rule_selects_what_it_claims():
    graph = Graph(("map", "lactate"), (Edge("map", "lactate", 6, -0.5, 1, "data"),))
    counts = rules.count_matches([each.path for each in FOLDED], X, LABEL, BATCH.stay * 2)
    for rule in rules.describe_rules(FOLDED, counts, WORDING, graph):
        rows = selected_by(rule.rule)
        if len(set(BATCH.stay[rows])) < 10:
            assert np.isnan([rule.coverage, rule.precision, rule.lift_high]).all()
            continue
        assert (rule.coverage, rule.precision) == (rows.mean(), LABEL[rows].mean())
        assert rule.lift_low <= rule.lift == pytest.approx(LABEL[rows].mean() / LABEL.mean())
        on_edge = "arterial" in rule.rule and "lactate" in rule.rule
        accuracy = (LABEL[rows] == (rule.log_odds > 0)).mean()
        np.testing.assert_allclose(rule.score, rows.mean() * accuracy * (1.5 if on_edge else 1))
        assert rule.subgraph == ("map -> lactate (6 h)" if on_edge else "")


def test_folding_loses_no_path_and_leaves_no_near_duplicate():
    assert len(FOLDED) < sum(each.paths for each in FOLDED) == len(PATHS)
    assert sum(each.log_odds for each in FOLDED) == pytest.approx(PATHS.log_odds.sum())
    kinds = {}
    for each in FOLDED:
        rows = selected_by(path_words(each.path, WORDING))
        kind = each.log_odds > 0, frozenset(WORDING[b.feature].variable for b in each.path)
        for other in kinds.setdefault(kind, []):
            assert (rows & other).sum() <= 0.9 * (rows | other).sum()
        kinds[kind].append(rows)


def test_rounded_cuts_stay_in_order_and_part_the_same_whole_numbers():
    assert (np.diff(CUTS.edges[:, 1:])[~np.isnan(CUTS.edges[:, 2:])] > 0).all()
    whole = np.random.default_rng(0).integers(3, 16, (500, 1)).astype(np.float32)
    exact = fit_cuts(whole)
    rounded = exact.rounded(whole.min(0))
    np.testing.assert_array_equal(bin_rows(whole, rounded).bins, bin_rows(whole, exact).bins)


@pytest.mark.parametrize("rows_each", [1, 20])
def test_intervals_cover_the_truth_when_a_patients_rows_are_alike(rows_each):
    rng, trials, patients = np.random.default_rng(rows_each), 1500, 1000
    covered = np.zeros(3)
    for _ in range(trials):
        group = rng.integers(GROUPS, size=patients)
        exposed = rng.random(patients) < 0.3
        sick = rng.random(patients) < np.where(exposed, 0.4, 0.1)
        rows = rng.integers(1, rows_each + 1, patients)
        everyone, events, chosen, hits = (
            np.bincount(group, rows * kind, GROUPS) for kind in (1, sick, exposed, exposed & sick)
        )
        found = rate(chosen, everyone), rate(hits, chosen), rate(hits, chosen, (events, everyone))
        truth = 0.3, 0.4, 0.4 / 0.19
        covered += [
            (low <= t <= high).item() for (_, low, high), t in zip(found, truth, strict=True)
        ]
    assert np.abs(covered / trials - 0.95).max() < 0.02, covered / trials
