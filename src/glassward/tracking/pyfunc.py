"""What `mlflow.pyfunc.load_model` makes of a model folder.

Every recorded model names this module, so it must keep its place.
"""

import logging
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from glassward.cluster.loop import Loop
from glassward.features.fitness import Usage, judge_fitness
from glassward.models.folder import ModelFolder
from glassward.sources.ingestion import ingest_files
from glassward.study.eligible import read_eligible, score_eligible
from glassward.study.loading import load_study
from glassward.tracking.frames import Frame, write_frame

DEFAULT_MODEL = "student"
OUTPUT = {
    "stay_id": "string",
    "hour": "long",
    "risk": "double",
    "alert": "long",
    "reason": "string",
}


class FrameScorer:
    def __init__(self, folder: ModelFolder) -> None:
        self._folder, self._study = folder, load_study(folder.manifest.study)
        self._load = cache(folder.load)

    def predict(self, frame: pd.DataFrame, params: Mapping[str, Any] | None = None) -> pd.DataFrame:
        """The rows that `glassward predict` would write for the stays in `frame`."""
        name = (params or {}).get("model", DEFAULT_MODEL)
        entry, spec = self._folder.entry(name), self._folder.manifest.spec
        source = Frame(lookback_hours=self._study.source.lookback_hours)
        with TemporaryDirectory(prefix="glassward-") as place:
            work = Path(place)
            write_frame(frame.reset_index(drop=True), spec, work)
            intake = ingest_files(source, work, source.locate(work), work, Loop()).intake
            batch, unscored = read_eligible(self._study.cohort, spec, work, 0)
        notes = judge_fitness(Usage.of(batch.grid), intake, spec, entry.importance)
        for note in filter(None, [*notes, self._study.source.hindsight]):
            logging.getLogger(__name__).warning(note)
        scored = score_eligible(self._load(name), entry.threshold, batch)
        rows = pd.concat([pd.DataFrame(scored), pd.DataFrame(unscored)])
        rows = rows.astype({"stay_id": "str", "hour": "int64", "alert": "Int64", "reason": "str"})
        return rows.sort_values(["stay_id", "hour"], ignore_index=True)


def _load_pyfunc(path: str) -> FrameScorer:
    return FrameScorer(ModelFolder.open(Path(path)))
