"""`analyses=all`, on tiny budgets."""

import numpy as np
import pandas as pd
import pytest
from builders import TINY, read_tables, save_tables

import glassward
from glassward.study.stages.baselines import rivals

pytestmark = pytest.mark.slow

STUDY = TINY | {"analyses": "all", "source": {"layout": "tables"}}
RIVALS = list(rivals(glassward.load_study(STUDY | {"outcome": {"builtin": "mortality"}})))


def test_with_shuffled_labels_no_model_beats_chance(tmp_path, run_in_process):
    stays, events = read_tables(glassward.simulate(2000, tmp_path / "simulated", seed=1))
    stays["coin"] = (np.random.default_rng(0).random(len(stays)) < 0.4).astype(int)
    study = STUDY | {
        "cohort": {"predict_at": 12},
        "outcome": {"file": "labels.csv"},
        "split": {"test": 0.5},
    }
    data = save_tables(tmp_path / "data", stays.drop(columns="coin"), events)
    stays[["stay_id", "coin"]].rename(columns={"coin": "label"}).to_csv(
        data / "labels.csv", index=False
    )
    run = run_in_process(study, data, tmp_path / "run").folder
    auroc = pd.read_csv(run / "metrics.csv").query("metric == 'auroc'").set_index("model")["value"]
    assert {*RIVALS, "sofa", "qsofa"} <= set(auroc.index)
    assert (auroc - 0.5).abs().max() < 0.06, auroc  # three standard errors


def test_every_analysis_of_an_hourly_study(tmp_path, run_in_process):
    data = glassward.simulate(1200, tmp_path / "data", seed=2, layout="mimic-iv", clutter=0)
    changes = TINY | {"analyses": "all", "cohort.last_hour": 30, "features.window_hours": 12}
    changes |= {"evaluation.horizons": [12], "evaluation.repeats": 2, "student.max_cost": 1}
    changes |= {"interaction.max_rows": 1500}
    result = run_in_process("mimic-iv-sepsis", data, tmp_path / "run", changes)
    tables = {path.stem: pd.read_csv(path) for path in result.folder.glob("analyses/*.csv")}
    assert len(tables) == 16
    own = result.evaluation.estimate("student", "auroc").value
    for name in ("horizons", "repeats", "sofa-excluded"):
        first, second = tables[name].query("model == 'student'")["auroc"]
        assert first == pytest.approx(own) and 0.5 < second != first
    assert tables["sensitivity"]["chosen"].sum() == 1

    rows = pd.read_parquet(result.folder / "predictions.parquet").query("split == 'test'")
    models = ["student", "network", *RIVALS, "sofa", "qsofa", "hours_in_icu"]
    assert not rows[models].T.duplicated().any()
    assert set(pd.read_csv(result.folder / "comparisons.csv")["against"]) >= set(models[1:])
    assert "Against the same graph with shuffled names" in result.report.read_text()
    for model in ("logistic", "crisp", "paper", "interaction", "ebm", "random_forest"):
        glassward.predict(result.folder, data, tmp_path / "risks.parquet", model)
        both = pd.read_parquet(tmp_path / "risks.parquet").merge(rows)
        np.testing.assert_allclose(both["risk"], both[model], atol=1e-6)

    stay = rows.query("hour == 30")["stay_id"].iloc[0]
    found = glassward.explain(result.folder, data, stay, tmp_path / "stay.html", hour=20)
    own = rows[rows["stay_id"] == stay].set_index("hour")["student"].loc[:20]
    assert found.risks == pytest.approx(own.to_dict())
    with pytest.raises(glassward.InputError, match="to 30, so not at hour 31"):
        glassward.explain(result.folder, data, stay, hour=31)
