"""A run that is killed, interrupted or short of disk loses no finished stage."""

import json
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

import psutil
import pytest
from builders import command, model_files
from servers import wait_for

from glassward.study.pipeline import STAGES

pytestmark = pytest.mark.slow


def finished(out):
    return {path.parent.name for path in out.glob("stages/*/manifest.json")}


def titles(driver):
    for each in driver.children(recursive=True):
        with suppress(psutil.Error):
            yield "".join(each.cmdline()[:1])


def interrupt(small, out, stage, delay, sign, title=""):
    """Send a signal to the driver alone, some time after a stage or a later one has begun."""
    words = [sys.executable, "-m", "glassward", "run", small[0], "--data", small[1], "--out", out]
    later = [f"{each.name} ...\n" for each in STAGES[stage:]]
    with psutil.Popen(words, stderr=subprocess.PIPE, text=True) as driver:
        assert any(line in later for line in driver.stderr)
        if title:
            wait_for(lambda: any(title in each for each in titles(driver)), 120, title)
        time.sleep(delay)
        family = driver.children(recursive=True)
        driver.send_signal(sign)
        status = driver.wait(90)
        alive = psutil.wait_procs(family, timeout=15)[1]
        left = [each.cmdline() for each in alive if each.status() != psutil.STATUS_ZOMBIE]
        for each in alive:
            with suppress(psutil.Error):
                each.kill()
        assert left == []
        return status, driver.stderr.read()


def test_a_driver_killed_at_random_moments_ends_with_the_same_models(
    small, tmp_path, monkeypatch, request
):
    temporary = Path(mkdtemp())  # short, since Ray's sockets lie in it
    request.addfinalizer(lambda: shutil.rmtree(temporary))
    monkeypatch.setenv("TMPDIR", str(temporary))
    out, chance, kept = tmp_path / "run", random.Random(0), set()
    before_report = [each.name for each in STAGES].index("report")
    for stage in sorted(chance.sample(range(before_report), 10)):
        status, _ = interrupt(small, out, stage, chance.uniform(0, 3), signal.SIGKILL)
        assert status == -signal.SIGKILL and not (out / "model").exists()
        assert not list(temporary.glob("gw*"))
        assert kept <= (kept := finished(out))
    assert command("run", small[0], "--data", small[1], "--out", out).returncode == 0
    assert kept <= finished(out) and model_files(out) == model_files(small[2])
    assert (out / "metrics.csv").read_bytes() == (small[2] / "metrics.csv").read_bytes()


@pytest.mark.parametrize(
    ("stage", "title"),
    [
        ("graph", "raylet"),
        ("teacher", "_answer"),
        ("networks", "RayTrainWorker"),
        ("xgboost", "_Trial"),
    ],
)
def test_ctrl_c_stops_quietly(small, unhurried, tmp_path, stage, title):
    # A shell's background job, as these tests may be, would hand down an ignored Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    out = shutil.copytree(small[2], tmp_path / "run")
    shutil.rmtree(next(out.glob(f"stages/{stage}-*")))
    kept, at = finished(out), [each.name for each in STAGES].index(stage)
    status, said = interrupt(unhurried, out, at, 0.5, signal.SIGINT, title)
    assert status == 130 and "Traceback" not in said, said
    assert finished(out) == kept and model_files(out) == model_files(small[2])


FULL = """
import json, shutil, sys
from pathlib import Path
from subprocess import run
from builders import model_files, run_without_ray
from glassward import ServiceError

study, data, reference, disk = map(Path, sys.argv[1:])
run(["mount", "-t", "tmpfs", "tmpfs", disk], check=True)
out = shutil.copytree(reference, disk / "run")
for stage in ("ingest", "networks", "student", "report"):
    shutil.rmtree(next(out.glob(f"stages/{stage}-*")))
    kept = set(out.glob("stages/*/manifest.json"))
    run(["mount", "-o", f"remount,size={shutil.disk_usage(disk).used + 16_000}", disk], check=True)
    try:
        run_without_ray(study, data, out)
    except ServiceError as error:
        print(json.dumps([str(error), kept == set(out.glob("stages/*/manifest.json"))]))
    run(["mount", "-o", "remount,size=200m", disk], check=True)
    run_without_ray(study, data, out)
    assert model_files(out) == model_files(reference)
"""


def test_a_full_disk_gets_one_message_and_keeps_what_was_finished(small, tmp_path):
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("needs a private mount")
    words = [*private, sys.executable, "-c", FULL, *small, tmp_path]
    done = subprocess.run(words, capture_output=True, text=True, cwd=Path(__file__).parents[1])
    assert done.returncode == 0, done.stderr
    messages, kept = zip(*map(json.loads, done.stdout.splitlines()), strict=True)
    assert all("A disk is full" in each for each in messages)
    assert kept == (True,) * 4
