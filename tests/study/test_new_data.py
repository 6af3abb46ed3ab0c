"""A run at one site, and what `validate` and `drift` make of it at another."""

import json

import numpy as np
import pandas as pd
import pytest
from builders import TINY, command, read_tables, run_without_ray, save_tables
from sklearn.metrics import roc_auc_score

import glassward
from glassward import InputError

STUDY = TINY | {
    "source": {"layout": "tables"},
    "cohort": {"predict_at": 24},
    "outcome": {"builtin": "mortality"},
    "split": {"by": "site", "hold_out": ["B"]},
    "evaluation": {"bootstraps": 100, "comparators": ["GCS"]},
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    stays, events = read_tables(glassward.simulate(1500, tmp_path_factory.mktemp("all"), seed=5))
    stays["site"] = np.where(np.arange(len(stays)) % 5 < 2, "B", "A")
    return stays, events.query("variable not in ('sodium', 'magnesium', 'calcium', 'mcv')")


@pytest.fixture(scope="module")
def data(tables, tmp_path_factory):
    return save_tables(tmp_path_factory.mktemp("sites") / "data", *tables)


@pytest.fixture(scope="module")
def run(data):
    return run_without_ray(STUDY, data, data.parent / "run").folder


@pytest.fixture(scope="module")
def predictions(run, tables):
    return pd.read_parquet(run / "predictions.parquet").merge(tables[0][["stay_id", "site", "sex"]])


@pytest.fixture(scope="module")
def tested(predictions, tables):
    kept = predictions.query("split == 'test'")["stay_id"]
    return [table[table["stay_id"].isin(kept)] for table in tables]


def metrics_of(folder):
    return pd.read_csv(folder / "metrics.csv").set_index(["model", "metric"])["value"]


def test_a_held_out_site_shares_no_patient_with_development(predictions, run):
    assert ((predictions["split"] == "test") == (predictions["site"] == "B")).all()
    assert (predictions.groupby("patient_id")["split"].nunique() == 1).all()
    assert "the patient also has a stay in a held-out" in (run / "report.html").read_text()


@pytest.mark.parametrize("held", [[], ["C"], ["A", "B"]])
def test_a_wrong_hold_out_lists_the_sites(tested, tmp_path, held):
    stays = tested[0][:20].assign(site=["A", "B"] * 10)
    data = save_tables(tmp_path / "data", stays, tested[1][:2000])
    with pytest.raises(InputError, match="values of `site`: A, B"):
        glassward.check(STUDY, data, {"split.hold_out": held})


def test_subgroups_and_comparators_equal_scikit_learn(predictions, run, tables):
    test = predictions.query("split == 'test'")
    found = pd.read_csv(run / "subgroups.csv").set_index(["by", "group", "metric"])
    for sex, rows in test.groupby("sex"):
        row = found.loc["sex", sex, "auroc"]
        assert row["low"] < row["value"] < row["high"]
        assert row["value"] == pytest.approx(roc_auc_score(rows["label"], rows["student"]))
        assert row["stays"] == round(len(rows), -1)
    gcs = tables[1].query("variable == 'gcs'").merge(tables[0][["stay_id", "admitted"]])
    gcs = gcs[pd.to_datetime(gcs["known"]) - pd.to_datetime(gcs["admitted"]) <= pd.Timedelta("24h")]
    latest = gcs.sort_values("known").groupby("stay_id")["value"].last()[test["stay_id"]]
    expected = roc_auc_score(test["label"], -latest)
    assert metrics_of(run)["score_gcs", "auroc"] == pytest.approx(expected, abs=0.002)


def test_validation_leaves_out_the_patients_that_the_models_saw(run, data, tmp_path):
    done = command("validate", run, "--data", data, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    rows = pd.read_parquet(tmp_path / "out" / "predictions.parquet")
    earlier = pd.read_parquet(run / "predictions.parquet")
    assert not set(rows["patient_id"]) & set(earlier.query("split != 'test'")["patient_id"])
    assert set(rows["stay_id"]) >= set(earlier.query("split == 'test'")["stay_id"])
    assert "the models learned from this patient" in (tmp_path / "out/report.html").read_text()


def test_validation_repeats_the_runs_test_even_under_the_training_stays_ids(
    run, tested, predictions, tmp_path
):
    ids = dict(
        zip(tested[0]["stay_id"], predictions.query("split != 'test'")["stay_id"], strict=False)
    )
    assert len(ids) == len(tested[0])
    renamed = (table.assign(stay_id=table["stay_id"].map(ids)) for table in tested)
    out = glassward.validate(run, save_tables(tmp_path / "data", *renamed), tmp_path / "out").folder
    ours = metrics_of(out)
    assert set(ours.index.levels[0]) == {
        "student",
        "kd",
        "teacher",
        "network",
        "xgboost",
        "interaction",
        "scorecard",
    }
    np.testing.assert_allclose(ours, metrics_of(run)[ours.index], atol=1e-5)
    assert not pd.read_csv(out / "population.csv")["moved"].any()


def test_recalibration_follows_a_sicker_population_and_is_saved(run, tested, tmp_path):
    stays = tested[0][(tested[0]["died"] == 1) | (np.arange(len(tested[0])) % 4 == 0)]
    data = save_tables(
        tmp_path / "data", stays, tested[1][tested[1]["stay_id"].isin(stays["stay_id"])]
    )
    out = glassward.validate(run, data, tmp_path / "out", recalibrate=True).folder
    found = metrics_of(out)
    assert found["student", "calibration_intercept"] > 0.8
    assert abs(found["recalibrated", "calibration_intercept"]) < 0.15
    glassward.predict(out, data, tmp_path / "risks.csv")
    risk = pd.read_csv(tmp_path / "risks.csv")["risk"]
    assert risk.mean() == pytest.approx(stays["died"].mean(), abs=1e-4)
    with pytest.raises(InputError, match="holds the model that is being validated"):
        glassward.validate(out, data, out)


def test_validation_refuses_another_horizon_and_data_without_outcomes(run, tested, tmp_path):
    data = save_tables(tmp_path / "data", tested[0].drop(columns=["died", "death_time"]), tested[1])
    with pytest.raises(InputError, match="Give the same horizon"):
        glassward.validate(run, data, tmp_path / "out", "mimic-iv-sepsis")
    with pytest.raises(InputError, match="outcome not known"):
        glassward.validate(run, data, tmp_path / "out")


def test_drift_needs_no_outcomes_and_names_what_moved(run, tested, tmp_path):
    stays, events = tested[0].drop(columns=["died", "death_time"]), tested[1].copy()
    same = glassward.drift(run, save_tables(tmp_path / "same", stays, events), tmp_path / "out")
    assert (same.update.retrain, same.moved) == (False, [])

    rate = events["variable"] == "heart_rate"
    events.loc[rate, "value"] = (185 - events["value"][rate]).clip(30)
    new = save_tables(tmp_path / "new", stays, events)
    done = command("drift", run, "--data", new, "--out", tmp_path / "out")
    assert (done.returncode, "Retrain" in done.stdout) == (0, True), done.stderr
    found = json.loads((tmp_path / "out" / "drift.json").read_text())
    assert found["retrain"] and found["frobenius"] > found["threshold"]
    assert all("heart_rate" in (edge["cause"], edge["effect"]) for edge in found["edges_moved"])
    assert found["variables_moved"] == ["heart_rate"]


def test_drift_refuses_a_batch_too_small_to_tell(run, tested, tmp_path):
    stays = tested[0][:20]
    data = save_tables(
        tmp_path / "data", stays, tested[1][tested[1]["stay_id"].isin(stays["stay_id"])]
    )
    with pytest.raises(InputError, match="Use a larger batch"):
        glassward.drift(run, data, tmp_path / "out")
