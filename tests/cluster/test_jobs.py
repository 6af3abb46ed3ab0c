"""`ray job submit` to a head and two workers that share nothing but an S3 store."""

import time
from contextlib import suppress
from threading import Thread

import numpy as np
import pandas as pd
import psutil
import pytest
from builders import command, model_files
from servers import Nodes, downloaded, end, s3_server, uploaded

import glassward

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def nodes(small, tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")), Nodes() as cluster:
        cluster.workers = [cluster.add(1), cluster.add(1)]
        uploaded(small[1], "s3://icu/raw")
        yield cluster


class Assassin(Thread):
    """Follows a job's log, and strikes once at each of some moments, in order."""

    def __init__(self, job, plan):
        super().__init__(daemon=True)
        self.job, self.plan, self.log, self.struck = job, plan, [], []

    def run(self):
        for stage, find in self.plan:
            while self.job.poll() is None and not (f"{stage} ...\n" in self.log and find()):
                time.sleep(0.01)
            stages = [line.split()[0] for line in self.log if line.endswith(" ...\n")]
            self.struck.append(stages[-1])

    def follow(self):
        self.start()
        with self.job:
            for line in self.job.stdout:
                self.log.append(line)
        return "".join(self.log)


def kill_one(nodes, title):
    for node in nodes.workers:
        for process in node.children(recursive=True):
            with suppress(psutil.Error):
                if "".join(process.cmdline()).startswith(f"ray::{title}"):
                    process.kill()
                    return True
    return False


def test_lost_workers_and_a_lost_node_change_nothing(small, nodes, tmp_path):
    from pyarrow import fs

    store, seen = fs.FileSystem.from_uri("s3://icu")[0], []

    def lose_a_node_after_a_checkpoint():
        files = store.get_file_info(fs.FileSelector("icu/run", recursive=True))
        if not any(each.base_name == "1" and "/train/" in each.path for each in files):
            return time.sleep(0.2)
        end(nodes.workers.pop(), grace=0)
        nodes.workers.append(nodes.add(1))
        return True

    def kill_a_grower():
        """A worker that has been training for a moment, so that the collective has formed."""
        for node in nodes.workers:
            for process in node.children(recursive=True):
                with suppress(psutil.Error):
                    title = "".join(process.cmdline())
                    if "RayTrainWorker" in title and any(
                        "numba" in each.path for each in process.memory_maps()
                    ):
                        seen.append(process.kill())
                        return True
        return False

    places = "--data", "s3://icu/raw", "--out", "s3://icu/run"
    plan = [
        ("ingest", lambda: kill_one(nodes, "MapBatches")),
        ("networks", lose_a_node_after_a_checkpoint),
        ("student", lambda: kill_one(nodes, "_Trial")),
        ("student", kill_a_grower),
    ]
    job = nodes.submit("run", small[0], *places, "--set", "student.workers=2")
    log = (assassin := Assassin(job, plan)).follow()
    assert job.returncode == 0 and "Report: s3://icu/run/report.html" in log, log
    assert assassin.struck == [stage for stage, _ in plan] and seen
    assert "Traceback" not in log, log
    run = downloaded("s3://icu/run", tmp_path)
    assert model_files(run) == model_files(small[2])
    assert (run / "metrics.csv").read_bytes() == (small[2] / "metrics.csv").read_bytes()
    assert not list(run.glob(".glassward?*"))
    assert (nodes.folder / "mlruns" / "mlflow.db").is_file()
    # The lost node could not clear its own.
    assert [path.parent.name for path in nodes.folder.glob("node*/glassward-*")] == ["node2"]


def test_shared_batches_give_the_embedded_runs_results(small, nodes, tmp_path):
    shared = "--set", "teacher.workers=2", "--set", "teacher.max_steps=30"
    done = command("run", small[0], "--data", small[1], "--out", tmp_path / "embedded", *shared)
    assert done.returncode == 0, done.stderr
    nodes.job("run", small[0], "--data", "s3://icu/raw", "--out", "s3://icu/run", *shared)
    run = downloaded("s3://icu/run", tmp_path / "cluster")
    assert model_files(run) == model_files(tmp_path / "embedded")
    for name in ("metrics.csv", "predictions.parquet"):
        assert (run / name).read_bytes() == (tmp_path / "embedded" / name).read_bytes()


def test_the_other_jobs(small, nodes, tmp_path):
    model, new = uploaded(small[2] / "model", "s3://icu/model"), tmp_path / "new"
    uploaded(glassward.simulate(400, new, seed=4), "s3://icu/new")
    nodes.job("validate", model, "--data", "s3://icu/new", "--out", "s3://icu/out/validated")
    nodes.job("predict", model, "--data", "s3://icu/new", "--out", "s3://icu/out/risks.csv")
    large = (
        "from glassward.sources import ingestion; ingestion._SMALL_BYTES = 0; import sys, glassward"
    )
    nodes.python(
        f"{large}; glassward.predict(*sys.argv[1:])",
        model,
        "s3://icu/new",
        "s3://icu/out/streamed.csv",
    )
    out = downloaded("s3://icu/out", tmp_path / "out")
    expected = glassward.predict(small[2], new, tmp_path / "risks.csv").path.read_bytes()
    assert (out / "risks.csv").read_bytes() == (out / "streamed.csv").read_bytes() == expected
    assert sorted(path.name for path in out.iterdir()) == ["risks.csv", "streamed.csv", "validated"]
    assert (
        pd.read_csv(out / "validated/metrics.csv").query("metric == 'auroc'")["value"].max() > 0.6
    )

    import xgboost

    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=list("abc"))
    (given := tmp_path / "given").mkdir()
    xgboost.XGBRegressor(n_estimators=20).fit(table, 2 * table["a"]).save_model(given / "m.json")
    table.assign(y=2 * table["a"] + table["b"] / 2).to_csv(given / "table.csv", index=False)
    uploaded(given, "s3://icu/given")
    options = "--target", "y", "--model", "s3://icu/given/m.json", "--set", "replicates=50"
    nodes.job("attribute", "s3://icu/given/table.csv", *options, "--out", "s3://icu/audit")
    units = pd.read_csv(downloaded("s3://icu/audit", tmp_path / "audit") / "units.csv")
    assert units.set_index("variable")["effect"]["a"] == pytest.approx(2.7, rel=0.2)


def test_what_can_never_work_fails_and_says_why(small, nodes):
    given = "run", small[0], "--data", "s3://icu/raw", "--out"
    assert "which Ray deletes" in nodes.job(*given, "runs/first", status=1)
    log = nodes.job(*given, "s3://icu/run", "--set", "teacher.device=gpu", status=1)
    assert "needs 1 worker with 1 GPU, and the cluster can hold 0" in log
    with Nodes() as empty:
        log = empty.job(*given, "s3://icu/other", status=1)
        assert "needs 1 worker with 1 CPU" in log


SPREAD = """
import hashlib, signal, sys
from functools import partial
from pathlib import Path
import numpy as np
from glassward.cluster.workers import Cluster
from glassward.evaluation import bootstrap
from glassward.evaluation.measure import Measurer
from glassward.evaluation.scored import Scored
from glassward.models.rows import Rows
from glassward.models.student.boosting import TreeSettings
from glassward.models.trees import Trees

run, workers = Path(sys.argv[1]), int(sys.argv[2])
rows = Rows.load(next(run.glob("stages/transfer-*/rows.npz")))
grow = lambda rows, allreduce=None: Trees.of(rows.grow(TreeSettings(40), 0.5, None, allreduce)).text
real, shares = rows.take(rows.real), bootstrap.shares(1000)
measurers = {"m": Measurer(Scored(real.label, real.soft), np.arange(len(real)), len(real))}
job = partial(bootstrap.replicate, measurers, 0)
before = signal.getsignal(signal.SIGINT)
if workers:
    with Cluster(Path(sys.argv[3])) as cluster:
        trees = cluster.train_sharded("", grow, [rows.shard(n, workers) for n in range(workers)])
        replicates = cluster.trials("", job, shares)
    assert signal.getsignal(signal.SIGINT) is before
else:
    trees, replicates = grow(rows), list(map(job, shares))
print(hashlib.sha256(trees.encode()).hexdigest())
print(bootstrap.estimates(measurers, bootstrap.join(replicates)))
"""


def test_trees_and_intervals_are_the_same_on_one_two_and_three_workers(small, tmp_path):
    with Nodes() as growing:
        alone = growing.python(SPREAD, small[2], 0)
        assert "auroc" in alone
        for workers in (1, 2, 3):
            growing.add(1)
            assert growing.python(SPREAD, small[2], workers, tmp_path) == alone
