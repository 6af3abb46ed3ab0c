"""A tiny study, recorded on the team's server and reviewed there."""

import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import psutil
import pytest
import requests
from builders import TINY, command, run_without_ray
from servers import ROOT, answers, downloaded, end, free_port, s3_server, wait_for
from tracking.frames import canonical_frame, predicted

import glassward
from glassward.errors import ServiceError
from glassward.tracking.record import record_study
from glassward.tracking.store import connect

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("flask_wtf"), reason="needs the `server` extra"),
]
SERVE = [sys.executable, ROOT / "mlflow" / "serve.py"]
GRID = {"beta": [0.3, 1], "lam": [0.1, 3], "gamma": [0.05]}
STUDY = TINY | {
    "name": "tiny",
    "source": {"layout": "mimic-iv"},
    "cohort": {"predict_at": 24},
    "outcome": {"builtin": "mortality"},
    "student": TINY["student"] | GRID,
}


@dataclass
class Team:
    folder: Path
    port: int
    process: psutil.Process
    scheme: str

    @property
    def address(self):
        return f"{self.scheme}://127.0.0.1:{self.port}"

    @property
    def admin(self):
        return "admin", (self.folder / "admin-password").read_text()

    def uri(self, login=None):
        return self.address.replace("//", f"//{':'.join(login or self.admin)}@")


@contextmanager
def team_server(folder, port, *options):
    process = psutil.Popen([*SERVE, folder, "--port", str(port), *options])
    try:
        wait_for(lambda: answers(port) or process.poll() is not None, 120, "the server")
        team = Team(folder, port, process, "https" if "--tls" in options else "http")
        assert requests.get(f"{team.address}/health", timeout=90).ok
        yield team
    finally:
        end(process, grace=0)


def run_again(run, uri):
    with patch.dict(os.environ, MLFLOW_TRACKING_URI=uri):
        return command("run", run / "study.yaml", "--data", run.parent / "data", "--out", run)


def runs_at(uri):
    client = connect(uri)
    return client.search_runs([client.get_experiment_by_name("tiny").experiment_id])


def parents(runs):
    return [run for run in runs if "mlflow.parentRunId" not in run.data.tags]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    data = glassward.simulate(900, root / "data", seed=3, layout="mimic-iv", clutter=0.02)
    return run_without_ray(STUDY, data, root / "run").folder


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with team_server(tmp_path_factory.mktemp("team") / "our runs 100%", free_port()) as team:
        yield team


@pytest.fixture(scope="module")
def parent(run, team):
    done = run_again(run, team.uri())
    assert done.returncode == 0, done.stderr
    assert team.admin[1] not in done.stdout + done.stderr
    [parent] = parents(runs_at(team.uri()))
    return parent


def test_the_record(run, team, parent):
    client, run_id = connect(team.uri()), parent.info.run_id
    [chosen] = [
        each.data.params
        for each in runs_at(team.uri())
        if each.data.tags.get("chosen") and each.data.tags["step"] != "xgboost"
    ]
    assert chosen == {key: parent.data.params[f"chosen.{key}"] for key in ("rho", *GRID)}
    assert len(client.get_metric_history(run_id, "network_0_validation_auprc")) > 1
    datasets = {each.tags[0].value: each.dataset for each in parent.inputs.dataset_inputs}
    assert len({each.digest for each in datasets.values()}) == 3
    tested = pd.read_parquet(run / "predictions.parquet").query("split == 'test'")
    assert f'"stays": "{len(tested)}"' in datasets["test"].profile
    version = client.create_model_version(
        client.create_registered_model("risk").name, f"runs:/{run_id}/model", run_id
    )
    assert version.status == "READY"


def test_no_patient_is_on_the_server(run, team, parent):
    rows = pd.read_parquet(run / "predictions.parquet")
    files = [path for path in team.folder.rglob("*") if path.is_file()]
    assert {"report.html", "roc.svg", "input_example.json", "mlflow.db"} <= {f.name for f in files}
    assert not [path for path in files if path.suffix in (".parquet", ".pkl")]
    words = {word for path in files for word in re.findall(rb"[\w.]+", path.read_bytes())}
    assert not words & {name.encode() for name in (*rows["stay_id"], *rows["patient_id"])}


def test_the_model_scores_elsewhere_as_predict_does(run, team, parent, tmp_path):
    data, names = run.parent / "data", ["student", "teacher"]
    canonical_frame(STUDY, data, tmp_path / "tables").to_parquet(tmp_path / "frame.parquet")
    script = (
        "import mlflow, pandas\n"
        f"model = mlflow.pyfunc.load_model('runs:/{parent.info.run_id}/model')\n"
        f"for name in {names}:\n"
        "    model.predict(pandas.read_parquet('frame.parquet'), {'model': name}).to_parquet(name)"
    )
    hidden = run.rename(run.with_name("gone"))
    try:
        environment = os.environ | {"MLFLOW_TRACKING_URI": team.uri()}
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    finally:
        hidden.rename(run)
    for name in names:
        found, expected = pd.read_parquet(tmp_path / name), predicted(run, data, tmp_path, name)
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)
        assert found["risk"].notna().sum() > 500 and found["reason"].notna().any()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_reviewer_finds_the_run_its_report_and_its_grid(team, parent):
    from playwright.sync_api import expect, sync_playwright

    with sync_playwright() as browsers:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = browsers.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        login = dict(zip(("username", "password"), team.admin, strict=True))
        page = browser.new_page(viewport={"width": 1600, "height": 900}, http_credentials=login)
        page.goto(team.address)
        page.get_by_text("Model training", exact=True).click()
        page.get_by_role("link", name="tiny", exact=True).first.click()
        page.get_by_role("grid").get_by_role("link", name="tiny", exact=True).click()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("report.html", exact=True).click()
        report = page.frame_locator("iframe").locator("body")
        expect(report).to_contain_text(f"{parent.data.metrics['student_auroc']:.3f}", timeout=30e3)
        assert report.evaluate("async () => (await document.images[0].decode(), true)")

        page.get_by_role("tab", name="Overview").click()
        with page.expect_popup() as comparison:
            page.get_by_role("link", name="grid trials").click()
        plot = comparison.value.get_by_role("tabpanel", name="Parallel Coordinates Plot")
        expect(plot.locator("canvas").first).to_be_visible(timeout=30e3)
        for axis in (*GRID, "validation_auroc"):
            expect(plot.get_by_text(axis, exact=True).first).to_be_visible()


def test_only_accounts_on_this_machine_get_in(team, parent, record):
    heard = [c for each in team.process.children(recursive=True) for c in each.net_connections()]
    assert {c.laddr.ip for c in heard if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert team.folder.stat().st_mode & 0o077 == 0
    report = f"{team.address}/get-artifact?path=report.html&run_uuid={parent.info.run_id}"
    assert requests.get(report).status_code == 401
    # A tunnel changes the port in the address.
    assert requests.get(report, auth=team.admin, headers={"Host": "localhost:8000"}).ok
    assert requests.get(report, auth=team.admin, headers={"Host": "other"}).status_code == 403
    assistant = f"{team.address}/ajax-api/3.0/mlflow/assistant/config"
    assert requests.get(assistant, auth=team.admin).status_code in (403, 404)

    colleague = {"username": "colleague", "password": "a-long-test-password"}
    uri = team.uri(colleague.values())
    with pytest.raises(ServiceError, match="refused the login"):
        record_study(uri, record)
    created = f"{team.address}/api/2.0/mlflow/users/create"
    requests.post(created, json=colleague, auth=team.admin).raise_for_status()
    # In another's experiment, an account records, but cannot delete what broke off.
    experiment = connect(team.uri()).create_experiment(record.name)
    report = record.artifacts[0].rename(record.artifacts[0].with_name("aside"))
    with pytest.raises(ServiceError):
        record_study(uri, record)
    report.rename(record.artifacts[0])
    record_study(uri, record)
    ended = [each.info.status for each in parents(connect(uri).search_runs([experiment]))]
    assert sorted(ended) == ["FAILED", "FINISHED"]


def test_a_server_that_dies_loses_nothing_and_a_rerun_records_once(run, tmp_path):
    port, folder = free_port(), tmp_path / "team"
    with team_server(folder, port) as team, ThreadPoolExecutor() as pool:
        attempt = pool.submit(run_again, run, team.uri())
        while not (attempt.done() or any(folder.glob("artifacts/**/*.csv"))):
            time.sleep(0.01)
        end(team.process, grace=0)
        done = attempt.result(timeout=60)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("Error: The results are written")
    assert "Traceback" not in done.stderr and team.admin[1] not in done.stderr + done.stdout
    with team_server(folder, port) as team:
        broken = runs_at(team.uri())
        assert [each.info.status for each in parents(broken)] == ["RUNNING"]
        assert run_again(run, team.uri()).returncode == 0
        assert [each.info.status for each in runs_at(team.uri())] == ["FINISHED"] * len(broken)
    assert pd.read_csv(run / "timings.csv").query("not reused")["stage"].tolist() == ["record"]


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_https_with_artifacts_on_s3(record, tmp_path, monkeypatch):
    pytest.importorskip("boto3")
    certificate, key = tmp_path / "the certificate.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    words = [*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*words, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    options = ["--tls", certificate, key, "--artifacts", "s3://icu/mlflow"]
    with s3_server(tmp_path), team_server(tmp_path / "team", free_port(), *options) as team:
        run_id = record_study(team.uri(), record)
        kept = downloaded("s3://icu/mlflow", tmp_path / "kept") / "1" / run_id / "artifacts"
    assert (kept / "report.html").read_bytes() == record.artifacts[0].read_bytes()


def test_the_server_does_not_leave_loopback_without_tls(tmp_path):
    done = subprocess.run([*SERVE, tmp_path, "--host", "0.0.0.0"], capture_output=True, text=True)
    assert (done.returncode, "passwords need --tls" in done.stderr) == (2, True)
    assert not any(tmp_path.iterdir())
