"""Every command on a real S3 server, beside the same command on local folders."""

import shutil
import time
from pathlib import Path
from tempfile import gettempdir
from unittest.mock import patch

import pandas as pd
import pytest
from builders import TINY, model_files, run_without_ray
from servers import downloaded, s3_server, uploaded

import glassward
from glassward import InputError
from glassward.output import claim
from glassward.storage import lease, objects
from glassward.storage.places import local_path, takes_urls

pytestmark = pytest.mark.slow

STUDY = TINY | {
    "source": {"layout": "tables"},
    "cohort": {"predict_at": 24},
    "outcome": {"builtin": "mortality"},
}


@pytest.fixture(scope="module", autouse=True)
def server(tmp_path_factory):
    objects._bucket.cache_clear()
    with s3_server(tmp_path_factory.mktemp("s3")) as running:
        yield running


@pytest.fixture(scope="module")
def data(server, tmp_path_factory):
    folder = glassward.simulate(900, tmp_path_factory.mktemp("local") / "data", seed=3)
    return folder, uploaded(folder, "s3://icu/raw")


@pytest.fixture(scope="module")
def runs(data):
    local = run_without_ray(STUDY, data[0], data[0].parent / "run")
    return local.folder, run_without_ray(STUDY, data[1], "s3://icu/run/").folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name[0] != ".")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_a_run_in_the_store_equals_a_local_one_and_resumes(data, runs, tmp_path):
    assert runs[1] / "report.html" == "s3://icu/run/report.html"
    copy = downloaded(runs[1], tmp_path / "first")
    assert model_files(copy) == model_files(runs[0])
    for name in ("metrics.csv", "predictions.parquet", "rules.csv"):
        assert (copy / name).read_bytes() == (runs[0] / name).read_bytes()

    objects.delete(next(key for key in objects.listing("icu/run") if "/risks/part" in key))
    run_without_ray(STUDY, data[1], runs[1], ["alert.rule=sensitivity", "alert.target=0.9"])
    copy = downloaded(runs[1], tmp_path / "second")
    redone = set(pd.read_csv(copy / "timings.csv").query("not reused")["stage"])
    assert redone == {"scoring", "evaluation", "analyses", "report", "model", "record"}
    assert len(list(copy.glob("stages/evaluation-*"))) == 1 and not list(copy.glob(".glassward?*"))
    assert (copy / "predictions.parquet").read_bytes() == (
        runs[0] / "predictions.parquet"
    ).read_bytes()
    assert contents(downloaded(data[1], tmp_path / "raw")) == contents(data[0])
    run_without_ray(STUDY, data[1], runs[1])


def test_the_other_commands_give_the_same_files(data, runs, tmp_path):
    new = glassward.simulate(400, tmp_path / "new", seed=4)
    stay = pd.read_parquet(runs[0] / "predictions.parquet")["stay_id"].iloc[0]
    places = (new, uploaded(new, "s3://icu/new")), (tmp_path / "out", "s3://icu/out")
    for run, known, other, out in zip(runs, data, *places, strict=True):
        glassward.predict(run, other, f"{out}/risks.parquet", "teacher")
        glassward.explain(run, known, stay, f"{out}/stay.json")
        glassward.validate(run, other, f"{out}/validated")
        glassward.drift(run, other, f"{out}/drift")
        glassward.ingest(STUDY, other, f"{out}/tables")
    assert contents(downloaded("s3://icu/out", tmp_path / "copy")) == contents(tmp_path / "out")
    assert glassward.check(STUDY, data[1]).cohort == glassward.check(STUDY, data[0]).cohort


@pytest.mark.parametrize(
    ("study", "folder"),
    [
        ("mimic-iv-los", "mimic-iv-demo"),
        ("meds-mortality", "meds-demo"),
        ("yaib-sepsis", "yaib-demo/sepsis/eicu_demo"),
        ("physionet2012-mortality", "physionet2012"),
    ],
)
def test_each_layout_is_read_from_the_store(real_data, tmp_path, study, folder):
    few = shutil.ignore_patterns("13[3-9]*.txt", "1[4-6]*.txt", "emar*")
    local = shutil.copytree(real_data / folder, tmp_path / "data", ignore=few)
    glassward.ingest(study, local, tmp_path / "local")
    glassward.ingest(study, uploaded(local, f"s3://icu/{study}"), tmp_path / "stored")
    assert contents(tmp_path / "stored") == contents(tmp_path / "local")


def test_faults_name_the_url_and_leave_no_copy(data):
    before = set(Path(gettempdir()).glob("glassward-" + "?" * 32))
    for source, out, message in [
        ("s3://icu/absent", "s3://icu/x", "s3://icu/absent does not exist"),
        (data[1], "s3://no-such-bucket/x", "s3://no-such-bucket/x"),
        (data[1], data[1], "s3://icu/raw holds files that Glassward did not write"),
        (data[1], "s3://icu/../x", "not of the form"),
        ("gs://icu/raw", "s3://icu/x", "not supported"),
    ]:
        with pytest.raises((InputError, glassward.ServiceError), match=message):
            glassward.ingest(STUDY, source, out)
    assert set(Path(gettempdir()).glob("glassward-" + "?" * 32)) <= before


def test_a_folder_has_one_writer_and_a_dead_one_lets_go(data):
    with patch.object(lease, "_RENEW_SECONDS", 0.2), patch.object(lease, "_LAPSE_SECONDS", 2):
        with (
            lease.lease("icu/held/.glassward.lock"),
            pytest.raises(InputError, match="Another run"),
        ):
            glassward.ingest(STUDY, data[1], "s3://icu/held")
        objects.write("icu/held/.glassward.lock", b"left by a killed process")
        start = time.monotonic()
        assert glassward.ingest(STUDY, data[1], "s3://icu/held").stays == 900
        assert time.monotonic() - start > 2


def test_a_folder_that_another_run_wrote_since_it_was_listed_is_not_taken_over():
    @takes_urls
    def late():
        out = local_path("s3://icu/raced")
        objects.write("icu/raced/metrics.csv", b"the other run's")
        with claim(out, "run"):
            (out / "metrics.csv").write_text("ours")

    with pytest.raises(InputError, match="Another run"):
        late()
    assert objects.read("icu/raced/metrics.csv") == b"the other run's"


def test_an_upload_cut_short_leaves_neither_a_part_nor_an_older_runs_file():
    @takes_urls
    def write(text):
        with claim(out := local_path("s3://icu/cut"), "run"):
            for name in "abc":
                (out / name).write_text(name + text)

    def failing(source, to, chunk):
        to.write(start := source.read(1))
        if start == b"b":
            raise OSError("the line dropped")
        to.write(source.read())

    write(" of the first run")
    with patch.object(objects, "copyfileobj", failing), pytest.raises(glassward.ServiceError):
        write(" of the next run")
    assert objects.read("icu/cut/b") is None
    assert all(
        objects.read(f"icu/cut/{n}") in (None, f"{n} of the next run".encode()) for n in "ac"
    )
