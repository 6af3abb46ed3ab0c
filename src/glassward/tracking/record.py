"""Writing one study to MLflow: aggregates and models, never a patient's row."""

import math
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glassward.models.search import Trial
from glassward.tracking.store import connect, local_database

_LONGEST_PARAMETER = 500


@dataclass(frozen=True)
class StudyRecord:
    name: str
    settings: Mapping[str, Any]
    tags: Mapping[str, str]
    metrics: Mapping[str, float]
    curves: Mapping[str, Sequence[float]]
    trials: Sequence[Trial]
    artifacts: Sequence[Path]


def metric_name(*parts: str) -> str:
    """A key that MLflow accepts, from users' names.

    >>> metric_name("effect", "weight (kg)")
    'effect_weight__kg_'
    """
    return re.sub(r"[^\w-]", "_", "_".join(part[:100] for part in parts))


def record_study(uri: str, record: StudyRecord) -> str:
    """Log a parent run with a nested run for each trial, and return the parent's id."""
    client = connect(uri)
    if experiment := client.get_experiment_by_name(record.name):
        experiment_id = experiment.experiment_id
        if experiment.lifecycle_stage == "deleted":
            client.restore_experiment(experiment_id)
    else:
        database = local_database(uri)
        location = (database.parent / "artifacts").as_uri() if database else None
        experiment_id = client.create_experiment(record.name, location)

    def start(name: str, tags: Mapping[str, str], settings: Any, curves: Any) -> str:
        from mlflow.entities import Metric, Param

        run_id = client.create_run(experiment_id, tags=dict(tags), run_name=name).info.run_id
        now = int(time.time() * 1000)
        client.log_batch(
            run_id,
            params=[Param(k, str(v)[:_LONGEST_PARAMETER]) for k, v in settings.items()],
            metrics=[
                Metric(key, value, now, step)
                for key, values in curves.items()
                for step, value in enumerate(values)
                if math.isfinite(value)
            ],
        )
        return run_id

    # Two levels only: below them, keys are the user's own text, which MLflow would refuse.
    settings = {
        f"{section}.{key}".rstrip("."): value
        for section, entries in record.settings.items()
        for key, value in (entries if isinstance(entries, dict) else {"": entries}).items()
    }
    metrics = {key: [value] for key, value in record.metrics.items()}
    parent = start(record.name, record.tags, settings, {**metrics, **record.curves})
    status = "FAILED"
    try:
        for trial in record.trials:
            values = " ".join(f"{key}={value:g}" for key, value in trial.settings.items())
            tags = {"mlflow.parentRunId": parent, "step": trial.step}
            scores = {f"validation_{key}": [value] for key, value in trial.scores.items()}
            client.set_terminated(start(f"{trial.step} {values}", tags, trial.settings, scores))
        for path in record.artifacts:
            client.log_artifact(parent, str(path))
        status = "FINISHED"
    finally:
        client.set_terminated(parent, status)
    return parent
