"""The length-of-stay studies, whole."""

import json
import re
import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest
from builders import TINY, run_without_ray

import glassward
from glassward.models.base import logistic

pytestmark = pytest.mark.slow

SMALL = TINY | {"interaction": {"members": 2, "max_steps": 40, "ebm_rounds": 10}, "outcome.days": 4}
# MIMIC-III's name for each column of MIMIC-IV that has another.
OLDER = {
    "stay_id": "stay_id AS icustay_id",
    "race": "race AS ethnicity",
    "icd_code": "icd_code AS icd9_code",
    "anchor_age": "make_date(anchor_year::INT - anchor_age::INT, 1, 1) AS dob",
}


def rewrite(source, target, change):
    """A copy of simulated tables, with `change(name, relation)` applied to each."""
    target.mkdir()
    for path in source.rglob("*.csv.gz"):
        name, table = change(path.name.split(".")[0], duckdb.read_csv(path, all_varchar=True))
        table.write_csv(str(target / f"{name}.csv.gz"))
    return target


def as_mimic_iii(name, table):
    if name == "diagnoses_icd":
        table = table.filter("icd_version = '9'")
    table = table.select(", ".join(OLDER.get(column, column) for column in table.columns))
    if name == "prescriptions":
        table = table.select("*, starttime[:10] AS startdate, stoptime[:10] AS enddate")
    return {"inputevents": "inputevents_mv"}.get(name, name), table


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    return glassward.simulate(900, tmp_path_factory.mktemp("los") / "iv", 2, "mimic-iv", 0)


@pytest.fixture(scope="module", params=["mimic-iv-los", "mimic-iii-los"])
def finished(request, simulated):
    study = request.param
    data = (
        simulated if "iv" in study else rewrite(simulated, simulated.parent / "iii", as_mimic_iii)
    )
    return run_without_ray(study, data, simulated.parent / study, SMALL).folder, data


def recoded(data, target):
    """Each patient's first admission with an ICU stay gets codes that give its length away."""
    shutil.copytree(data, target)
    [codes], [stays] = (list(target.rglob(f"{name}.*")) for name in ("diagnoses_icd", "icustays"))
    first = pd.read_csv(stays).sort_values("intime").drop_duplicates("subject_id")
    code = np.where(first["los"] > 4, "51881", "1749")
    first.assign(icd_code=code, icd9_code=code, icd_version=9).to_csv(codes, index=False)
    return target


def test_no_code_of_the_present_admission_reaches_a_prediction(finished, tmp_path):
    run, data = finished
    leaky = recoded(data, tmp_path / "recoded")
    for model in ("student", "interaction", "ebm"):
        before, after = (
            pd.read_csv(glassward.predict(run, own, tmp_path / "risks.csv", model).path)
            for own in (data, leaky)
        )
        assert before["risk"].nunique() > 10
        pd.testing.assert_frame_equal(before, after)


def test_those_codes_are_a_leak_that_a_study_would_notice(simulated, tmp_path):
    leaky = recoded(simulated, tmp_path / "recoded")
    glassward.check("mimic-iv-los", leaky, ["outcome.days=4"])
    with pytest.raises(glassward.InputError, match="icd_respiratory"):
        glassward.check("mimic-iv-los", leaky, ["outcome.days=4", "source.present_codes=true"])


def test_the_report_has_every_comparator_and_test(finished):
    run, _ = finished
    models = {"interaction", "ebm", "no_graph", "xgboost", "random_forest", "logistic"}
    assert models < set(pd.read_csv(run / "metrics.csv")["model"])
    for name in ("deletion", "perturbation", "compactness", "agreement"):
        assert set(pd.read_csv(run / "analyses" / f"{name}.csv")["model"]) == {"interaction", "ebm"}
    assert len(pd.read_csv(run / "analyses" / "co-12.csv")) == 12
    days = pd.read_csv(run / "analyses" / "days.csv", index_col="model")
    assert (days.loc[["student", "interaction"], "mae"] < 1.2 * days["mae"].min() + 0.5).all()
    nodes = " ".join(pd.read_csv(run / "analyses" / "ebm-nodes.csv")["variable"])
    assert "insurance" in nodes and "drugs, day 2" in nodes
    page = (run / "report.html").read_text()
    assert "Death ends a stay too" in page and "assigned after discharge" not in page


@pytest.mark.parametrize("model", ["interaction", "ebm", "no_graph"])
def test_a_patients_terms_add_up_to_the_runs_risk(finished, tmp_path, model):
    run, data = finished
    row = pd.read_parquet(run / "predictions.parquet").query("split == 'test'").iloc[0]
    glassward.explain(run, data, row["stay_id"], tmp_path / "stay.json", model=model)
    found = json.loads((tmp_path / "stay.json").read_text())
    total = np.array(found["base"] + sum(found["contributions"].values()))
    assert found["risk"] == pytest.approx(row[model], abs=1e-12)
    assert logistic(total) == pytest.approx(row[model], abs=1e-5)
    assert (found["graph"] is None) == (model == "no_graph")


def test_the_papers_recipe_runs_and_warns(simulated, tmp_path):
    smaller = {"interaction": {"max_steps": 10, "compare": False, "max_nodes": 12}}
    student = {"student": TINY["student"] | {"beta": [0.1], "lam": [0.1], "gamma": [0.1]}}
    changes = TINY | smaller | student | {"preset": "paper", "outcome.days": 4}
    run = run_without_ray("mimic-iv-los", simulated, tmp_path / "run", changes).folder
    assert re.search('class="warning">[^<]*assigned after', (run / "report.html").read_text())
    assert "assigned after" in glassward.predict(run, simulated, tmp_path / "risks.csv").notes[-1]


@pytest.mark.parametrize("release", ["iv", "iii"])
def test_the_demos_give_the_papers_nodes(real_data, release):
    result = glassward.check(f"mimic-{release}-los", real_data / f"mimic-{release}-demo")
    names = [each.variable for each in result.intake.by_variable()]
    counts = [sum(name.startswith(kind) for name in names) for kind in ("icd_", "drugs_")]
    assert counts == [18, 14] and result.cohort.flow.cohort.stays > 40
