"""A study is recorded once and whole, and a store that fails gets one plain message."""

import os
import socket
import time
import traceback
from dataclasses import replace

import pytest
from attribution.test_command import attribute_without_ray, linear_table

from glassward.errors import ServiceError
from glassward.tracking.record import record_study
from glassward.tracking.store import connect, store_identity, tracking_uri


def statuses(name):
    client = connect(tracking_uri())
    runs = client.search_runs([client.get_experiment_by_name(name).experiment_id])
    return sorted((run.info.run_name, run.info.status) for run in runs)


@pytest.fixture
def deaf():
    """A port of our own on which nothing listens yet."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


def address(port):
    return f"http://ann:s3cret@127.0.0.1:{port.getsockname()[1]}"


def test_the_same_results_are_recorded_once_and_other_ones_again(record):
    first = record_study(tracking_uri(), record)
    assert record_study(tracking_uri(), record) == first
    assert len(statuses(record.name)) == 3
    record.artifacts[0].write_text("<p>Reworded</p>")
    second = record_study(tracking_uri(), record)
    third = record_study(tracking_uri(), replace(record, metrics={"auroc": 0.7}))
    assert len({first, second, third}) == 3


def test_a_record_that_breaks_off_is_failed_and_then_replaced(record, tmp_path):
    with pytest.raises(ServiceError, match="No such file"):
        record_study(tracking_uri(), replace(record, artifacts=[tmp_path / "gone.html"]))
    assert (record.name, "FAILED") in statuses(record.name)
    record_study(tracking_uri(), record)
    names = ["grid beta=0.1", "grid beta=0.3", record.name]
    assert statuses(record.name) == [(name, "FINISHED") for name in names]


def test_a_server_that_is_off_gets_one_message_with_no_password(record, deaf, capfd):
    before, start = dict(os.environ), time.monotonic()
    with pytest.raises(ServiceError) as raised:
        record_study(address(deaf), record)
    assert time.monotonic() - start < 20
    assert str(raised.value) == (
        f"The results are written, but MLflow at http://127.0.0.1:{deaf.getsockname()[1]} did not "
        "record them: Connection refused. Once it works, run the same command again to record them."
    )
    assert "s3cret" not in "".join([*traceback.format_exception(raised.value), *capfd.readouterr()])
    assert dict(os.environ) == before


def test_a_database_that_cannot_be_opened(record, tmp_path):
    (tmp_path / "runs.db").write_text("not a database" * 100)
    with pytest.raises(ServiceError, match="file is not a database"):
        record_study(f"sqlite:///{tmp_path}/runs.db", record)
    with pytest.raises(ServiceError, match="results are written"):
        store_identity(f"sqlite:///{tmp_path}/runs.db/below/runs.db")


@pytest.mark.slow
def test_a_server_that_hangs_is_given_up(record, deaf, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "1")
    deaf.listen()
    start = time.monotonic()
    with pytest.raises(ServiceError, match="did not answer in time"):
        record_study(address(deaf), record)
    assert time.monotonic() - start < 30


@pytest.mark.slow
def test_attribute_keeps_its_results_and_records_them_when_run_again(deaf, tmp_path, monkeypatch):
    def audit():
        def model(frame):
            return frame.sum(axis=1).to_numpy()

        quick = {"replicates": 200, "learner": False}
        attribute_without_ray(linear_table(300), "y", tmp_path / "out", model, overrides=quick)

    monkeypatch.setenv("MLFLOW_TRACKING_URI", address(deaf))
    with pytest.raises(ServiceError, match="results are written"):
        audit()
    assert (tmp_path / "out" / "report.html").is_file()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/runs.db")
    audit()
    assert statuses("attribution") == [("attribution", "FINISHED")]
