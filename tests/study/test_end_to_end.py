"""One tiny study on a real Ray, and what must hold around it."""

import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xgboost
from builders import TINY, command, model_files, random_batch, read_tables, save_tables
from sklearn.metrics import roc_auc_score

import glassward
from glassward import InputError
from glassward.models.folder import ModelFolder
from glassward.output import claim
from glassward.sources.tables.source import Tables
from glassward.study import yaml_text

MODELS = ["student", "kd", "teacher", "network", "xgboost", "scorecard", "interaction"]
HOSTILE = ["<script>alert(1)</script>", "=1+1", "'); DROP TABLE events; --", "$x$", "../x"]
STUDY = TINY | {
    "name": "tiny <b>study</b>",
    "source": {"layout": "tables"},
    "cohort": {"predict_at": 24},
    "outcome": {"builtin": "mortality"},
    "graph": TINY["graph"] | {"required": [{"cause": name, "effect": "map"} for name in HOSTILE]},
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    stays, events = read_tables(glassward.simulate(900, root / "simulated", seed=3))
    renamed = dict(zip(["sbp", "spo2", "bun", "urine", "gcs"], HOSTILE, strict=True))
    events["variable"] = events["variable"].replace(renamed)
    return save_tables(root / "données [1] 'x'", stays, events)


@pytest.fixture(scope="module")
def run(data):
    study, out = data.parent / "study.yaml", data.parent / "run [é]"
    study.write_text(yaml_text.dump(STUDY))
    done = command("run", study, "--data", data, "--out", out)
    assert done.returncode == 0, done.stderr
    assert str(out / "report.html") in done.stdout
    assert "Traceback" not in done.stderr and "Warning" not in done.stderr, done.stderr
    return out


@pytest.fixture(scope="module")
def predictions(run):
    return pd.read_parquet(run / "predictions.parquet")


def test_the_files_of_a_run(run, predictions):
    headers = {
        "metrics": "model,metric,value,low,high",
        "comparisons": "model,against,metric,difference,low,high,p",
        "graph": "cause,effect,lag_hours,strength,stability,origin",
        "timings": "stage,seconds,peak_mb,reused",
    }
    for name, header in headers.items():
        assert (run / f"{name}.csv").read_text().splitlines()[0] == header
    assert list(predictions) == ["stay_id", "patient_id", "hour", "split", "label", *MODELS]
    assert (predictions.groupby("patient_id")["split"].nunique() == 1).all()
    assert len(pd.read_csv(run / "rules.csv")) > 50
    assert {path.suffix for path in (run / "model").iterdir()} == {
        ".json",
        ".safetensors",
        ".csv",
        ".yaml",
        ".html",
    }
    assert (run / "figures" / "roc.pdf").is_file()
    assert pd.read_csv(run / "tables" / "tripod-ai.csv")["item"].nunique() == 52
    assert (run / "report.html").stat().st_size < 5e6


def test_metrics_are_those_of_the_test_patients(run, predictions):
    metrics = pd.read_csv(run / "metrics.csv").set_index(["model", "metric"])
    test = predictions[predictions["split"] == "test"]
    for model in MODELS:
        value, low, high = metrics.loc[model, "auroc"]
        assert low < value == pytest.approx(roc_auc_score(test["label"], test[model]))
        assert value < high
    assert metrics.loc["student", "auroc"]["value"] > 0.6


def test_a_second_run_reuses_every_stage(run, data):
    before = (run / "metrics.csv").read_bytes()
    assert command("run", run / "study.yaml", "--data", data, "--out", run).returncode == 0
    assert pd.read_csv(run / "timings.csv")["reused"].all()
    assert (run / "metrics.csv").read_bytes() == before


def test_a_changed_setting_or_a_lost_file_redoes_only_what_follows(
    run, data, tmp_path, run_in_process
):
    copy = shutil.copytree(run, tmp_path / "run")
    next(copy.glob("stages/rules-*/public/rules.csv")).unlink()
    run_in_process(STUDY, data, copy, ["alert.rule=sensitivity", "alert.target=0.9"])
    redone = pd.read_csv(copy / "timings.csv").query("not reused")["stage"]
    assert set(redone) == {"evaluation", "analyses", "rules", "model", "report", "record"}


def test_nothing_fitted_depends_on_test_patients_later_values_ray_or_buckets(
    run, data, predictions, tmp_path, run_in_process, monkeypatch
):
    stays, events = read_tables(data)
    tested = predictions.query("split == 'test'")["stay_id"]
    admitted = pd.to_datetime(events["stay_id"].map(stays.set_index("stay_id")["admitted"]))
    known = pd.to_datetime(events["known"].fillna(events["time"]))
    changed = (known - admitted > pd.Timedelta(hours=24)) | events["stay_id"].isin(tested)
    events.loc[changed, "value"] *= 0.9
    flipped = stays["stay_id"].isin(tested)
    stays.loc[flipped, "died"], stays.loc[flipped, "death_time"] = 1 - stays["died"][flipped], None
    monkeypatch.setattr(Tables, "bucket_bytes", 8 << 20)
    other = save_tables(tmp_path / "data", stays[::-1], events[::-1])
    again = run_in_process(STUDY, other, tmp_path / "run").folder

    assert len(list(again.glob("stages/ingest-*/events/*"))) > 1
    ours, theirs = model_files(run), model_files(again)
    assert [name for name in ours if ours[name] != theirs[name]] == []
    assert (again / "graph.csv").read_bytes() == (run / "graph.csv").read_bytes()
    after, others = pd.read_parquet(again / "predictions.parquet"), predictions["split"] != "test"
    pd.testing.assert_frame_equal(after[others], predictions[others], check_exact=True)
    assert (after["student"] != predictions["student"])[~others].mean() > 0.9


@pytest.mark.parametrize("model", MODELS)
def test_predict_needs_no_outcomes_and_repeats_the_run(run, data, predictions, tmp_path, model):
    stays, events = read_tables(data)
    new = save_tables(
        tmp_path / "new", stays.drop(columns=["died", "death_time"])[:200], events[:150_000]
    )
    whole = set(events[:150_000]["stay_id"]) - set(events[150_000:]["stay_id"])
    glassward.predict(run, new, tmp_path / "risks.parquet", model)
    risks = pd.read_parquet(tmp_path / "risks.parquet")
    assert list(risks) == ["stay_id", "hour", "risk", "alert", "reason"]
    assert len(risks) == 200
    assert (risks["risk"].isna() == risks["reason"].notna()).all()
    both = risks[risks["stay_id"].isin(whole)].merge(predictions.query("split == 'test'"))
    assert len(both) > 10
    np.testing.assert_allclose(both["risk"], both[model], atol=1e-6)
    threshold = ModelFolder.open(run).entry(model).threshold
    assert (both["alert"] == (both["risk"] >= threshold)).all()


def test_predict_takes_stays_that_have_not_ended_without_ray_or_torch(run, tmp_path):
    stays = pd.DataFrame({"stay_id": ["007", "=1+1", "child"], "age": [70, 60, 9]})
    events = pd.DataFrame(
        {"stay_id": stays["stay_id"], "time": [30, 5, 30], "variable": "map", "value": 60}
    )
    script = (
        "import sys, glassward; glassward.predict(*sys.argv[1:]); "
        "print({'ray', 'torch', 'mlflow', 'xgboost'} & set(sys.modules))"
    )
    arguments = [run, save_tables(tmp_path / "new", stays, events), tmp_path / "risks.csv"]
    assert (
        subprocess.check_output([sys.executable, "-c", script, *arguments], text=True) == "set()\n"
    )
    risks = pd.read_csv(tmp_path / "risks.csv", dtype={"stay_id": str})
    assert risks["stay_id"].tolist() == ["007", "'=1+1", "child"]
    assert 0 < risks["risk"][0] < 1
    assert risks["reason"][1:].str[:9].tolist() == ["too early", "younger t"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda e: e.assign(
                value=e["value"].mask(e["variable"] == "creatinine", e["value"] * 88.4)
            ),
            "another unit",
        ),
        (
            lambda e: e.assign(value=e["value"].mask(e["variable"] == "$x$", e["value"] * 1000)),
            "another unit",
        ),
        (lambda e: e.assign(variable="local " + e["variable"]), "lacks the variables that carry"),
    ],
)
def test_predict_refuses_data_that_the_model_cannot_read(run, data, tmp_path, change, message):
    stays, events = read_tables(data)
    (out := tmp_path / "risks.csv").write_text("earlier")
    with pytest.raises(InputError, match=message):
        glassward.predict(run, save_tables(tmp_path / "new", stays, change(events[:50_000])), out)
    assert out.read_text() == "earlier"


def test_predict_says_which_few_variables_are_absent(run, data, tmp_path):
    stays, events = read_tables(data)
    new = save_tables(
        tmp_path / "new",
        stays.assign(unit="never seen"),
        events[:50_000].query("variable != 'lactate'"),
    )
    assert "lactate" in glassward.predict(run, new, tmp_path / "risks.csv").notes[0]


def test_a_damaged_or_newer_model_is_refused(run, data, tmp_path):
    model = shutil.copytree(run / "model", tmp_path / "copied")
    (model / "teacher.network.01.safetensors").unlink()
    with pytest.raises(InputError, match="missing or has changed"):
        ModelFolder.open(model).load("teacher")
    (model / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="Upgrade Glassward"):
        glassward.predict(model, data, tmp_path / "risks.csv")


@pytest.mark.parametrize("name", ["student", "kd", "xgboost"])
def test_stock_xgboost_reads_the_saved_trees(run, name):
    forest = ModelFolder.open(run).load(name).forest
    x = np.resize(random_batch(0, [50]).features * 50, (200, forest.n_features))
    booster = xgboost.Booster(model_file=run / "model" / f"{name}.json")
    np.testing.assert_allclose(booster.predict(xgboost.DMatrix(x)), forest.risk(x), atol=1e-6)


def test_users_text_stays_text_and_no_id_is_reported(run, predictions):
    for path in (run / "report.html", run / "scorecard.html", run / "model" / "model-card.html"):
        assert "<script" not in path.read_text() and "<b>study" not in path.read_text()
    assert "&lt;script&gt;alert(1)&lt;/script&gt;" in (run / "report.html").read_text()
    assert "'=1+1" in pd.read_csv(run / "graph.csv")["cause"].tolist()
    for path in run.glob("[tm]*/*.csv"):
        cells = pd.read_csv(path, dtype=str).stack().dropna()
        assert not cells.str.startswith("=").any(), path
    shared = [run / "report.html", *run.glob("tables/*"), *run.glob("model/*.[ch]*")]
    words = {word for path in shared for word in re.findall(r"[\w.]+", path.read_text())}
    assert not words & {*predictions["stay_id"], *predictions["patient_id"]}


def test_the_record_in_mlflow(run):
    from mlflow import MlflowClient

    client = MlflowClient(os.environ["MLFLOW_TRACKING_URI"])
    parent = client.get_run(next(run.glob("stages/record-*/run_id")).read_text())
    auroc = pd.read_csv(run / "metrics.csv").iloc[0]
    assert parent.info.status == "FINISHED"
    assert parent.data.params["student.n_estimators"] == "60"
    assert parent.data.metrics["student_auroc_low"] == pytest.approx(auroc["low"])
    nested = f"tags.mlflow.parentRunId = '{parent.info.run_id}'"
    trials = client.search_runs([parent.info.experiment_id], nested)
    assert {trial.data.tags["step"] for trial in trials} == {"rho", "grid", "xgboost"}
    artifacts = {each.path for each in client.list_artifacts(parent.info.run_id)}
    assert {"report.html", "model", "metrics.csv"} <= artifacts
    assert "predictions.parquet" not in artifacts


def test_a_run_without_test_patients_says_so_and_predicts(data, tmp_path, run_in_process):
    result = run_in_process(STUDY, data, tmp_path / "run", ["split.test=0"])
    assert set(pd.read_csv(result.folder / "metrics.csv")["split"]) == {"validation"}
    assert "These are validation results" in result.report.read_text()
    # Trees that had been refitted on these patients would score far higher.
    assert max(result.evaluation.estimate(name, "auroc").value for name in MODELS) < 0.9
    assert glassward.predict(result.folder, data, tmp_path / "risks.csv").scored > 700


def test_bad_input_gets_one_message_and_loses_nothing(run, data, tmp_path):
    broken = shutil.copytree(data, tmp_path / "data")
    (broken / "events.csv").write_text("<!DOCTYPE html><html>Log in</html>")
    before = model_files(run), sorted(run.glob("stages/*"))
    done = command("run", run / "study.yaml", "--data", broken, "--out", run)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith(f"Error: {broken / 'events.csv'} is a web page")
    assert "Traceback" not in done.stderr
    assert (model_files(run), sorted(run.glob("stages/*"))) == before


def test_a_folder_that_is_busy_or_someone_elses_is_refused(run, data):
    with claim(run, "run"):
        done = command("run", run / "study.yaml", "--data", data, "--out", run)
    assert (done.returncode, "Another run is writing" in done.stderr) == (2, True)
    with pytest.raises(InputError, match="files that Glassward did not write"):
        glassward.run(STUDY, data, data)
    assert sorted(path.name for path in data.iterdir()) == ["events.csv", "stays.csv"]
