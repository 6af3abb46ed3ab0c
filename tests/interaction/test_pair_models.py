"""The estimator, and the stored forms of the comparators beside their libraries."""

import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from builders import random_batch
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier

from glassward import InputError, InteractionGraph
from glassward.cohort.splits import TRAIN, VALIDATION
from glassward.models.additive import Additive, Bag, fit_ebm
from glassward.models.base import logistic
from glassward.models.interaction.fitting import held_out
from glassward.models.interaction.readings import Readings
from glassward.models.voting import Voting


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 5)).round(1).astype(np.float32)
    label = rng.random(len(x)) < logistic(1.5 * x[:, 0] - 1.5 * x[:, 1] * x[:, 2])
    x[rng.random(x.shape) < 0.05] = np.nan
    return x, label


@pytest.fixture(scope="module")
def fitted(table):
    torch.set_num_threads(1)
    x = pd.DataFrame(table[0], columns=list("abcde"))
    return InteractionGraph(2, max_steps=100).fit(x, np.where(table[1], "long", "brief")), x


def test_it_finds_the_pair_and_its_direction(fitted):
    model, x = fitted
    assert model.interactions_[0][:2] == ("b", "c")
    alike, apart = model.explain(
        pd.DataFrame([[1, 1, 1, 0, 0], [-1, 1, -1, 0, 0]], columns=x.columns)
    )
    assert (alike.pairs[0].first, alike.pairs[0].second) == ("b", "c")
    assert alike.pairs[0].log_odds < -0.4 and apart.pairs[0].log_odds > 0.4
    assert alike.own["a"] > 0.4 and apart.own["a"] < -0.4


def test_explanations_add_up_to_the_risk(fitted):
    model, x = fitted
    graphs, risks = model.explain(x[:40]), model.predict_proba(x[:40])[:, 1]
    for graph, risk in zip(graphs, risks, strict=True):
        by_terms = sum(graph.own.values()) + sum(pair.log_odds for pair in graph.pairs)
        for total in (sum(graph.contributions.values()), by_terms):
            assert logistic(np.array(graph.base + total)) == pytest.approx(risk, abs=1e-5)
        assert sum(graph.attention.values()) == pytest.approx(1, abs=1e-5)


def test_a_risk_does_not_depend_on_the_other_rows_or_on_storage(fitted, tmp_path):
    model, x = fitted
    risks = model.predict_proba(x)
    assert (model.predict_proba(x[37:40]) == risks[37:40]).all()
    assert (pickle.loads(pickle.dumps(model)).predict_proba(x[:5]) == risks[:5]).all()
    model.model_.save(tmp_path, "m")
    loaded = type(model.model_).load(tmp_path, "m")
    assert (logistic(loaded.log_odds(Readings.of_table(x.to_numpy()))) == risks[:, 1]).all()


def test_wrong_settings_are_named(fitted, table):
    for change, named in (({"attention": "x"}, "attention"), ({"members": 0}, "members")):
        with pytest.raises(InputError, match=named):
            clone(fitted[0]).set_params(**change).fit(*table)
    with pytest.raises(InputError, match="limit is 256"):
        InteractionGraph().fit(np.zeros((20, 300)), np.arange(20) % 2)


def test_stored_ebm_tables_answer_as_interpret_does(table, tmp_path):
    x, label = table
    ebm = fit_ebm(x, label, np.ones(len(x)), np.arange(len(x)) % 5 == 0, 0, max_rounds=100)
    Additive(list("aabcd"), [Bag.of(ebm)] * 2).save(tmp_path, "ebm")
    model, rows = Additive.load(tmp_path, "ebm"), Readings.of_table(x)
    np.testing.assert_allclose(model.log_odds(rows), ebm.decision_function(x), atol=1e-9)
    terms, theirs = (
        model.terms(rows),
        dict(zip(ebm.term_features_, ebm.eval_terms(x).T, strict=True)),
    )
    np.testing.assert_allclose(terms.own[:, 0], theirs[0,] + theirs[1,] + theirs[0, 1], atol=1e-9)
    np.testing.assert_allclose(terms.pairs[:, 1, 0], theirs[0, 2] + theirs[1, 2], atol=1e-9)


def test_the_stored_forest_answers_as_scikit_learn_does(table, tmp_path):
    x, label = table
    forest = RandomForestClassifier(10, min_samples_leaf=3, random_state=0).fit(x, label)
    Voting.of(forest).save(tmp_path, "forest")
    between = np.vstack([x, (x + np.roll(x, 1, 0)) / 2])  # many lie exactly on a threshold
    found = Voting.load(tmp_path, "forest").risk_of(between)
    np.testing.assert_allclose(found, forest.predict_proba(between)[:, 1], atol=2e-6)


def test_blocks_hold_only_their_own_hours():
    batch = random_batch(0, [30, 5], window=14)
    course = Readings.of(batch, 4).course
    assert course.shape[1] == 3
    for row, block in np.ndindex(course.shape[:2]):
        end = max(batch.hour[row] - 4 * (2 - block), 0)
        values = pd.Series(batch.history(row)[0][max(end - 4, 0) : end, 0])
        expected = [values.mean(), values.isna().mean()]
        np.testing.assert_allclose(course[row, block, 0], expected, atol=1e-6)


def test_the_member_that_chooses_the_threshold_never_learns_from_validation_patients():
    split = np.tile([TRAIN, TRAIN, VALIDATION], 100)
    rows = {"split": split, "patient_key": np.arange(300, dtype=np.uint64)}
    held = [held_out(rows, member, 4, refit=True) for member in range(4)]
    assert (held[0] == (split == VALIDATION)).all() and np.sum(held, 0).max() == 1
    assert (held_out(rows, 2, 4, refit=False) == held[0]).all()
