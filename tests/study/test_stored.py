"""What each released format stored still opens, and gives the risks that it gave."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from builders import random_batch
from scipy.special import expit

import glassward
from glassward.features.batch import Batch
from glassward.features.grid import Grid
from glassward.models.folder import load_model


@pytest.fixture(scope="module", params=sorted(Path(__file__).parents[1].glob("stored/*.tar.xz")))
def run(request, tmp_path_factory):
    shutil.unpack_archive(request.param, folder := tmp_path_factory.mktemp("stored"))
    return folder


def test_the_models(run, tmp_path):
    saved = pd.read_csv(run / "risks.csv", index_col="stay_id")
    for model in saved:
        glassward.predict(run, run / "data", tmp_path / "risks.csv", model)
        np.testing.assert_allclose(pd.read_csv(tmp_path / "risks.csv")["risk"], saved[model], 1e-5)
    found = glassward.explain(run, run / "data", saved.index[0], tmp_path / "page.html")
    total = found.base + sum(found.contributions.values())
    assert expit(total) == pytest.approx(saved["student"].iloc[0])


def test_the_study_file(run):
    stored = yaml.safe_load((run / "study.yaml").read_text())
    loaded = glassward.load_study(run / "study.yaml").section()
    for name, section in stored.items():
        assert (
            section.items() <= loaded[name].items()
            if isinstance(section, dict)
            else section == loaded[name]
        )


@pytest.mark.parametrize("archive", sorted(Path(__file__).parents[1].glob("stored/models/*")))
def test_the_kinds_of_model_that_the_stored_run_lacks(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    with np.load(tmp_path / "grid.npz") as saved:
        grid = Grid(np.arange(15), saved["offsets"], saved["values"], saved["statics"])
        batch = Batch(grid, saved["stay"], saved["hour"], random_batch(0, [1]).spec)
    for stem, risks in pd.read_csv(tmp_path / "risks.csv").items():
        model = load_model(stem.partition("-")[0], tmp_path, stem)
        np.testing.assert_allclose(model.risk(batch), risks, atol=1e-5)
