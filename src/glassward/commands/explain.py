"""`glassward explain`."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from glassward import parquet, records
from glassward.cluster.workers import Loop
from glassward.errors import InputError
from glassward.explaining.patient import Explainer, Explanation
from glassward.features.batch import Batch
from glassward.features.fitness import Usage, judge_fitness
from glassward.models.folder import ModelFolder
from glassward.output import local_path, replacing
from glassward.progress import console
from glassward.sources.canonical import part
from glassward.sources.ingestion import Ingested, ingest_files, locate
from glassward.study.eligible import read_eligible
from glassward.study.loading import StudyLike, load_study
from glassward.study.resume import Run
from glassward.study.schema import Study
from glassward.study.stages.ingest import INGEST, INGESTED


def explain(
    run: str | Path,
    data: str | Path,
    stay: str | int,
    out: str | Path | None = None,
    hour: int | None = None,
    model: str = "student",
    study: StudyLike | None = None,
) -> Explanation:
    """Explain one stay's risk, at `hour` or else at its last prediction.

    `out` gets the patient's page if it ends in `.html`, or the same as data if in `.json`.
    """
    path = None if out is None else local_path(out)
    if path and (path.suffix.lower() not in (".html", ".json") or path.is_dir()):
        raise InputError(f"--out must be a file ending in .html or .json, not {path}.")
    request = _Request.of(run, data, model, study)
    if path and request.folder.owns(path):
        raise InputError(f"--out would overwrite {path}, which is part of the run.")
    [(found, batch)] = request.answers({str(stay)}, hour)
    if path is None:
        return found
    if path.suffix.lower() == ".json":
        text = json.dumps({"model": model} | asdict(found), indent=1, ensure_ascii=False)
    else:
        from glassward.report.patient import patient_page

        text = patient_page(found, batch, request.folder.graph(), request.study, model)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    return found


def explain_stays(
    run: str | Path,
    data: str | Path,
    stays: Iterable[str | int] | None = None,
    hour: int | None = None,
    model: str = "student",
    study: StudyLike | None = None,
) -> dict[str, Explanation]:
    """Explanations by stay id: of the given stays, or of all that are scored at that hour."""
    if isinstance(stays, str):
        stays = [stays]
    wanted = None if stays is None else set(map(str, stays))
    answers = _Request.of(run, data, model, study).answers(wanted, hour)
    return dict(sorted((found.stay_id, found) for found, _ in answers))


@dataclass(frozen=True)
class _Request:
    folder: ModelFolder
    data: Path
    model: str
    study: Study

    @classmethod
    def of(cls, run: str | Path, data: str | Path, model: str, given: StudyLike | None) -> _Request:
        folder = ModelFolder.open(local_path(run))
        folder.entry(model)
        study = load_study(folder.manifest.study)
        if given:
            study = study.model_copy(update={"source": load_study(given).source})
        return cls(folder, local_path(data), model, study)

    def answers(
        self, wanted: set[str] | None, hour: int | None
    ) -> Iterator[tuple[Explanation, Batch]]:
        folder, cohort = self.folder, self.study.cohort
        spec, entry = folder.manifest.spec, folder.entry(self.model)
        if not cohort.hourly and hour not in (None, cohort.predict_at):
            raise InputError(f"The model predicts at hour {cohort.predict_at} only. Drop --hour.")
        explainer = Explainer(folder.load(self.model), entry.threshold, spec, folder.graph())
        usages = []
        with self._canonical(wanted) as (canonical, ingested):
            for bucket in self._buckets(canonical, ingested.buckets, wanted):
                batch, unscored = read_eligible(cohort, spec, canonical, bucket)
                for stay, reason in zip(unscored["stay_id"], unscored["reason"], strict=True):
                    if wanted and stay in wanted:
                        raise InputError(f"Stay {stay} is not scored: {reason}.")
                usages.append(Usage.of(batch.grid))
                chosen, first = _rows(batch, wanted, hour)
                since = first if cohort.hourly else [1] * len(first)
                for row, found in enumerate(explainer.explain(chosen, since)):
                    yield found, chosen.take([row])
        for note in judge_fitness(Usage.total(usages), ingested.intake, spec, entry.importance):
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
