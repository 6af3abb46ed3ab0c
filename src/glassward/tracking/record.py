"""Writing one study to MLflow: aggregates and models, never a patient's row."""

import json
import math
import os
import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from glassward.hashing import hash_file
from glassward.models.folder import MANIFEST, ModelFolder
from glassward.models.search import Trial
from glassward.tracking.faults import LAST_TRY, PATIENCE, environment, plain_failure
from glassward.tracking.store import connect, local_database

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import DatasetInput

_LONGEST_PARAMETER = 500
_LONGEST_TAG = 8000
_MOST_RUNS = 50_000
_PARENT = "mlflow.parentRunId"
_RESULTS, _FILES = "results_sha256", "files_sha256"
_DISCREET = {
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",  # the link would hold the URI's password
    "MLFLOW_UV_AUTO_DETECT": "false",  # it would upload the current folder's project files
}


@dataclass(frozen=True)
class Fingerprint:
    """Some patients' data, known by a hash and by masked counts."""

    name: str
    context: str
    sha256: str
    source: Mapping[str, str]
    counts: Mapping[str, str]


@dataclass(frozen=True)
class StudyRecord:
    name: str
    settings: Mapping[str, Any]
    tags: Mapping[str, str]
    metrics: Mapping[str, float]
    curves: Mapping[str, Sequence[float]]
    trials: Sequence[Trial]
    artifacts: Sequence[Path]
    """Files and folders. A model folder among them is recorded as an MLflow model."""
    datasets: Sequence[Fingerprint] = ()
    chosen: Sequence[Trial] = ()
    """The trials whose settings the final models have."""
    summary: str = ""


def metric_name(*parts: str) -> str:
    """A key that MLflow accepts, from users' names.

    >>> metric_name("effect", "weight (kg)")
    'effect_weight__kg_'
    """
    return re.sub(r"[^\w-]", "_", "_".join(part[:100] for part in parts))


def record_study(uri: str, record: StudyRecord) -> str:
    """Log a parent run with a nested run for each trial, once, and return the parent's id.

    The parent is marked as finished last. A store that fails raises `ServiceError`.
    """
    settings = {name: os.environ.get(name, value) for name, value in PATIENCE.items()} | _DISCREET
    with environment(settings), plain_failure(uri):
        client = connect(uri)
        writer = _Writer(client, _experiment(client, uri, record.name), record)
        return writer.earlier() or writer.write()


def _experiment(client: MlflowClient, uri: str, name: str) -> str:
    if experiment := client.get_experiment_by_name(name):
        if experiment.lifecycle_stage == "deleted":
            client.restore_experiment(experiment.experiment_id)
        return experiment.experiment_id
    database = local_database(uri)
    location = (database.parent / "artifacts").as_uri() if database else None
    return client.create_experiment(name, location)


class _Writer:
    def __init__(self, client: MlflowClient, experiment: str, record: StudyRecord) -> None:
        from mlflow.tracking.context.default_context import DefaultRunContext

        self._client, self._experiment, self._record = client, experiment, record
        self._user = {"mlflow.user": DefaultRunContext().tags()["mlflow.user"]}
        files = (file for path in record.artifacts for file in (path, *sorted(path.rglob("*"))))
        self._marks = {
            _RESULTS: _digest([self._user, record.settings, record.tags, record.metrics]),
            _FILES: _digest([(file.name, hash_file(file)) for file in files if file.is_file()]),
        }

    def earlier(self) -> str | None:
        """The finished record of these very results, if any. Unfinished ones are removed."""
        from mlflow import MlflowException

        whole = None
        for run in self._tagged(_RESULTS, self._marks[_RESULTS]):
            if run.info.status != "FINISHED":
                for each in (*self._tagged(_PARENT, run.info.run_id), run):
                    try:
                        self._client.delete_run(each.info.run_id)
                    except MlflowException as error:
                        if error.error_code != "PERMISSION_DENIED":
                            raise
                        # On a team's server, an account may be allowed to write but not delete.
                        self._client.set_terminated(each.info.run_id, "FAILED")
            elif run.data.tags.get(_FILES) == self._marks[_FILES]:
                whole = run.info.run_id
        return whole

    def write(self) -> str:
        client, record = self._client, self._record
        parent = self._start(record.name, {**record.tags, **self._marks})
        try:
            metrics = {key: [value] for key, value in record.metrics.items()}
            self._log(parent, _parameters(record.settings), {**metrics, **record.curves})
            if record.datasets:
                client.log_inputs(parent, list(map(_as_input, record.datasets)))
            steps = defaultdict(list)
            for trial in record.trials:
                steps[trial.step].append(self._write_trial(parent, trial))
            client.set_tag(parent, "mlflow.note.content", self._description(steps))
            for path in record.artifacts:
                client.log_artifact(parent, str(path))
                if (path / MANIFEST).is_file():
                    self._write_flavour(parent, path)
        except BaseException:
            with suppress(Exception), environment(LAST_TRY):
                client.set_terminated(parent, "FAILED")
            raise
        client.set_terminated(parent)
        return parent

    def _write_trial(self, parent: str, trial: Trial) -> str:
        values = " ".join(f"{key}={value:g}" for key, value in trial.settings.items())
        tags = {_PARENT: parent, "step": trial.step}
        tags |= {"chosen": "yes"} if trial in self._record.chosen else {}
        child = self._start(f"{trial.step} {values}", tags)
        scores = {f"validation_{key}": [value] for key, value in trial.scores.items()}
        self._log(child, trial.settings, scores)
        self._client.set_terminated(child)
        return child

    def _description(self, steps: Mapping[str, list[str]]) -> str:
        """With a link to the parallel coordinates of each step of the search."""
        text = f"{self._record.summary} The report is `report.html`, under Artifacts.".lstrip()
        for step, runs in steps.items():
            ids = {"runs": runs, "experiments": [self._experiment]}
            query = urlencode({k: json.dumps(v, separators=(",", ":")) for k, v in ids.items()})
            link = f"\n\n[Compare the {len(runs)} {step} trials](#/compare-runs?{query})"
            if len(runs) > 1 and len(text + link) <= _LONGEST_TAG:
                text += link
        return text

    def _write_flavour(self, parent: str, model: Path) -> None:
        """Into the same folder, which so serves `glassward predict` and MLflow with one upload."""
        from glassward.tracking.flavour import write_flavour

        with TemporaryDirectory(prefix="glassward-") as place:
            out = Path(place) / model.name
            about = write_flavour(ModelFolder.open(model), parent, out)
            self._client.log_artifact(parent, str(out))
        # By this tag, the UI knows the folder for a model and shows its signature.
        self._client.set_tag(parent, "mlflow.log-model.history", json.dumps([about]))

    def _start(self, name: str, tags: Mapping[str, str]) -> str:
        run = self._client.create_run(self._experiment, tags={**tags, **self._user}, run_name=name)
        return run.info.run_id

    def _log(
        self, run_id: str, settings: Mapping[str, Any], curves: Mapping[str, Sequence[float]]
    ) -> None:
        from mlflow.entities import Metric, Param

        now = int(time.time() * 1000)
        self._client.log_batch(
            run_id,
            params=[Param(k, str(v)[:_LONGEST_PARAMETER]) for k, v in settings.items()],
            metrics=[
                Metric(key, value, now, step)
                for key, values in curves.items()
                for step, value in enumerate(values)
                if math.isfinite(value)
            ],
        )

    def _tagged(self, tag: str, value: str) -> list[Any]:
        wanted = f"tags.`{tag}` = '{value}'"
        return self._client.search_runs([self._experiment], wanted, max_results=_MOST_RUNS)


def _parameters(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Two levels only: below them, keys are the user's own text, which MLflow would refuse."""
    return {
        f"{section}.{key}".rstrip("."): value
        for section, entries in settings.items()
        for key, value in (entries if isinstance(entries, dict) else {"": entries}).items()
    }


def _as_input(data: Fingerprint) -> DatasetInput:
    from mlflow.entities import Dataset, DatasetInput, InputTag

    # `code` is MLflow's kind of source that nothing can be downloaded from.
    source, counts = json.dumps({"tags": data.source}), json.dumps(data.counts)
    dataset = Dataset(data.name, data.sha256[:16], "code", source, profile=counts)
    return DatasetInput(dataset, [InputTag("mlflow.data.context", data.context)])


def _digest(parts: Any) -> str:
    return sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
