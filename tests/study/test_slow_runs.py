"""Whole commands as users run them: the demo, the UI, and real data."""

import shutil
import socket
import sys
import time
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pandas as pd
import psutil
import pytest
from builders import command
from watching import is_loopback, listening, watch

import glassward

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo's folder, and the addresses that it used."""
    folder = tmp_path_factory.mktemp("demo")
    return folder, watch(folder, "demo")[1]


def test_the_demo_beats_chance_and_stays_on_loopback(demo):
    folder, addresses = demo
    metrics = pd.read_csv(folder / "runs/demo/metrics.csv").set_index(["model", "metric"])
    assert metrics.loc["student", "auroc"]["low"] > 0.6
    assert all(map(is_loopback, addresses)), addresses


def test_the_ui_serves_the_run_on_loopback(demo):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    run_id = next(demo[0].glob("runs/demo/stages/record-*/run_id")).read_text()
    address = f"http://127.0.0.1:{port}/get-artifact?path=report.html&run_uuid={run_id}"
    server = psutil.Popen(
        [sys.executable, "-m", "glassward", "ui", "--port", str(port)], cwd=demo[0]
    )
    try:
        for _ in range(90):
            time.sleep(1)
            if listening(server):
                break
        assert listening(server) == {"127.0.0.1"}
        page = build_opener(ProxyHandler({})).open(address, timeout=90).read()
        assert page == (demo[0] / "runs/demo/report.html").read_bytes()
    finally:
        for each in [*server.children(recursive=True), server]:
            each.kill()
        server.wait()


def test_physionet2012(real_data, tmp_path):
    data, run = real_data / "physionet2012", tmp_path / "run"
    done = command("run", "physionet2012-mortality", "--data", data, "--out", run)
    assert done.returncode == 0, done.stderr
    print(done.stdout, (run / "timings.csv").read_text())
    auroc = pd.read_csv(run / "metrics.csv").query("metric == 'auroc'").set_index("model")["value"]
    assert auroc["student"] > max(0.85, auroc["xgboost"] - 0.005)

    records = shutil.copytree(data / "set-b", tmp_path / "records")
    assert (
        command("predict", run, "--data", records, "--out", tmp_path / "risks.csv").returncode == 0
    )
    risks = pd.read_csv(tmp_path / "risks.csv", dtype={"stay_id": str})
    assert risks["risk"].notna().sum() == 4000
    tested = risks.merge(pd.read_parquet(run / "predictions.parquet").query("split == 'test'"))
    assert len(tested) > 700
    np.testing.assert_allclose(tested["risk"], tested["student"], rtol=1e-12)

    assert auroc["scorecard"] > auroc["student"] - 0.035
    stay = tested.loc[tested["risk"].idxmax()]
    found = glassward.explain(run, data, stay["stay_id"], tmp_path / "stay.html")
    assert found.risk == pytest.approx(stay["risk"]) and found.alert
