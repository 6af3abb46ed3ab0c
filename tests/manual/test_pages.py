"""Every page's samples, really run. A page that goes on from another gets a copy of its folder."""

import json
import re
import shutil
import sys

import pandas as pd
import pytest
import requests
import xgboost
from manual.reader import Reader
from manual.samples import PAGES, blocks, read
from servers import Nodes, downloaded, s3_server, uploaded

import glassward

pytestmark = pytest.mark.slow


def follow(page, folder, after=None, **services):
    if after:
        shutil.copytree(after.folder, folder, symlinks=True, dirs_exist_ok=True)
    else:
        (folder / ".venv").symlink_to(sys.prefix)
    with Reader(folder, **services) as reader:
        reader.follow(page)
    return reader


def models(run):
    return set(pd.read_csv(run / "metrics.csv")["model"])


def redone(run):
    return set(pd.read_csv(run / "timings.csv").query("not reused")["stage"])


def first_column(page, heading):
    """The names in the first table under a heading, each with the rest of its row."""
    table = re.search(rf"^#+ {heading}\n.*?((?:^\|[^\n]*\n)+)", read(page), re.M | re.S)[1]
    rows = [row.split("|")[1:3] for row in table.splitlines()[2:]]
    return {name: rest for cell, rest in rows for name in re.findall("`([^`]+)`", cell)}


def assert_writes(page, heading, folder):
    """The files of a page's table, and their columns where it lists just those."""
    for name, about in first_column(page, heading).items():
        assert (folder / name).exists(), name
        if name.endswith(".csv") and (listed := re.match(r" `(\w+(?:, \w+)+)`", about)):
            assert set(listed[1].split(", ")) <= set(pd.read_csv(folder / name)), name


@pytest.fixture(scope="module")
def tutorial(mirror_2012, tmp_path_factory):
    return follow("docs/tutorial.md", tmp_path_factory.mktemp("tutorial"), mirror=mirror_2012)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return follow("docs/your-data.md", tmp_path_factory.mktemp("own"))


@pytest.fixture(scope="module")
def interactions(tutorial, tmp_path_factory):
    return follow("docs/interactions.md", tmp_path_factory.mktemp("interactions"), tutorial)


@pytest.fixture(scope="module")
def mimic(tmp_path_factory):
    """The open demo has too few stays to train on."""
    folder = tmp_path_factory.mktemp("mimic")
    glassward.simulate(700, folder / "data" / "mimiciv", layout="mimic-iv", clutter=0)
    return follow("docs/mimic.md", folder)


def test_tutorial(tutorial):
    run = tutorial.folder / "runs" / "2012"
    assert tutorial.shown.count("No problems found.") == 2
    assert_writes("docs/commands.md", "run", run)
    assert models(run) == set(first_column("docs/report.md", "The models"))
    report = (run / "report.html").read_text(encoding="utf-8")
    sections = re.findall(r"<h2 [^>]+>(.+?)(?: on test patients)?</h2>", report)
    guide = read("docs/report.md").replace("[", "")
    assert sections and [name for name in sections if f"\n| {name}" not in guide] == []
    risks = pd.read_csv(tutorial.folder / "risks.csv", index_col="stay_id")
    assert len(risks) == 600 and f"Risk {risks['risk'][132551]:.1%}" in tutorial.shown


def test_readme(tutorial, mirror_2012, tmp_path):
    assert "Report: " in follow("README.md", tmp_path, tutorial, mirror=mirror_2012).shown
    assert redone(tmp_path / "runs" / "2012") <= {"record"}


def test_python(tutorial, tmp_path):
    assert "predict_after" in follow("docs/python.md", tmp_path, tutorial).shown
    assert len(pd.read_parquet(tmp_path / "risks.parquet")) == 600
    assert xgboost.Booster(model_file=tmp_path / "student.json").num_features() == 30


def test_interactions(interactions):
    analyses = interactions.folder / "runs" / "los" / "analyses"
    assert {"ebm", "no_graph", "random_forest", "logistic"} < models(analyses.parent)
    listed = first_column("docs/interactions.md", "Comparators and tests of the explanations")
    absent = {name for name in listed if not (analyses / name).exists()}
    assert absent == {"likelihood-ratio.csv", "agreement.csv"}  # too few patients, and one member


def test_results(interactions, records_2019, tmp_path):
    shutil.copytree(records_2019, tmp_path / "data" / "2019")
    follow("docs/results.md", tmp_path, interactions)
    assert list(tmp_path.glob("runs/2012/analyses/repeats*.csv"))
    for run in ("2019", "A-at-B"):
        assert {"student", "xgboost"} < models(tmp_path / "runs" / run)


def test_your_data(own):
    assert "student" in models(own.folder / "runs" / "mine")
    assert re.search(r"creatinine +mg/dL +Krea", own.shown)


def test_commands(own, tmp_path):
    follow("docs/commands.md", tmp_path, own)
    assert_writes("docs/commands.md", "ingest", tmp_path / "tables")
    assert_writes("docs/commands.md", "The model folder", tmp_path / "model")
    assert_writes("docs/commands.md", "drift", tmp_path / "runs" / "drift")
    keys = json.loads((tmp_path / "stay.json").read_bytes()).keys()
    assert first_column("docs/commands.md", "explain").keys() <= keys
    expected = pd.read_csv(tmp_path / "model" / "cases-risks.csv")["student"]
    assert list(pd.read_csv(tmp_path / "check.csv")["risk"]) == pytest.approx(list(expected))
    assert "recalibrated" in models(tmp_path / "runs" / "other")


def test_mlflow(own, tmp_path):
    shutil.copytree(own.folder, tmp_path, symlinks=True, dirs_exist_ok=True)
    with Reader(tmp_path) as reader:
        reader.follow("mlflow/README.md")
        login = "admin", reader.environment["MLFLOW_TRACKING_PASSWORD"]
        search = f"{reader.address}/api/2.0/mlflow/experiments/search?max_results=9"
        recorded = requests.get(search, auth=login, timeout=60).json()["experiments"]
    assert "my-tables" in [each["name"] for each in recorded]
    assert len(re.findall(r"stay_id +hour +risk +alert +reason", reader.shown)) == 2


def test_mimic(mimic):
    assert "hours_in_icu" in models(mimic.folder / "runs" / "sepsis")
    assert_writes("docs/mimic.md", "Sepsis-3", mimic.folder / "tables")


def test_cluster(mimic, tmp_path, tmp_path_factory):
    """The job finds most stages done. cluster/test_jobs.py runs whole studies as jobs."""
    run = shutil.copytree(mimic.folder / "runs" / "sepsis", tmp_path / "earlier")
    shutil.rmtree(next(run.glob("stages/scoring-*")))
    (run / "metrics.csv").unlink()
    with s3_server(tmp_path_factory.mktemp("s3")), Nodes() as nodes:
        nodes.add(1)
        uploaded(mimic.folder / "data" / "mimiciv", "s3://icu/mimiciv/3.1")
        uploaded(run, "s3://icu/runs/sepsis")
        follow("docs/cluster.md", tmp_path, nodes=nodes)
        run = downloaded("s3://icu/runs/sepsis", tmp_path / "later")
    assert "scoring" in redone(run) and models(run) == models(mimic.folder / "runs" / "sepsis")


def test_attribution(tmp_path):
    follow("docs/attribution.md", tmp_path)
    assert_writes("docs/attribution.md", "Files", tmp_path / "audit-network")
    for audit in ("audit", "audit-trees", "audit-network"):
        assert pd.read_csv(tmp_path / audit / "units.csv", index_col=0)["effect"]["bmi"] > 0


def _has_no_test(page):
    name = re.sub(r"^docs/|(/README)?\.md$", "", page).replace("-", "_").lower()
    return f"test_{name}" not in globals() and blocks(page)


@pytest.mark.parametrize("page", list(filter(_has_no_test, PAGES)))
def test_other_pages(page, tmp_path):
    """They stand alone, and are judged by each command's status and by what it says it writes."""
    glassward.simulate(900, tmp_path / "my-tables")
    assert "Error" not in follow(page, tmp_path).shown
