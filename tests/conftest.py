import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of open data sets."""
    if not os.environ.get("GLASSWARD_DATA"):
        pytest.skip("set GLASSWARD_DATA to the folder of open data sets")
    return Path(os.environ["GLASSWARD_DATA"])


@pytest.fixture(scope="session", autouse=True)
def private_records(tmp_path_factory):
    """No test writes to the user's MLflow store, or joins the user's cluster."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path_factory.mktemp('mlflow')}/runs.db"
        )
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        # Else Ray's workers wait for the other test process to finish.
        patch.setenv("RAY_worker_niceness", "0")
        patch.delenv("RAY_ADDRESS", raising=False)
        yield


@pytest.fixture
def run_in_process():
    """`glassward.run` without Ray's start-up, for tests that need many runs."""
    from builders import run_without_ray

    return run_without_ray


def pytest_collection_modifyitems(items):
    """Whole studies take longest, so they start first and the rest fills in beside them."""
    items.sort(key=lambda item: item.path.parent.name != "study")
