import shutil
from pathlib import Path

import pytest

from glassward.models.search import Trial
from glassward.tracking.record import StudyRecord


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """A finished run's model and data, which cost no training."""
    folder = tmp_path_factory.mktemp("stored")
    shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "format-1.tar.xz", folder)
    return folder


@pytest.fixture
def record(tmp_path):
    (report := tmp_path / "report.html").write_text("<p>AUROC 0.8</p>")
    trials = [Trial("grid", {"beta": beta}, {"auroc": beta}) for beta in (0.1, 0.3)]
    return StudyRecord(tmp_path.name, {"seed": 0}, {}, {"auroc": 0.8}, {}, trials, [report])
