"""What a run explains, checked from the outside: its pages, its files and `predict`."""

import json
import re
import shutil
import subprocess
import sys
from html import unescape

import numpy as np
import pandas as pd
import pytest
import xgboost
from builders import TINY, command, read_tables, run_without_ray, save_tables
from scipy.special import expit

import glassward
from glassward import InputError
from glassward.explaining.wording import label
from glassward.simulator.mechanisms import DEATH_EFFECTS

HOSTILE = {"gcs": "<script>alert(1)</script>", "bun": "=1+1"}
STUDY = TINY | {
    "source": {"layout": "tables"},
    "scorecard": {},
    "cohort": {"predict_at": 24},
    "outcome": {"builtin": "mortality"},
    "graph": TINY["graph"]
    | {"required": [{"cause": c, "effect": "map"} for c in HOSTILE.values()]},
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A cohort whose times are hours, with one value of a variable an hour."""
    root = tmp_path_factory.mktemp("explained")
    stays, events = read_tables(glassward.simulate(1200, root / "simulated", seed=4))
    admitted = pd.to_datetime(events["stay_id"].map(stays.set_index("stay_id")["admitted"]))
    events["time"] = np.ceil((pd.to_datetime(events["time"]) - admitted) / pd.Timedelta(hours=1))
    events = events.query("1 <= time <= 24").drop(columns="known")
    events = events.drop_duplicates(["stay_id", "time", "variable"])
    gas = events.pivot(index=["stay_id", "time"], columns="variable", values="value")
    ratio = (100 * gas["pao2"] / gas["fio2"]).round().dropna().reset_index(name="value")
    events = pd.concat([events, ratio.assign(variable="pf_ratio")])
    events = events[~events["variable"].isin(["pao2", "fio2"])].replace({"variable": HOSTILE})
    return save_tables(root / "data", stays, events)


@pytest.fixture(scope="module")
def run(data):
    return run_without_ray(STUDY, data, data.parent / "run").folder


@pytest.fixture(scope="module")
def tested(run):
    rows = pd.read_parquet(run / "predictions.parquet").query("split == 'test'")
    return rows.set_index("stay_id").sort_values("student", ascending=False)


def predicted(run, data, folder, model="student", study=None):
    glassward.predict(run, data, folder / "risks.parquet", model, study)
    return pd.read_parquet(folder / "risks.parquet").set_index("stay_id")["risk"]


@pytest.mark.parametrize("model", ["student", "xgboost", "scorecard", "teacher"])
def test_contributions_add_up_to_the_runs_risk(run, data, tested, model):
    stays = tested.index[:: 100 if model == "teacher" else 3]
    found = glassward.explain_stays(run, data, stays, model=model)
    sums = [found[s].base + sum(found[s].contributions.values()) for s in stays]
    np.testing.assert_allclose(expit(sums), tested.loc[stays, model], atol=1e-6)
    np.testing.assert_allclose([found[s].risk for s in stays], tested.loc[stays, model], atol=1e-6)


@pytest.mark.parametrize("model", ["student", "scorecard"])
def test_each_counterfactual_scored_again_gives_its_risk(run, data, tested, tmp_path, model):
    stays, events = read_tables(data)
    new_stays, new_events, claimed = [], [], {}
    for stay, found in glassward.explain_stays(run, data, tested.index[:40], model=model).items():
        assert found.alert or not found.counterfactuals
        for each in found.counterfactuals:
            assert each.risk < found.threshold and not {"age", "sex"} & set(each.values)
            own = events[events["stay_id"] == stay].set_index(["variable", "time"]).sort_index()
            for variable, values in each.values.items():
                for hour, _, new in values:
                    own.loc[(variable, hour), "value"] = new
            claimed[name := f"case {len(claimed)}"] = each
            new_stays.append(stays[stays["stay_id"] == stay].assign(stay_id=name, patient_id=name))
            new_events.append(own.reset_index().assign(stay_id=name))
    assert len(claimed) > 10 and any(each.downstream for each in claimed.values())
    changed = save_tables(tmp_path / "data", pd.concat(new_stays), pd.concat(new_events))
    risks = predicted(run, changed, tmp_path, model)
    np.testing.assert_allclose(risks[list(claimed)], [each.risk for each in claimed.values()])


def test_a_person_with_the_printed_card_gets_the_programs_risk(run, data, tested):
    page = (run / "scorecard.html").read_text()
    lines = re.findall(r"<td>(<span>.*?)</td><td>(.*?)</td>", page)
    table = dict(re.findall(r"<b>(−?\d+)</b> ([\d.]+)%</li>", page))
    ranges = re.findall(
        r"[:;] ([^:;]+?) (-?[\d.]+) to (-?[\d.]+\d|\d)", unescape(page.split("Before taking")[-1])
    )
    limits = {name: (float(low), float(high)) for name, low, high in ranges}
    stays, events = read_tables(data)
    stays, events = stays.set_index("stay_id"), events.assign(name=events["variable"].map(label))

    def holds(words, stay, chart):
        if found := re.fullmatch(r"(sex|care unit) is (not )?(.+)", words):
            return (stay[found[1].split()[-1]] == found[3]) != bool(found[2])
        if found := re.fullmatch(r"(.+?) (not )?recorded( in the last 6 h)?", words):
            names = chart.loc[chart["time"] > 18 * bool(found[3]), "name"]
            return (names == found[1]).any() != bool(found[2])
        if words == "invasive ventilation":
            return chart.loc[chart["name"] == words, "value"].any()
        how, name, recent, sign, at = re.match(
            r"(?:(\w+est|mean|average) )?(.+?)( in the last 6 h)? ([≥<]) (\S+)",
            words,
        ).groups()
        own = chart[(chart["name"] == name) & (chart["time"] > 18 * bool(recent))].sort_values(
            "time"
        )
        values = [stay["age"]] if name == "age" else own["value"].tolist()
        if not values:
            return False
        value = {"earliest": values[0], "lowest": min(values), "highest": max(values)}.get(
            how, values[-1]
        )
        if how in ("mean", "average"):
            over = (6 if recent else 24) if name == "urine output" else len(values)
            value = round(np.clip(values, *limits[name]).sum() / over, 8)
        return (value >= float(at)) == (sign == "≥")

    assert 10 < len(lines) <= 25
    for stay in tested.index[::4]:
        total, chart = 0, events[events["stay_id"] == stay]
        for text, points in lines:
            parts = [
                unescape(each).removesuffix(" †") for each in re.findall("<span>(.*?)</span>", text)
            ]
            assert len(parts) <= 2
            total += int(points.replace("−", "-")) * any(
                holds(p, stays.loc[stay], chart) for p in parts
            )
        risk = float(table[str(total).replace("-", "−")]) / 100
        assert risk == pytest.approx(tested.loc[stay, "scorecard"], abs=1e-12)


def test_the_top_rules_name_the_true_causes(run):
    causes = [label(HOSTILE.get(name, name)) for name in DEATH_EFFECTS]
    top = pd.read_csv(run / "rules.csv")["rule"][:15]
    named = np.array([[f"{cause} " in rule for cause in causes] for rule in top])
    assert named.any(1).mean() >= 0.8
    assert causes[named.sum(0).argmax()] == HOSTILE["gcs"]  # the strongest
    conditions = top.str.split(" AND ").explode()
    assert conditions.str.contains("sodium|magnesium|calcium|cell volume").mean() < 0.1


def test_the_cases_in_a_copied_model_folder_check_an_installation(run, tmp_path):
    model = shutil.copytree(run / "model", tmp_path / "model")
    expected = pd.read_csv(model / "cases-risks.csv", index_col="stay_id")
    risks = predicted(model, model, tmp_path, study=model / "cases-study.yaml")
    np.testing.assert_allclose(risks, expected["student"], atol=1e-9)
    assert risks.nunique() == 6

    x = pd.read_csv(model / "cases-features.csv").pivot(
        index="stay_id", columns="position", values="value"
    )
    booster = xgboost.Booster(model_file=model / "student.json")
    np.testing.assert_allclose(booster.predict(xgboost.DMatrix(x.values)), risks, atol=1e-6)
    events = pd.read_csv(model / "cases-events.csv").query("variable == 'lactate'")
    feature = pd.read_csv(model / "features.csv").set_index("name").loc["lactate:max"]
    highest = events.groupby("stay_id")["value"].max()
    assert feature["unit"] == "mmol/L"
    np.testing.assert_allclose(x.loc[highest.index, feature["position"]], highest, rtol=1e-6)


def test_the_command_writes_data_and_needs_no_heavy_library(run, data, tested, tmp_path):
    stay, out = tested.index[0], tmp_path / "stay.json"
    assert command("explain", run, "--data", data, "--stay", stay, "--out", out).returncode == 0
    found = json.loads(out.read_text())
    assert expit(found["base"] + sum(found["contributions"].values())) == pytest.approx(
        found["risk"]
    )
    script = (
        "import sys, glassward; glassward.explain(*sys.argv[1:]); "
        "print({'ray', 'torch', 'mlflow', 'xgboost', 'matplotlib'} & set(sys.modules))"
    )
    words = [sys.executable, "-c", script, run, data, stay, tmp_path / "stay.html"]
    assert subprocess.check_output(words, text=True) == "set()\n"
    assert "<script" not in (tmp_path / "stay.html").read_text()


def test_the_interaction_model_draws_the_patients_graph(run, data, tested, tmp_path):
    stay = tested.index[0]
    found = glassward.explain(run, data, stay, tmp_path / "stay.html", model="interaction")
    assert found.risk == tested["interaction"][stay]
    assert expit(found.base + sum(found.contributions.values())) == pytest.approx(found.risk, 1e-5)
    assert glassward.explain_pairs(run, data)[stay] == found.graph
    page, strongest = (tmp_path / "stay.html").read_text(), found.graph.pairs[0]
    assert "<script" not in page
    assert f"{label(strongest.first)} with {label(strongest.second)}" in unescape(page)
    with pytest.raises(InputError, match="no terms for pairs"):
        glassward.explain_pairs(run, data, model="student")


def test_a_users_own_file_in_the_model_folder_may_be_written_again(run, data, tested):
    (mine := run / "model" / "mine.json").write_text("{}")
    glassward.explain(run, data, tested.index[0], mine)
    assert json.loads(mine.read_text())["stay_id"] == tested.index[0]
    mine.unlink()


def test_what_cannot_be_explained_is_refused(run, data, tested, tmp_path):
    stay, scored = tested.index[0], pd.read_parquet(run / "predictions.parquet")["stay_id"]
    short = min(set(next(read_tables(data))["stay_id"]) - set(scored))
    for arguments, message in [
        (("nobody",), "has no stay 'nobody'"),
        ((short,), "left the ICU or died before hour 24"),
        ((stay, None, 12), "at hour 24 only"),
        ((stay, tmp_path / "page.pdf"), "ending in .html or .json"),
        ((stay, run / "report.html"), "would overwrite"),
        ((stay, run / "model" / "student.json"), "would overwrite"),
        ((stay, None, None, "scorecards"), "Did you mean 'scorecard'"),
    ]:
        with pytest.raises(InputError, match=message):
            glassward.explain(run, data, *arguments)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize("width", [360, 1200])
def test_the_pages_open_in_a_browser_with_no_error_and_no_request(
    run, data, tested, tmp_path, width
):
    from playwright.sync_api import sync_playwright

    glassward.explain(run, data, tested.index[5], tmp_path / "stay.html")
    files = [run / "report.html", tmp_path / "stay.html", run / "scorecard.html"]
    glassward.explain(run, data, tested.index[5], tmp_path / "pairs.html", model="interaction")
    with sync_playwright() as browsers:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = browsers.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        for file in [*files, tmp_path / "pairs.html", run / "model" / "model-card.html"]:
            page, events = browser.new_page(viewport={"width": width, "height": 800}), []
            for name in ("console", "pageerror", "dialog", "request"):
                page.on(name, lambda event, events=events: events.append(event))
            page.goto(file.as_uri())
            assert [getattr(event, "url", event) for event in events] == [file.as_uri()]
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
            if file in files:
                assert all(name in page.inner_text("body") for name in HOSTILE.values())
            if file.stem == "scorecard":
                assert len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter"))) == 1
