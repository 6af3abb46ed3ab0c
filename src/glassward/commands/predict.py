"""`glassward predict`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

from glassward import parquet
from glassward.cluster.choosing import is_embedded, workers_for
from glassward.cohort.settings import CohortSettings
from glassward.errors import InputError
from glassward.features.fitness import Usage, judge_fitness
from glassward.models.folder import ModelFolder
from glassward.output import replacing, write_table
from glassward.sources.canonical import in_stay_order, part
from glassward.sources.ingestion import ingest_files, is_small, locate
from glassward.storage.places import destination, local_path, takes_urls
from glassward.study.eligible import read_eligible, score_eligible
from glassward.study.loading import StudyLike, load_study

COLUMNS = ("stay_id", "hour", "risk", "alert", "reason")


@dataclass(frozen=True)
class Predictions:
    path: Path
    scored: int
    unscored: int
    notes: list[str]
    """What the new data lacks, and what was dropped from it."""


@takes_urls
def predict(
    run: str | Path,
    data: str | Path,
    out: str | Path,
    model: str = "student",
    study: StudyLike | None = None,
) -> Predictions:
    """Write the risks of the stays in `data` to `out`, as CSV or Parquet. No outcomes are needed.

    `study` says how to read `data`, if its layout or names differ from the run's.
    """
    folder, data, out = ModelFolder.open(local_path(run)), local_path(data), destination(out)
    entry, trained = folder.entry(model), load_study(folder.manifest.study)
    source = (load_study(study) if study else trained).source
    if not out.name.lower().endswith((".csv", ".csv.gz", ".parquet")) or out.is_dir():
        raise InputError(f"--out must be a file ending in .csv or .parquet, not {out}.")
    files = locate(source, data)
    if out.resolve() in set(map(Path.resolve, files)) or folder.owns(out):
        raise InputError(f"--out would overwrite {out}, which is data or a run's result.")
    with (
        replacing(out) as draft,
        TemporaryDirectory(dir=draft.parent) as name,
        workers_for(is_small(files) or is_embedded(), Path(name)) as workers,
    ):
        ingested = ingest_files(source, data, files, Path(name), workers)
        job = partial(_score, folder, model, trained.cohort, Path(name))
        usage = Usage.total(workers.map("scoring", job, range(ingested.buckets)))
        notes = judge_fitness(usage, ingested.intake, folder.manifest.spec, entry.importance)
        with in_stay_order(Path(name), "risks", COLUMNS) as rows:
            write_table(draft, rows)
    warning = [trained.source.hindsight] if trained.source.hindsight else []
    return Predictions(out, usage.stays, ingested.intake.stays - usage.stays, notes + warning)


def _score(
    folder: ModelFolder, model: str, cohort: CohortSettings, work: Path, bucket: int
) -> Usage:
    batch, unscored = read_eligible(cohort, folder.manifest.spec, work, bucket)
    scored = score_eligible(folder.load(model), folder.entry(model).threshold, batch)
    rows = pa.concat_tables(map(parquet.to_table, (scored, unscored)), promote_options="default")
    part(work, "risks", bucket).parent.mkdir(exist_ok=True)
    pq.write_table(rows, part(work, "risks", bucket))
    return Usage.of(batch.grid)
