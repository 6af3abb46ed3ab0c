"""`glassward attribute` from end to end."""

import os
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from attribution.worlds import LINEAR
from builders import TINY, InProcess, command, run_without_ray
from sklearn.linear_model import LinearRegression

import glassward
from glassward.tracking.store import connect

HOSTILE = ["<script>alert(1)</script>", "=1+1", "'); DROP TABLE sheet; --", "$x$", "../x"]
QUICK = {"folds": 2, "replicates": 20, "learner": False}


def attribute_without_ray(*arguments, **options):
    with patch("glassward.commands.attribute.cluster_for", InProcess):
        return glassward.attribute(*arguments, **options)


def linear_table(rows):
    table = pd.DataFrame(LINEAR.sample(rows, seed=0))
    return table.assign(y=LINEAR.output(table) + np.random.default_rng(1).normal(0, 0.5, rows))


def test_the_files_and_the_record_of_a_model_with_hostile_names(tmp_path):
    table = linear_table(300).set_axis([*HOSTILE, "y"], axis=1)
    table.to_csv(tmp_path / "t.csv", index=False)
    model = LinearRegression().fit(table[HOSTILE], table["y"])
    result = attribute_without_ray(
        *(tmp_path / "t.csv", "y", out := tmp_path / "out", model),
        expected={HOSTILE[0]: "-", "$x$": "+"},
        overrides={"replicates": 20, "learner": False},
    )
    headers = {
        "units": "variable,kind,effect,low,high,",
        "curves": "variable,value,expected_output,",
        "graph": "cause,effect,",
    }
    assert all((out / f"{name}.csv").read_text().startswith(h) for name, h in headers.items())
    assert set(pd.read_csv(out / "units.csv")["variable"]) == {*HOSTILE, "'=1+1"} - {"=1+1"}
    tried = pd.read_csv(out / "refutations.csv").groupby(["variable", "outcome"])["refuter"]
    assert tried.nunique().tolist() == [5] * (5 + 3)
    page = result.report.read_text()
    assert "<script>" not in page and "not on patients" in page
    assert "contradicts the expected direction of &lt;script&gt;alert(1)&lt;/script&gt;." in page
    client = connect(os.environ["MLFLOW_TRACKING_URI"])
    run, *_ = client.search_runs([client.get_experiment_by_name("attribution").experiment_id])
    assert run.data.metrics["contradictions"] == 1
    assert "units.csv" in {each.path for each in client.list_artifacts(run.info.run_id)}


@pytest.mark.slow
def test_the_network_learns_the_effects_alike_on_ray_and_in_a_loop(tmp_path):
    linear_table(2000).to_csv(table := tmp_path / "t.csv", index=False)
    settings = ["--set", "folds=2", "--set", "learner_replicates=20"]
    done = command("attribute", table, "--target", "y", "--out", tmp_path / "ray", *settings)
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    result = attribute_without_ray(table, "y", tmp_path / "loop", overrides=settings[1::2])
    for path in result.folder.glob("*.csv"):
        assert path.read_bytes() == (tmp_path / "ray" / path.name).read_bytes(), path.name
    for unit in result.audit.units:
        true = LINEAR.truth(unit.variable, float(unit.from_value), float(unit.to_value))
        assert unit.effect == pytest.approx(true, rel=0.1)
    assert len({score.model for score in result.scores}) == 6
    assert all(score.value > 0.85 for score in result.scores if score.metric == "r2")


@pytest.mark.slow
def test_myopia(real_data, tmp_path):
    result = attribute_without_ray(real_data / "tabular/myopia.csv", "myopic", tmp_path)
    strongest = result.audit.units[0]
    assert strongest.variable == "spheq" and strongest.high < 0
    assert set(result.left_out) == {"id", "al", "diopterhr"}


@pytest.mark.slow
def test_nhefs(real_data, tmp_path):
    table = real_data / "tabular/nhefs.csv"
    result = attribute_without_ray(table, "wt82_71", tmp_path, overrides=QUICK)
    assert {"seqn", "id"} <= set(result.left_out) and "from wt71, wt82" in result.warnings[0]
    assert len(result.audit.units) + len(result.left_out) == 66
    assert np.isfinite([(unit.low, unit.high) for unit in result.audit.units]).all()


@pytest.mark.slow
def test_sachs(real_data, tmp_path):
    table = real_data / "tabular/sachs.csv"
    result = attribute_without_ray(table, "erk", tmp_path, overrides=QUICK)
    reference = pd.read_csv(real_data / "tabular/sachs-graph.csv").to_numpy()
    wanted = {frozenset(edge) for edge in reference if "erk" not in edge}
    found = {frozenset((edge.cause, edge.effect)) for edge in result.audit.graph}
    assert (len(found), len(wanted), len(found & wanted)) == (18, 17, 7)  # as the docs say
    assert result.audit.units[0].variable == "akt"


@pytest.mark.slow
def test_a_study_audits_its_student(tmp_path):
    data = glassward.simulate(1500, tmp_path / "data", seed=3)
    study = TINY | {
        "source": {"layout": "tables"},
        "cohort": {"predict_at": 24},
        "outcome": {"builtin": "mortality"},
        "attribution": {"learner": True, "taylor": True},
    }
    run = run_without_ray(study, data, tmp_path / "run").folder
    units = pd.read_csv(run / "attribution/units.csv", index_col="variable")
    assert set(pd.read_csv(run / "graph.csv")["cause"]) <= set(units.index)
    assert units.loc["lactate", "verdict"] == "agrees"
    assert "learner_equal_width" in set(pd.read_csv(run / "attribution/estimates.csv")["estimator"])
    assert 'id="attribution"' in (run / "report.html").read_text()
