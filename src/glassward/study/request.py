"""The stays that a user wants explained, read for a saved model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from glassward import parquet, records
from glassward.cluster.loop import Loop
from glassward.errors import InputError
from glassward.features.batch import Batch
from glassward.features.fitness import Usage, judge_fitness
from glassward.models.folder import ModelFolder
from glassward.progress import console
from glassward.sources.canonical import part
from glassward.sources.ingestion import Ingested, ingest_files, locate
from glassward.storage.places import local_path
from glassward.study.eligible import read_eligible
from glassward.study.loading import StudyLike, load_study
from glassward.study.resume import Run
from glassward.study.schema import Study
from glassward.study.stages.ingest import INGEST, INGESTED


@dataclass(frozen=True)
class Request:
    folder: ModelFolder
    data: Path
    model: str
    study: Study

    @classmethod
    def of(cls, run: str | Path, data: str | Path, model: str, given: StudyLike | None) -> Request:
        folder = ModelFolder.open(local_path(run))
        folder.entry(model)
        study = load_study(folder.manifest.study)
        if given:
            study = study.model_copy(update={"source": load_study(given).source})
        return cls(folder, local_path(data), model, study)

    def rows(self, wanted: set[str] | None, hour: int | None) -> Iterator[tuple[Batch, list[int]]]:
        """Each bucket's rows to explain, with the first prediction hour of their stays."""
        cohort, spec, usages = self.study.cohort, self.folder.manifest.spec, []
        if not cohort.hourly and hour not in (None, cohort.predict_at):
            raise InputError(f"The model predicts at hour {cohort.predict_at} only. Drop --hour.")
        with self._canonical(wanted) as (canonical, ingested):
            for bucket in self._buckets(canonical, ingested.buckets, wanted):
                batch, unscored = read_eligible(cohort, spec, canonical, bucket)
                for stay, reason in zip(unscored["stay_id"], unscored["reason"], strict=True):
                    if wanted and stay in wanted:
                        raise InputError(f"Stay {stay} is not scored: {reason}.")
                usages.append(Usage.of(batch.grid))
                yield _rows(batch, wanted, hour)
        importance = self.folder.entry(self.model).importance
        for note in judge_fitness(Usage.total(usages), ingested.intake, spec, importance):
            console.print(note)

    @contextmanager
    def _canonical(self, wanted: set[str] | None) -> Iterator[tuple[Path, Ingested]]:
        """The data as canonical tables: the run's own if it read these very files."""
        files = locate(self.study.source, self.data, wanted)
        stages = self.folder.path.parent / "stages"
        earlier = Run(self.study, self.data, stages, Loop(), memo={"files": files})
        if stages.is_dir() and (kept := earlier.finished(INGEST)):
            yield kept, records.load(kept / INGESTED, Ingested)
            return
        with TemporaryDirectory(prefix="glassward-") as name:
            yield Path(name), ingest_files(self.study.source, self.data, files, Path(name), Loop())

    def _buckets(self, canonical: Path, count: int, wanted: set[str] | None) -> list[int]:
        if wanted is None:
            return list(range(count))
        tables = (parquet.read_table(part(canonical, "stays", bucket)) for bucket in range(count))
        held = [wanted.intersection(table["stay_id"].to_pylist()) for table in tables]
        if absent := wanted.difference(*held):
            raise InputError(f"{self.data} has no stay {min(absent)!r}.")
        return [bucket for bucket, stays in enumerate(held) if stays]


def _rows(batch: Batch, wanted: set[str] | None, hour: int | None) -> tuple[Batch, list[int]]:
    """The row to explain of each wanted stay, and the hour of that stay's first prediction."""
    starts = np.searchsorted(batch.stay, np.arange(len(batch.grid.stay_ids)))
    first, last = batch.hour[starts], batch.grid.hours
    at = last if hour is None else np.full_like(last, np.clip(hour, -1, 2**31))
    chosen = (first <= at) & (at <= last)
    if wanted is not None:
        asked = np.array([stay in wanted for stay in batch.grid.stay_ids], bool)
        for index in np.flatnonzero(asked & ~chosen):
            raise InputError(
                f"Stay {batch.grid.stay_ids[index]} is scored from hour {first[index]} to "
                f"{last[index]}, so not at hour {hour}."
            )
        chosen &= asked
    return batch.take((starts + at - first)[chosen]), first[chosen].tolist()
