"""The recorded model, as MLflow loads it."""

import re
from pathlib import Path

import pandas as pd
import pytest
from builders import channel, spec_of
from tracking.frames import canonical_frame, predicted

from glassward import InputError
from glassward.tracking.frames import Frame, write_frame
from glassward.tracking.record import StudyRecord, record_study
from glassward.tracking.store import connect, tracking_uri


@pytest.fixture(scope="module")
def downloaded(stored, tmp_path_factory):
    record = StudyRecord("stored", {}, {}, {}, {}, [], [stored / "model"])
    run_id, place = record_study(tracking_uri(), record), tmp_path_factory.mktemp("downloaded")
    return Path(connect(tracking_uri()).download_artifacts(run_id, "model", str(place)))


@pytest.fixture(scope="module")
def model(downloaded):
    from mlflow.pyfunc import load_model

    return load_model(str(downloaded), suppress_warnings=True)


@pytest.fixture(scope="module")
def frame(stored, tmp_path_factory):
    return canonical_frame(stored / "study.yaml", stored / "data", tmp_path_factory.mktemp("frame"))


def test_it_gives_the_rows_of_predict_in_any_order(model, frame, downloaded, stored, tmp_path):
    """`predict` reads the downloaded folder too."""
    expected = predicted(downloaded, stored / "data", tmp_path, "xgboost")
    found = model.predict(frame.sample(frac=1, random_state=0), {"model": "xgboost"})
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)
    assert found["risk"].nunique() > 1


def test_stays_that_cannot_be_scored_get_a_reason(model):
    usual = model.input_example
    child = usual.assign(stay_id="child", value=usual["value"].mask(usual["variable"] == "age", 9))
    new = pd.DataFrame({"stay_id": ["new"], "variable": "map", "hour": 0.5, "value": 70.0})
    found = model.predict(pd.concat([usual, child, new])).set_index("stay_id")
    assert found["risk"].notna().to_dict() == {"child": False, "example": True, "new": False}
    assert found["reason"].notna().equals(found["risk"].isna())
    assert model.predict(new)["reason"].tolist() == [found.loc["new", "reason"]]


def test_bad_frames_are_refused(model):
    usual = model.input_example
    for bad, message in [
        (usual.assign(end_hour=usual.index + 30.0), "several values of end_hour"),
        (usual.assign(stay_id=usual["stay_id"].shift()), "a stay_id on every row"),
        (usual.assign(stay_id=pd.Series(7, usual.index, object)), "stay_id must hold"),
    ]:
        with pytest.raises(InputError, match=message):
            model.predict(bad)
    with pytest.raises(InputError, match="Did you mean 'student'"):
        model.predict(usual, {"model": "students"})


def test_it_asks_no_index_for_glassward_and_holds_no_pickle(downloaded):
    lines = (downloaded / "requirements.txt").read_text().splitlines()
    [own] = [line for line in lines if "glassward" in line]
    assert own.startswith("./") and (downloaded / own).is_file()
    assert re.findall(r"\S*glassward\S*", (downloaded / "conda.yaml").read_text()) == [own]
    assert all("==" in line for line in lines if line != own)
    endings = {path.suffix for path in downloaded.iterdir()}
    assert endings == {"", ".json", ".safetensors", ".txt", ".yaml", ".whl"}


def test_a_users_own_predictor_is_static_if_it_was_in_training(tmp_path):
    frame = pd.DataFrame(
        {"stay_id": "a", "variable": ["frailty", "map"], "hour": 0.0, "value": 5.0}
    )
    write_frame(frame, spec_of([channel("map")], [channel("frailty")]), tmp_path)
    assert pd.read_parquet(Frame().locate(tmp_path)[1])["static"].tolist() == [True, False]
