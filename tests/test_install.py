"""Each way to install gives a package that works away from the checkout."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest

from glassward.tracking.wheel import write_wheel

ROOT = Path(__file__).parents[1]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout"),
]


def output(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def pip(verb, *words):
    """The dependencies are this environment's, and with its hatchling no index is needed."""
    offline = ["--no-index", "--no-build-isolation"] if find_spec("hatchling") else []
    output(sys.executable, "-m", "pip", verb, "--no-deps", "--no-cache-dir", *offline, *words)


def contents(package):
    """Without the entry scripts in `jobs/`, which are for a checkout."""
    files = {path for path in package.rglob("*") if "__pycache__" not in path.parts}
    files -= set(package.glob("jobs/*.py"))
    return {path.relative_to(package): path.read_bytes() for path in files if path.is_file()}


def using(site, folder):
    return {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(site)}}


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """Three installations of what would be committed now. Their source is then deleted."""
    root = tmp_path_factory.mktemp("install")
    listed = output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (root / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, root / "source" / name)
    git = ["git", "-C", root / "source", "-c", "user.name=test", "-c", "user.email=test@invalid"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Test"]):
        output(*git, *words)
    pip("wheel", "--wheel-dir", root / "dist", root / "source")
    sources = {
        "wheel": next(root.glob("dist/*.whl")),
        "git": f"git+{(root / 'source').as_uri()}",
        "recorded": write_wheel(root),
    }
    for name, source in sources.items():
        pip("install", "--target", root / name, source)
    shutil.rmtree(root / "source")
    return {name: root / name for name in sources}


@pytest.mark.parametrize("way", ["wheel", "git", "recorded"])
def test_an_installation_is_whole_and_reads_data_elsewhere(sites, way, tmp_path):
    site, expected = sites[way], contents(ROOT / "src" / "glassward")
    expected |= {"sql" / name: data for name, data in contents(ROOT / "sql").items()}
    expected |= {path.relative_to(ROOT): path.read_bytes() for path in ROOT.glob("jobs/*.yaml")}
    found = contents(site / "glassward")
    assert [name for name in found | expected if found.get(name) != expected.get(name)] == []

    script = "from glassward.resources import *; print(PACKAGE, SQL.parent, JOBS.parent, sep='\\n')"
    places = output(sys.executable, "-c", script, **using(site, tmp_path)).splitlines()
    assert places == [str(site / "glassward")] * 3
    for words in (
        "simulate --stays 100 --layout mimic-iv --clutter 0 --out data",
        "ingest mimic-iv-sepsis --data data --out tables",
    ):
        output(site / "bin" / "glassward", *words.split(), **using(site, tmp_path))
    assert len(pd.read_parquet(tmp_path / "tables" / "sofa")) > 100


def test_the_wheel_runs_the_demo_elsewhere(sites, tmp_path):
    """The other installations have the same files."""
    shown = output(sites["wheel"] / "bin" / "glassward", "demo", **using(sites["wheel"], tmp_path))
    run = tmp_path / "runs" / "demo"
    assert str(run / "report.html") in shown
    metrics = pd.read_csv(run / "metrics.csv").set_index(["model", "metric"])
    assert metrics.loc["student", "auroc"]["low"] > 0.6
